# What users' tests link. It exports only its C interface, so they need not share its C++ runtime.
add_library(clmimic-testing SHARED
  c_interface.cpp
  call_log.cpp
  cassettes.cpp
  drivers.cpp
  holdings.cpp
  loader.cpp
  platforms.cpp
  problems.cpp
  routing.cpp
  stand_ins.cpp)
target_include_directories(clmimic-testing PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                           "$<INSTALL_INTERFACE:include>")
target_link_libraries(clmimic-testing PRIVATE clmimic_icd ${CMAKE_DL_LIBS})
clmimic_export_only(clmimic-testing "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(clmimic-testing PROPERTIES EXPORT_NAME testing)
add_library(clmimic::testing ALIAS clmimic-testing)

# What the loader loads. An ICD exports names that the loader has too, so a program can't link one.
clmimic_add_icd(clmimic-testing-icd icd_entry.cpp)
target_link_libraries(clmimic-testing-icd PRIVATE clmimic_layer clmimic_loader_interface)
add_dependencies(clmimic-testing clmimic-testing-icd clmimic-record clmimic-replay clmimic-sim)
