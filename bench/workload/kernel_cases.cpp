#include "bench/workload/kernel_cases.hpp"

namespace clmimic::bench {
namespace {

constexpr std::size_t kibi = 1024;
constexpr std::size_t mebi = kibi * kibi;

using enum Elements;

// clang-format off
constexpr KernelCase cases[] = {
    {"stream", {8 * mebi, 1}, {256, 1}, floats, 16 * mebi, floats, 8 * mebi, R"(
kernel void run(global const float* in, global float* out) {
  size_t i = get_global_id(0);
  out[i] = 2.5f * in[i] + in[i + get_global_size(0)];
})"},

    {"stencil", {2 * kibi, 2 * kibi}, {16, 16}, floats, 4 * mebi, floats, 4 * mebi, R"(
kernel void run(global const float* in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    int i = y * width + x;
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
  }
})"},

    {"matrix-product", {512, 512}, {16, 16}, floats, 512 * kibi, floats, 256 * kibi, R"(
#define TILE 16
kernel void run(global const float* in, global float* out) {
  local float left[TILE][TILE], right[TILE][TILE];
  int n = get_global_size(0), column = get_global_id(0), row = get_global_id(1);
  int x = get_local_id(0), y = get_local_id(1);
  global const float* second = in + n * n;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = in[row * n + start + x];
    right[y][x] = second[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
})"},

    {"reduction", {4 * mebi, 1}, {256, 1}, floats, 4 * mebi, floats, 16 * kibi, R"(
kernel void run(global const float* in, global float* out) {
  local float sums[256];
  uint i = get_local_id(0);
  sums[i] = in[get_global_id(0)];
  for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < reach) sums[i] += sums[i + reach];
  }
  if (i == 0) out[get_group_id(0)] = sums[0];
})"},

    {"scan", {2 * mebi, 1}, {256, 1}, words, 2 * mebi, words, 2 * mebi, R"(
kernel void run(global const uint* in, global uint* out) {
  local uint sums[256];
  uint i = get_local_id(0), sum = in[get_global_id(0)];
  for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
    sums[i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= reach) sum += sums[i - reach];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
})"},

    {"bitonic-sort", {512 * kibi, 1}, {256, 1}, words, 512 * kibi, words, 512 * kibi, R"(
kernel void run(global const uint* in, global uint* out) {
  local uint keys[256];
  uint i = get_local_id(0), key = in[get_global_id(0)];
  for (uint length = 2; length <= get_local_size(0); length *= 2) {
    for (uint reach = length / 2; reach > 0; reach /= 2) {
      keys[i] = key;
      barrier(CLK_LOCAL_MEM_FENCE);
      uint other = keys[i ^ reach];
      key = ((i & length) == 0) == ((i & reach) == 0) ? min(key, other) : max(key, other);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = key;
})"},

    {"mandelbrot", {kibi, 512}, {16, 16}, floats, 1, floats, 512 * kibi, R"(
kernel void run(global const float* in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float real = 3.0f * x / get_global_size(0) - 2, imaginary = 2.0f * y / get_global_size(1) - 1, a = 0, b = 0;
  int steps = 0;
  while (steps < 256 && a * a + b * b < 4) {
    float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
    ++steps;
  }
  out[y * get_global_size(0) + x] = steps;
})"},

    {"transcendental", {mebi, 1}, {256, 1}, floats, mebi, floats, mebi, R"(
kernel void run(global const float* in, global float* out) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = sin(6 * x) * exp(-x) + log(x + 1) * cos(x) + pow(x + 0.5f, 1.7f) + atan(x) + sqrt(x);
})"},

    {"n-body", {8 * kibi, 1}, {64, 1}, floats, 32 * kibi, floats, 32 * kibi, R"(
kernel void run(global const float4* bodies, global float4* out) {
  float4 here = bodies[get_global_id(0)], pull = 0;
  for (int j = 0; j < 2048; ++j) {
    float4 body = bodies[j], apart = (float4)(body.xyz - here.xyz, 0);
    float nearness = rsqrt(dot(apart, apart) + 0.01f);
    pull += apart * (body.w * nearness * nearness * nearness);
  }
  out[get_global_id(0)] = fabs(pull);
})", 8 * kibi},

    {"hash", {512 * kibi, 1}, {256, 1}, words, 512 * kibi, words, 512 * kibi, R"(
#define MIX(a, b, c, turn) a += b; c = rotate(c ^ a, turn##u)
kernel void run(global const uint* in, global uint* out) {
  uint a = in[get_global_id(0)], b = get_global_id(0), c = 0x9e3779b9u, d = 0x7f4a7c15u;
  for (int round = 0; round < 32; ++round) {
    MIX(a, b, d, 16); MIX(c, d, b, 12); MIX(a, b, d, 8); MIX(c, d, b, 7);
    a = a * 0x85ebca6bu + round;
  }
  out[get_global_id(0)] = a ^ b ^ c ^ d;
})"},

    {"doubles", {256 * kibi, 1}, {256, 1}, floats, 256 * kibi, doubles, 256 * kibi, R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(global const float* in, global double* out) {
  double position = in[get_global_id(0)], speed = 0;
  for (int step = 0; step < 64; ++step) {
    speed -= 0.01 * position / sqrt(1 + position * position);
    position += 0.01 * speed;
  }
  out[get_global_id(0)] = position;
})"},

    {"histogram", {256 * kibi, 1}, {256, 1}, words, 4 * mebi, words, 256, R"(
kernel void run(global const uint* in, global uint* out) {
  local uint bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = 0; i < 16; ++i) atomic_inc(&bins[in[i * get_global_size(0) + get_global_id(0)] >> 24]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[get_local_id(0)], bins[get_local_id(0)]);
})", 256},

