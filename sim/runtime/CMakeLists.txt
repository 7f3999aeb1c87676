clmimic_add_icd(clmimic-sim
  api/absent_features.cpp
  api/buffers.cpp
  api/contexts.cpp
  api/devices.cpp
  api/events.cpp
  api/image_transfers.cpp
  api/images.cpp
  api/locations.cpp
  api/memory_flags.cpp
  api/native_kernels.cpp
  api/queues.cpp
  api/samplers.cpp
  api/svm.cpp
  api/transfers.cpp
  core/context.cpp
  core/device.cpp
  core/event_callbacks.cpp
  core/findings.cpp
  core/host_block.cpp
  core/memory.cpp
  core/object.cpp
  core/regions.cpp
  core/scheduler.cpp
  icd_entry.cpp)
target_link_libraries(clmimic-sim PRIVATE clmimic_loader_interface clmimic_vendor clmimic_images)

add_subdirectory(programs)
