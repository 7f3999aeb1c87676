// Assumptions that hold on some drivers only: limits, a lenient compiler, versions, platforms and devices.

#include <algorithm>

#include "tests/sim/applications/bugs.hpp"

namespace simtest {
namespace {

std::size_t group_limit(const Rig& rig, cl_kernel kernel) {
  return query<std::size_t>(clGetKernelWorkGroupInfo, kernel, rig.device, CL_KERNEL_WORK_GROUP_SIZE);
}

// https://github.com/hashcat/hashcat/pull/4729
void hashcat_group_in_one_dimension(bool corrected) {
  const Rig rig;
  const Kernel number = rig.kernel(numbering, "run");
  std::size_t group = group_limit(rig, number);
  if (corrected) {
    group = std::min(group, query_list<std::size_t>(clGetDeviceInfo, rig.device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0]);
  }
  require_numbering(rig, number, 2 * group, {group});
}

// https://github.com/OxfordSKA/OSKAR/issues/51
void oskar_groups_of_512(bool corrected) {
  const Rig rig;
  const Kernel number = rig.kernel(numbering, "run");
  require_numbering(rig, number, 1024, {corrected ? std::min<std::size_t>(512, group_limit(rig, number)) : 512});
}

// https://github.com/openwall/john/issues/395
void john_large_local_table(bool corrected) {
  const Rig rig;
  const cl_ulong bytes =
      corrected ? std::min<cl_ulong>(32768, rig.device_info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) / 2) : 32768;
  const Kernel look_up = rig.kernel(R"(
    kernel void run(global int* out) {
      local int table[BYTES / 4];
      for (int i = get_local_id(0); i < BYTES / 4; i += get_local_size(0)) table[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = table[get_global_id(0)];
    })",
                                    "run", "-DBYTES=" + std::to_string(bytes));
  require_numbering(rig, look_up, 128, {64});
}

// https://github.com/ccsb-scripps/AutoDock-GPU/issues/30
void autodock_large_constant_data(bool corrected) {
  const Rig rig;
  const Kernel look_up = kernel_of(rig, R"(
    #if CORRECTED
    #define TABLE global const
    #else
    #define TABLE constant
    #endif
    kernel void run(global int* out, TABLE int* grid) { out[get_global_id(0)] = grid[get_global_id(0) * 1024] / 1024; })",
                                   corrected);
  const Mem grid = rig.buffer_of(counting(std::size_t{64} * 1024));
  set_argument(look_up, 1, grid);
  require_numbering(rig, look_up, 64);
}

// https://github.com/halide/Halide/issues/8235
void halide_misaligned_crop(bool corrected) {
  const Rig rig;
  const Kernel clear =
      rig.kernel("kernel void run(global int* out, int first) { out[first + get_global_id(0)] = 0; }", "run");
  constexpr cl_int first = 3;
  const Mem whole = rig.buffer_of(Ints(8, 1));
  const cl_buffer_region region{first * sizeof(cl_int), 2 * sizeof(cl_int)};
  Mem crop;
  if (corrected) {
    set_arguments(clear, whole, first);
  } else {
    crop = CREATE(clCreateSubBuffer, whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    set_arguments(clear, crop, cl_int{0});
  }
  rig.launch(clear, {2});
  require_result(rig.read<cl_int>(whole), {1, 1, 1, 0, 0, 1, 1, 1});
}

void require_numbering_from(const char* source, bool corrected) {
  const Rig rig;
  require_numbering(rig, kernel_of(rig, source, corrected), 16, {16});
}

// https://github.com/arrayfire/arrayfire/pull/2804
void arrayfire_local_array_in_function(bool corrected) {
  require_numbering_from(R"(
    int mirrored(int value, local int* given) {
    #if CORRECTED
      local int* values = given;
    #else
      local int values[16];
    #endif
      values[get_local_id(0)] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      return values[15 - get_local_id(0)];
    }
    kernel void run(global int* out) {
      local int values[16];
      out[get_global_id(0)] = 15 - mirrored(get_global_id(0), values);
    })",
                         corrected);
}

