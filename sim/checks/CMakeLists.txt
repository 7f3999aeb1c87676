# The checks watch the runtime and the engine through hooks, so each is built with the part that calls it.
file(GLOB host_checks CONFIGURE_DEPENDS host/*.cpp)
target_sources(clmimic-sim PRIVATE ${host_checks})

file(GLOB kernel_checks CONFIGURE_DEPENDS kernel/*.cpp)
target_sources(clmimic_engine PRIVATE ${kernel_checks})
set_source_files_properties(kernel/race_detection.cpp kernel/race_shadow.cpp TARGET_DIRECTORY clmimic_engine
                            PROPERTIES COMPILE_OPTIONS -O3)
# Highway has this file include itself.
set_source_files_properties(kernel/places.cpp TARGET_DIRECTORY clmimic_engine PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
