# Black-box tests. They start the launcher as a user would, on programs that go through the real ICD loader.

add_executable(
  scenario
  scenario/buffers.cpp
  scenario/bug_reports.cpp
  scenario/callbacks.cpp
  scenario/checks.cpp
  scenario/comparisons.cpp
  scenario/devices.cpp
  scenario/edited.cpp
  scenario/events.cpp
  scenario/failures.cpp
  scenario/images.cpp
  scenario/in_flight.cpp
  scenario/jobs.cpp
  scenario/junk.cpp
  scenario/launches.cpp
  scenario/long_runs.cpp
  scenario/main.cpp
  scenario/mistakes.cpp
  scenario/mock_features.cpp
  scenario/processes.cpp
  scenario/programs.cpp
  scenario/queries.cpp
  scenario/random.cpp
  scenario/rig.cpp
  scenario/svm.cpp
  scenario/threads.cpp
  scenario/uploads.cpp)
target_link_libraries(scenario PRIVATE opencl_loader Threads::Threads)
# Findings are to name its lines.
set_source_files_properties(scenario/edited.cpp PROPERTIES COMPILE_OPTIONS -g1)
# So that it can be copied to a GPU box along with the recorder.
clmimic_make_self_contained(scenario)

add_executable(dlopen-client dlopen_client.c)
target_link_libraries(dlopen-client PRIVATE opencl_headers ${CMAKE_DL_LIBS})

add_library(mock-driver MODULE mock/entry_points.cpp mock/faults.cpp mock/objects.cpp)
target_link_libraries(mock-driver PRIVATE opencl_headers)
target_link_options(mock-driver PRIVATE LINKER:-z,relro)

find_file(CLMIMIC_POCL_ICD pocl.icd PATHS /etc/OpenCL/vendors REQUIRED DOC "The driver that the tests record")
configure_file(harness/paths.hpp.in paths.hpp @ONLY)
add_library(e2e_harness STATIC harness/process.cpp harness/sandbox.cpp harness/text.cpp)
target_include_directories(e2e_harness PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(
  e2e-tests
  contents_test.cpp
  corpus_test.cpp
  divergence_test.cpp
  failure_test.cpp
  launcher_test.cpp
  round_trip_test.cpp
  tolerance_test.cpp)
target_link_libraries(e2e-tests PRIVATE e2e_harness GTest::gtest_main nlohmann_json::nlohmann_json zstd::libzstd_static)
add_dependencies(e2e-tests clmimic scenario dlopen-client mock-driver example-saxpy example-blur example-pipeline
                 example-histogram)
gtest_discover_tests(e2e-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS e2e)

# The time goes into compiling this code, not into running it.
foreach(target scenario mock-driver e2e_harness e2e-tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
