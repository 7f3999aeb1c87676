// Mistakes in kernels: bounds, alignment, uninitialised values, barriers, waves and relaxed arithmetic.

#include "tests/sim/applications/bugs.hpp"

namespace simtest {
namespace {

// https://github.com/opencv/opencv/issues/20615
void opencv_shuffled_weights(bool corrected) {
  constexpr cl_int filters = 6;
  constexpr cl_int taps = 3;
  constexpr cl_int block = 4;
  const Rig rig;
  const Kernel shuffle = rig.kernel(R"(
    kernel void run(global const int* weights, global int* shuffled, int taps, int block) {
      int filter = get_global_id(0) / taps, tap = get_global_id(0) % taps;
      shuffled[(filter / block * taps + tap) * block + filter % block] = weights[get_global_id(0)];
    })",
                                    "run");
  // The shuffled form has whole blocks of filters.
  const std::size_t room = corrected ? 2 * block : filters;
  const Mem weights = rig.buffer_of(counting(std::size_t{filters} * taps));
  const Mem shuffled = rig.buffer_of(Ints(room * taps));
  set_arguments(shuffle, weights, shuffled, taps, block);
  rig.launch(shuffle, {std::size_t{filters} * taps});
  require_result(rig.read<cl_int>(shuffled),
                 {0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11, 12, 15, 0, 0, 13, 16, 0, 0, 14, 17, 0, 0});
}

// https://github.com/triton-lang/triton/issues/26
void isaac_partial_tile(bool corrected) {
  constexpr cl_int rows = 35;
  constexpr cl_int depth = 16;
  const Rig rig;
  const Kernel product = kernel_of(rig, R"(
    kernel void run(global const int* matrix, global int* sums, int rows, int depth) {
      int row = get_global_id(0), sum = 0;
      for (int k = 0; k < depth; ++k) sum += CORRECTED && row >= rows ? 0 : matrix[k * rows + row];
      if (row < rows) sums[row] = sum;
    })",
                                   corrected);
  const Mem matrix = rig.buffer_of(Ints(std::size_t{rows} * depth, 1));
  const Mem sums = rig.empty_buffer(rows * sizeof(cl_int));
  set_arguments(product, matrix, sums, rows, depth);
  rig.launch(product, {64}, {32});
  require_result(rig.read<cl_int>(sums), Ints(rows, depth));
}

// https://github.com/darktable-org/darktable/pull/14972
void darktable_wide_store(bool corrected) {
  const Rig rig;
  const Kernel mark = kernel_of(rig, R"(
    kernel void run(global ushort* mask) {
      size_t i = get_global_id(0);
      if (CORRECTED) mask[i] = 0;
      else vstore4((uint4)0, 0, (global uint*)(mask + (i & ~1)));
    })",
                                corrected);
  const Mem mask = rig.buffer_of(std::vector<cl_ushort>(64, 1));
  set_arguments(mark, mask);
  rig.launch(mark, {64});
  require_result(rig.read<cl_ushort>(mask), std::vector<cl_ushort>(64, 0));
}

// https://github.com/ROCm/MIOpen/issues/9
void miopen_local_array(bool corrected) {
  const Rig rig;
  const Kernel stage = kernel_of(rig, R"(
    #define ROW 100
    kernel void run(global int* out) {
      local int tile[CORRECTED ? 64 * ROW : 32 * ROW];
      int i = get_local_id(0);
      tile[i * ROW + 95] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = 63 - tile[(63 - i) * ROW + 95];
    })",
                                 corrected);
  require_numbering(rig, stage, 64, {64});
}

// https://github.com/openwall/john/issues/2710
void john_misaligned_store(bool corrected) {
  const Rig rig;
  const Kernel append = kernel_of(rig, R"(
    kernel void run(global uchar* text, int length) {
      if (CORRECTED) vstore4((uchar4)7, 0, text + length);
      else *(global uint*)(text + length) = 0x07070707;
    })",
                                  corrected);
  const Mem text = rig.buffer_of(std::vector<cl_uchar>(8, 1));
  set_arguments(append, text, cl_int{3});
  rig.launch(append, {1});
  require_result(rig.read<cl_uchar>(text), {1, 1, 1, 7, 7, 7, 7, 1});
}

// https://github.com/clEsperanto/CLIc/issues/205
void clic_assumed_zeros(bool corrected) {
  const Rig rig;
  const Kernel add =
      rig.kernel("kernel void run(global int* sums) { sums[get_global_id(0)] += get_global_id(0); }", "run");
  const Mem sums = rig.empty_buffer(64 * sizeof(cl_int));
  if (corrected) {
    const cl_int zero = 0;
    CALL(clEnqueueFillBuffer, rig.queue, sums, &zero, sizeof zero, 0, 64 * sizeof zero, 0, nullptr, nullptr);
  }
  set_arguments(add, sums);
  rig.launch(add, {64});
  require_result(rig.read<cl_int>(sums), counting(64));
}

