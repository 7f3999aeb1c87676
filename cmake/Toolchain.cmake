# Compiler settings, and the two ways in which the product is linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -ffunction-sections -fdata-sections)
# GCC 12 reports overlapping copies inside std::string's operator+ that cannot happen (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
# It takes a source that Unity.cmake includes for a header.
add_compile_options($<$<AND:$<BOOL:${CLMIMIC_UNITY}>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wno-subobject-linkage>)
if(CLMIMIC_FUZZ)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories("${PROJECT_SOURCE_DIR}")

# Carries the C++ runtime inside, so that the file needs only libc wherever it is copied.
function(clmimic_make_self_contained target)
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
endfunction()

# For a library that exports what a version script lists and nothing else. It is never unloaded, because drivers and
# threads keep pointers into it after the loader has closed it.
function(clmimic_export_only target exports)
  clmimic_make_self_contained(${target})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic LINKER:-z,nodelete
                      LINKER:--no-undefined)
  set_property(TARGET ${target} PROPERTY LINK_DEPENDS "${exports}")
endfunction()

function(clmimic_add_icd target)
  add_library(${target} MODULE ${ARGN})
  clmimic_export_only(${target} "${PROJECT_SOURCE_DIR}/icd/exports.map")
endfunction()
