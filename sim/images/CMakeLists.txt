add_library(clmimic_images STATIC byte_access.cpp images.cpp precision.cpp sampling.cpp texel_format.cpp)
target_link_libraries(clmimic_images PUBLIC opencl_headers PRIVATE clmimic_vector_code)