// https://github.com/pocl/pocl/issues/925
void pocl_counter_with_no_start(bool corrected) {
  const Rig rig;
  const Kernel zero = kernel_of(rig, R"(
    kernel void run(global int* out) {
      uint i;
      if (CORRECTED) i = 0;
      for (; i < 8; ++i) out[get_global_id(0) * 8 + i] = 0;
    })",
                                corrected);
  const Mem out = rig.buffer_of(Ints(64, 1));
  set_arguments(zero, out);
  rig.launch(zero, {8});
  require_result(rig.read<cl_int>(out), Ints(64, 0));
}

// For a kernel that adds up its input in one group.
void require_sum(const char* source, bool corrected, cl_int count) {
  const Rig rig;
  const Kernel sum = kernel_of(rig, source, corrected);
  const Mem in = rig.buffer_of(counting(count));
  const Mem out = rig.empty_buffer(sizeof(cl_int));
  set_arguments(sum, in, out, count);
  rig.launch(sum, {64}, {64});
  require_result(rig.read<cl_int>(out), {count * (count - 1) / 2});
}

// https://github.com/arrayfire/arrayfire/pull/3535
void arrayfire_barrier_for_one_vendor(bool corrected) {
  require_sum(R"(
    kernel void run(global const int* in, global int* out, int count) {
      local int tile[64];
      int i = get_local_id(0), sum = 0;
      for (int start = 0; start < count; start += 64) {
        tile[i] = in[start + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 64; ++j) sum += tile[j];
    #if CORRECTED || defined(IS_NVIDIA)
        barrier(CLK_LOCAL_MEM_FENCE);
    #endif
      }
      if (i == 0) *out = sum;
    })",
              corrected, 256);
}

// https://github.com/openmm/openmm/pull/1209
void openmm_barrier_in_branch(bool corrected) {
  require_sum(R"(
    kernel void run(global const int* in, global int* out, int count) {
      local int sums[64];
      int i = get_local_id(0);
      sums[i] = in[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int reach = count / 2; reach > 0; reach /= 2) {
        if (i < reach) {
          sums[i] += sums[i + reach];
          if (!CORRECTED) barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (CORRECTED) barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (i == 0) *out = sums[0];
    })",
              corrected, 64);
}

// https://developer.blender.org/T73489
void blender_return_before_barrier(bool corrected) {
  require_sum(R"(
    kernel void run(global const int* in, global int* out, int count) {
      local int total;
      int i = get_local_id(0);
      if (i == 0) total = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i < count) atomic_add(&total, in[i]);
      else if (!CORRECTED) return;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i == 0) *out = total;
    })",
              corrected, 50);
}

// https://github.com/ROCm/MIOpen/pull/1336
void miopen_waves_of_64(bool corrected) {
  require_sum(R"(
    kernel void run(global const int* in, global int* out, int count) {
      volatile local int sums[64];
      int i = get_local_id(0);
      sums[i] = in[i];
      for (int reach = count / 2; reach > 0; reach /= 2) {
        if (CORRECTED) barrier(CLK_LOCAL_MEM_FENCE);
        if (i < reach) sums[i] += sums[i + reach];
      }
      if (i == 0) *out = sums[0];
    })",
              corrected, 64);
}

// https://github.com/darktable-org/darktable/issues/3234, which does not say what the option changed.
void darktable_unsafe_mathematics(bool corrected) {
  const Rig rig;
  const Kernel round = rig.kernel(R"(
    kernel void run(global float* values, float large) {
      size_t i = get_global_id(0);
      values[i] = (values[i] + large) - large;
    })",
                                  "run", corrected ? "-cl-finite-math-only" : "-cl-unsafe-math-optimizations");
  const Mem values = rig.buffer_of(std::vector{0.25F, 1.75F});
  set_arguments(round, values, 0x1p23F);
  rig.launch(round, {2});
  require_result(rig.read<float>(values), {0.0F, 2.0F});
}

constexpr Bug kernel_bug_table[] = {
    {"opencv-shuffled-weights", opencv_shuffled_weights},
    {"isaac-partial-tile", isaac_partial_tile},
    {"darktable-wide-store", darktable_wide_store},
    {"miopen-local-array", miopen_local_array},
    {"john-misaligned-store", john_misaligned_store},
    {"clic-assumed-zeros", clic_assumed_zeros},
    {"pocl-counter-with-no-start", pocl_counter_with_no_start},
    {"arrayfire-barrier-for-one-vendor", arrayfire_barrier_for_one_vendor},
    {"openmm-barrier-in-branch", openmm_barrier_in_branch},
    {"blender-return-before-barrier", blender_return_before_barrier},
    {"miopen-waves-of-64", miopen_waves_of_64},
    {"darktable-unsafe-mathematics", darktable_unsafe_mathematics},
};

}  // namespace

std::span<const Bug> kernel_bugs() { return kernel_bug_table; }

}  // namespace simtest
