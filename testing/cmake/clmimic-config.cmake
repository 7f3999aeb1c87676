# For find_package(clmimic). It gives the launcher as clmimic::clmimic, the library as clmimic::testing, and
# clmimic_add_test.

if(CMAKE_VERSION VERSION_LESS 3.18)
  set(clmimic_FOUND FALSE)
  set(clmimic_NOT_FOUND_MESSAGE "clmimic's package needs CMake 3.18 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/clmimic-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clmimic-add-test.cmake")
