# Every library that the product links is static or header-only: see clmimic_make_self_contained.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(zstd REQUIRED)

add_library(clmimic_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt_library.cpp")
target_include_directories(clmimic_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

pkg_check_modules(XXHASH REQUIRED libxxhash)
add_library(xxhash_headers INTERFACE)
target_include_directories(xxhash_headers SYSTEM INTERFACE ${XXHASH_INCLUDE_DIRS})

# GCC keeps libbacktrace among its own files. The header is copied, because its neighbours would hide Clang's.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-libgcc-file-name OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(gcc_directory "${libgcc}" DIRECTORY)
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS "${gcc_directory}" REQUIRED)
find_file(BACKTRACE_HEADER backtrace.h HINTS "${gcc_directory}/include" REQUIRED)
configure_file("${BACKTRACE_HEADER}" "${PROJECT_BINARY_DIR}/libbacktrace/backtrace.h" COPYONLY)
add_library(backtrace INTERFACE)
target_include_directories(backtrace SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/libbacktrace")
target_link_libraries(backtrace INTERFACE "${BACKTRACE_LIBRARY}")

# The headers alone, for the ICDs, which must not link the loader.
find_package(OpenCL REQUIRED)
add_library(opencl_headers INTERFACE)
target_include_directories(opencl_headers SYSTEM INTERFACE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(opencl_headers INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

# What a user's program links: the headers and the ICD loader.
add_library(opencl_loader INTERFACE)
target_link_libraries(opencl_loader INTERFACE opencl_headers OpenCL::OpenCL)