// https://github.com/stan-dev/math/issues/1034
void stan_access_qualifier_on_buffer(bool corrected) {
  require_numbering_from(R"(
    #if CORRECTED
    kernel void run(global int* out)
    #else
    kernel void run(global write_only int* out)
    #endif
    { out[get_global_id(0)] = get_global_id(0); })",
                         corrected);
}

// https://github.com/fjarri-attic/pyfft/issues/5
void pyfft_vectors_from_scalars(bool corrected) {
  require_numbering_from(R"(
    kernel void run(global int* out) {
    #if CORRECTED
      float2 pairs[2] = {(float2)(0, 1), (float2)(2, 3)};
    #else
      float2 pairs[2] = {0, 1, 2, 3};
    #endif
      int i = get_global_id(0);
      out[i] = i / 4 * 4 + (i % 2 ? pairs[i / 2 % 2].y : pairs[i / 2 % 2].x);
    })",
                         corrected);
}

// https://github.com/lammps/lammps/issues/2718
void lammps_sub_groups_by_version(bool corrected) {
  const Rig rig;
  const bool is_recent = query_text(clGetDeviceInfo, rig.device, CL_DEVICE_VERSION) >= "OpenCL 2.1";
  const bool has_sub_groups = is_recent && (!corrected || rig.device_info<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0);
  const Kernel number = rig.kernel(numbering, "run");
  std::size_t group = 1;
  if (has_sub_groups) {
    const std::size_t largest = group_limit(rig, number);
    group = query<std::size_t>(clGetKernelSubGroupInfo, number, rig.device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                               sizeof largest, &largest);
  }
  require_numbering(rig, number, 2 * group, {group});
}

// https://github.com/DeadSix27/waifu2x-converter-cpp/issues/39
void waifu2x_platform_with_no_device(bool corrected) {
  std::vector<cl_platform_id> platforms(8);
  cl_uint count = 0;
  CALL(clGetPlatformIDs, platforms.size(), platforms.data(), &count);
  platforms.resize(std::min<std::size_t>(count, platforms.size()));
  int names = 0;
  for (cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    if (!corrected || status == CL_SUCCESS) {
      names += query_text(clGetDeviceInfo, device, CL_DEVICE_NAME).empty() ? 0 : 1;
    }
  }
  require_result(names, 1);
}

// https://github.com/CNugteren/CLBlast/issues/155
void clblast_program_of_another_device(bool corrected) {
  const std::vector<cl_device_id> devices = all_devices();
  Rig rig;
  rig.context = CREATE(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
  Kernel cached;
  for (cl_device_id device : devices) {
    rig.device = device;
    rig.queue = rig.new_queue();
    if (corrected || cached == nullptr) {
      cached = rig.kernel(numbering, "run");
    }
    require_numbering(rig, cached, 16);
  }
}

constexpr Bug portability_bug_table[] = {
    {"hashcat-group-in-one-dimension", hashcat_group_in_one_dimension},
    {"oskar-groups-of-512", oskar_groups_of_512},
    {"john-large-local-table", john_large_local_table},
    {"autodock-large-constant-data", autodock_large_constant_data},
    {"halide-misaligned-crop", halide_misaligned_crop},
    {"arrayfire-local-array-in-function", arrayfire_local_array_in_function},
    {"stan-access-qualifier-on-buffer", stan_access_qualifier_on_buffer},
    {"pyfft-vectors-from-scalars", pyfft_vectors_from_scalars},
    {"lammps-sub-groups-by-version", lammps_sub_groups_by_version},
    {"waifu2x-platform-with-no-device", waifu2x_platform_with_no_device},
    {"clblast-program-of-another-device", clblast_program_of_another_device},
};

}  // namespace

std::span<const Bug> portability_bugs() { return portability_bug_table; }

}  // namespace simtest
