add_library(clmimic_images STATIC byte_access.cpp images.cpp precision.cpp sampling.cpp texel_format.cpp)
target_link_libraries(clmimic_images PUBLIC opencl_headers PRIVATE clmimic_vector_code)
# Highway has this file include itself.
set_source_files_properties(sampling.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
