// Mistakes in host code: ordering, host pointers, maps, aliasing, unchecked errors and leaks.

#include <array>

#include "tests/sim/applications/bugs.hpp"

namespace simtest {
namespace {

// https://github.com/CHIP-SPV/chipStar/issues/1542
void chipstar_unflushed_marker(bool corrected) {
  const Rig rig;
  const Kernel number = rig.kernel(numbering, "run");
  const std::size_t count = 64;
  const Mem out = rig.empty_buffer(count * sizeof(cl_int));
  set_arguments(number, out);
  CALL(clEnqueueNDRangeKernel, rig.queue, number, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  Event marker;
  CALL(clEnqueueMarkerWithWaitList, rig.queue, 0, nullptr, marker.receive());
  if (corrected) {
    CALL(clFlush, rig.queue);
  }
  // The real program polled for ever.
  for (int polls = 0; status_of(marker) != CL_COMPLETE; ++polls) {
    if (!corrected && polls == 10'000) {
      scenario::fail("the marker never completes");
    }
  }
  require_result(rig.read<cl_int>(out), counting(count));
}

// https://github.com/boostorg/compute/pull/715
void boost_write_then_other_queue(bool corrected) {
  const Rig rig;
  const Queue uploads = rig.new_queue();
  const Ints values = counting(4);
  const Mem buffer = rig.buffer_of(Ints(4));
  CALL(clEnqueueWriteBuffer, uploads, buffer, CL_TRUE, 0, 4 * sizeof(cl_int), values.data(), 0, nullptr, nullptr);
  if (corrected) {
    CALL(clFinish, uploads);
  }
  require_result(rig.read<cl_int>(buffer), values);
}

// https://github.com/no-fee-ethereum-mining/nsfminer/pull/6
void nsfminer_short_lived_source(bool corrected) {
  const Rig rig;
  const Mem targets = rig.empty_buffer(4 * sizeof(cl_int));
  for (cl_int job = 0; job < 4; ++job) {
    const cl_int target = job;
    CALL(clEnqueueWriteBuffer, rig.queue, targets, corrected ? CL_TRUE : CL_FALSE, job * sizeof target, sizeof target,
         &target, 0, nullptr, nullptr);
  }
  require_result(rig.read<cl_int>(targets), counting(4));
}

// https://github.com/ccsb-scripps/AutoDock-GPU/issues/29
void autodock_kernel_on_mapped_buffer(bool corrected) {
  const Rig rig;
  const Kernel number = rig.kernel(numbering, "run");
  const Mem counts = rig.buffer_of(Ints(16));
  const auto map = [&] {
    return static_cast<cl_int*>(CREATE(clEnqueueMapBuffer, rig.queue, counts, CL_TRUE, CL_MAP_READ, 0,
                                       16 * sizeof(cl_int), 0, nullptr, nullptr));
  };
  set_arguments(number, counts);
  cl_int* mapped = corrected ? nullptr : map();
  rig.launch(number, {16});
  if (corrected) {
    mapped = map();
  }
  const Ints seen(mapped, mapped + 16);
  CALL(clEnqueueUnmapMemObject, rig.queue, counts, mapped, 0, nullptr, nullptr);
  CALL(clFinish, rig.queue);
  require_result(seen, counting(16));
}

// https://github.com/darktable-org/darktable/pull/1218
void darktable_image_in_place(bool corrected) {
  const Rig rig;
  const Kernel negate = rig.kernel(R"(
    kernel void run(read_only image2d_t in, write_only image2d_t out) {
      int2 here = (int2)(get_global_id(0), get_global_id(1));
      write_imagei(out, here, -read_imagei(in, here));
    })",
                                   "run");
  constexpr cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  constexpr std::array<std::size_t, 3> origin{};
  constexpr std::array<std::size_t, 3> region{4, 4, 1};
  Ints pixels(64, 5);
  const Mem picture = CREATE(clCreateImage2D, rig.context, CL_MEM_COPY_HOST_PTR, &format, 4, 4, 0, pixels.data());
  const Mem spare = CREATE(clCreateImage2D, rig.context, CL_MEM_READ_WRITE, &format, 4, 4, 0, nullptr);
  const Mem& out = corrected ? spare : picture;
  set_arguments(negate, picture, out);
  rig.launch(negate, {4, 4});
  CALL(clEnqueueReadImage, rig.queue, out, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0, nullptr,
       nullptr);
  require_result(pixels, Ints(64, -5));
}

// https://github.com/SaschaWillems/OpenCLCapsViewer/issues/27
void capsviewer_size_of_failed_query(bool corrected) {
  cl_device_id device = all_devices().front();
  // The real program left it uninitialised.
  std::size_t size = SIZE_MAX;
  const cl_int status = clGetDeviceInfo(device, CL_DEVICE_BUILT_IN_KERNELS, 0, nullptr, &size);
  if (corrected && status != CL_SUCCESS) {
    return;
  }
  if (size == SIZE_MAX) {
    scenario::fail("out of memory for the names");
  }
  std::vector<char> names(size, '?');
  CALL(clGetDeviceInfo, device, CL_DEVICE_BUILT_IN_KERNELS, size, names.data(), nullptr);
  require_result(names.back(), '\0');
}

// https://github.com/fangq/mmc/issues/127
void mmc_overwritten_event(bool corrected) {
  const Rig rig;
  const Kernel number = rig.kernel(numbering, "run");
  const std::size_t count = 16;
  const Mem out = rig.empty_buffer(count * sizeof(cl_int));
  set_arguments(number, out);
  for (int round = 0; round < 5; ++round) {
    cl_event done = nullptr;
    CALL(clEnqueueNDRangeKernel, rig.queue, number, 1, nullptr, &count, nullptr, 0, nullptr, &done);
    CALL(clWaitForEvents, 1, &done);
    if (corrected) {
      CALL(clReleaseEvent, done);
    }
  }
  require_result(rig.read<cl_int>(out), counting(count));
}

// https://github.com/hughperkins/distro-cl/issues/14
void clblas_inner_event(bool corrected) {
  const Rig rig;
  const Program program = rig.build(R"(
    kernel void square(global int* terms) { terms[get_global_id(0)] *= terms[get_global_id(0)]; }
    kernel void add_up(global int* terms) { terms[0] += terms[1] + terms[2] + terms[3]; })");
  const Kernel square = CREATE(clCreateKernel, program, "square");
  const Kernel add_up = CREATE(clCreateKernel, program, "add_up");
  const Mem terms = rig.buffer_of(counting(4));
  set_arguments(square, terms);
  set_arguments(add_up, terms);

  const std::size_t four = 4;
  cl_event squared = nullptr;
  Event added;
  CALL(clEnqueueNDRangeKernel, rig.queue, square, 1, nullptr, &four, nullptr, 0, nullptr, &squared);
  CALL(clEnqueueTask, rig.queue, add_up, 1, &squared, added.receive());
  if (corrected) {
    CALL(clReleaseEvent, squared);
  }
  require_result(rig.read<cl_int>(terms).front(), 14);
}

constexpr Bug host_bug_table[] = {
    {"chipstar-unflushed-marker", chipstar_unflushed_marker},
    {"boost-write-then-other-queue", boost_write_then_other_queue},
    {"nsfminer-short-lived-source", nsfminer_short_lived_source},
    {"autodock-kernel-on-mapped-buffer", autodock_kernel_on_mapped_buffer},
    {"darktable-image-in-place", darktable_image_in_place},
    {"capsviewer-size-of-failed-query", capsviewer_size_of_failed_query},
    {"mmc-overwritten-event", mmc_overwritten_event},
    {"clblas-inner-event", clblas_inner_event},
};

}  // namespace

std::span<const Bug> host_bugs() { return host_bug_table; }

}  // namespace simtest