    {"gather", {mebi, 1}, {256, 1}, words, mebi, words, mebi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint at = get_global_id(0), sum = 0;
  for (int hop = 0; hop < 8; ++hop) {
    sum += in[at];
    at = sum % 65536;
  }
  out[get_global_id(0)] = sum;
})", 64 * kibi},

    {"scatter", {mebi, 1}, {256, 1}, words, mebi, words, mebi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint lane = (get_local_id(0) + in[get_group_id(0)]) % get_local_size(0);
  out[lane * get_num_groups(0) + get_group_id(0)] = in[get_global_id(0)];
})"},

    {"in-place", {4 * mebi, 1}, {256, 1}, floats, 4 * mebi, floats, 4 * mebi, R"(
kernel void run(global const float* in, global float* out) {
  size_t i = get_global_id(0);
  out[i] = 0.5f * out[i] + in[i];
})"},

    {"global-atomics", {512 * kibi, 1}, {256, 1}, words, 512 * kibi, words, 64 * kibi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint key = in[get_global_id(0)];
  atomic_add(&out[key >> 16], key & 255);
})", 64 * kibi},

    {"private-arrays", {64 * kibi, 1}, {64, 1}, words, mebi, words, 64 * kibi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint sorted[16];
  for (int count = 0; count < 16; ++count) {
    uint key = in[get_global_id(0) * 16 + count];
    int at = count;
    for (; at > 0 && sorted[at - 1] > key; --at) sorted[at] = sorted[at - 1];
    sorted[at] = key;
  }
  out[get_global_id(0)] = sorted[8] - sorted[sorted[0] % 16];
})"},

    {"image-filter", {kibi, 512}, {16, 16}, image, 512 * kibi, image, 512 * kibi, R"(
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void run(read_only image2d_t in, write_only image2d_t out) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = read_imagef(in, linear, convert_float2(here) * 0.75f);
  for (int y = -1; y <= 1; ++y)
    for (int x = -1; x <= 1; ++x) sum += read_imagef(in, nearest, here + (int2)(x, y));
  write_imagef(out, here, sum * 0.1f);
})"},

    {"byte-image", {kibi, kibi}, {16, 16}, byte_image, mebi, byte_image, mebi, R"(
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t in, write_only image2d_t out) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, here, fmax(read_imagef(in, nearest, here), read_imagef(in, nearest, here + 1).zyxw));
})"},

    {"wide-vectors", {512 * kibi, 1}, {64, 1}, floats, 4 * mebi, floats, 4 * mebi, R"(
kernel void run(global const float* in, global float* out) {
  float8 x = vload8(get_global_id(0), in), y = x.s76543210;
  for (int term = 0; term < 12; ++term) y = mad(y, x, 0.25f) * 0.5f;
  vstore8(y, get_global_id(0), out);
})"},

    {"long-arithmetic", {256 * kibi, 1}, {128, 1}, words, 512 * kibi, words, 512 * kibi, R"(
kernel void run(global const ulong* in, global ulong* out) {
  ulong state = in[get_global_id(0)], sum = 0;
  for (int draw = 0; draw < 48; ++draw) {
    ulong z = state += 0x9e3779b97f4a7c15ul;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
    sum += rotate(z, 23ul) ^ z >> 31;
  }
  out[get_global_id(0)] = sum;
})"},

    {"byte-blend", {2 * mebi, 1}, {256, 1}, words, 4 * mebi, words, 2 * mebi, R"(
kernel void run(global const uchar4* in, global uchar4* out) {
  uchar4 top = in[get_global_id(0)], bottom = in[get_global_id(0) + get_global_size(0)];
  ushort4 mixed = convert_ushort4(top) * top.w + convert_ushort4(bottom) * (ushort)(255 - top.w);
  out[get_global_id(0)] = add_sat(convert_uchar4(mixed / (ushort)255), abs_diff(top, bottom) >> (uchar)4);
})"},

    {"byte-blur", {2 * kibi, kibi}, {32, 8}, words, 512 * kibi, words, 512 * kibi, R"(
kernel void run(global const uchar* in, global uchar* out) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1), sum = 0;
  for (int down = -1; down <= 1; ++down)
    for (int across = -1; across <= 1; ++across)
      sum += in[mad24(clamp(y + down, 0, height - 1), width, clamp(x + across, 0, width - 1))];
  out[y * width + x] = convert_uchar_sat_rte(sum / 9.0f);
})"},

    {"register-tiles", {128, 128}, {8, 8}, floats, 512 * kibi, floats, 256 * kibi, R"(
kernel void run(global const float4* in, global float4* out) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), depth = 4 * get_global_size(1);
  float4 sums[4] = {0};
  for (int k = 0; k < depth; ++k) {
    float4 left = in[k * width + y], right = in[(depth + k) * width + x];
    sums[0] += left.x * right; sums[1] += left.y * right; sums[2] += left.z * right; sums[3] += left.w * right;
  }
  for (int row = 0; row < 4; ++row) out[(4 * y + row) * width + x] = sums[row];
})"},

    {"transpose", {2 * kibi, 2 * kibi}, {16, 16}, floats, 4 * mebi, floats, 4 * mebi, R"(
kernel void run(global const float* in, global float* out) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1), n = get_global_size(0);
  tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * n + get_group_id(1) * 16 + x] = tile[x][y];
})"},

    {"ragged-rows", {128 * kibi, 1}, {64, 1}, words, 4 * mebi, words, 128 * kibi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint first = 32 * get_global_id(0), end = first + in[first] % 32, sum = 0;
  for (uint at = first; at < end; ++at) sum += in[at] * in[in[at] % 4096];
  out[get_global_id(0)] = sum;
})", 4 * kibi},

    {"tiny-groups", {mebi, 1}, {1, 1}, floats, mebi, floats, mebi, R"(
kernel void run(global const float* in, global float* out) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = ((0.3f * x + 0.2f) * x + 0.1f) * x + 1;
})"},

    {"large-groups", {128 * kibi, 1}, {kibi, 1}, floats, 8 * mebi, floats, 128, R"(
kernel void run(global const float* in, global float* out) {
  local float sums[1024];
  float sum = 0;
  for (size_t i = get_global_id(0); i < 64 * get_global_size(0); i += get_global_size(0)) sum += in[i] * in[i];
  sums[get_local_id(0)] = sum;
  for (uint reach = 512; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < reach) sums[get_local_id(0)] += sums[get_local_id(0) + reach];
  }
  if (get_local_id(0) == 0) out[get_group_id(0)] = sums[0];
})"},

    {"one-work-item", {1, 1}, {1, 1}, words, 64 * kibi, words, 64 * kibi, R"(
kernel void run(global const uint* in, global uint* out) {
  uint state = 1, counts[16] = {0};
  for (uint step = 0; step < 1000000; ++step) {
    state = (state ^ in[step % 65536]) * 16777619u;
    if (state % 8 == 0) out[step % 65536] = ++counts[state >> 28];
  }
})", 64 * kibi},
};
// clang-format on

}  // namespace

std::span<const KernelCase> kernel_cases() { return cases; }

}  // namespace clmimic::bench
