# The installed tree can be moved: each part finds the others from its own place. That is why the libraries go to
# `lib` on every system.

include(CMakePackageConfigHelpers)
set(package_directory lib/cmake/clmimic)

install(TARGETS clmimic EXPORT clmimic-targets RUNTIME DESTINATION bin)
install(TARGETS clmimic-record clmimic-replay LIBRARY DESTINATION lib)
if(CLMIMIC_BUILD_SIMULATOR)
  install(TARGETS clmimic-compiler clmimic-probe clmimic-sim clmimic-testing-icd RUNTIME DESTINATION lib
          LIBRARY DESTINATION lib)
  install(TARGETS clmimic-testing EXPORT clmimic-targets LIBRARY DESTINATION lib)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/testing/include/" DESTINATION include)
endif()

install(EXPORT clmimic-targets NAMESPACE clmimic:: DESTINATION ${package_directory})
write_basic_package_version_file("${PROJECT_BINARY_DIR}/clmimic-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_SOURCE_DIR}/testing/cmake/clmimic-config.cmake" "${PROJECT_SOURCE_DIR}/testing/cmake/clmimic-add-test.cmake"
              "${PROJECT_BINARY_DIR}/clmimic-config-version.cmake" DESTINATION ${package_directory})

# The same names within this build.
add_executable(clmimic::clmimic ALIAS clmimic)
include("${PROJECT_SOURCE_DIR}/testing/cmake/clmimic-add-test.cmake")
