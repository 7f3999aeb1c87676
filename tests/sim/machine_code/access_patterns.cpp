// usage: access-patterns FIRST_SEED COUNT [--print] | access-patterns hot|order
//
// Prints what each kernel left and how long the device says that it took.

#include <algorithm>
#include <cstdio>

#include "icd/digest.hpp"
#include "tests/sim/machine_code/pattern_kernel.hpp"
#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

std::size_t product_of(const Sizes& sizes) { return sizes[0] * sizes[1]; }

void run(const Rig& rig, const std::string& name, const PatternKernel& pattern) {
  std::vector<cl_uchar> input(PatternKernel::input_bytes);
  std::ranges::transform(input, input.begin(), [state = 1U](cl_uchar) mutable { return (state *= 69069U) >> 24U; });
  const std::size_t groups = product_of(pattern.global_size) / product_of(pattern.local_size);
  const Mem in = rig.buffer_of(input);
  const Mem out = rig.buffer_of(std::vector<char>(groups * PatternKernel::bytes_of_group, 1));
  const Mem sums = rig.buffer_of(std::vector<cl_ulong>(product_of(pattern.global_size)));
  const Kernel kernel = rig.kernel(pattern.source, "run", "-w -cl-std=CL3.0 -cl-denorms-are-zero");
  set_arguments(kernel, in, out, sums, pattern.number);

  const Queue queue = rig.new_queue(CL_QUEUE_PROFILING_ENABLE);
  std::printf("%s:", name.c_str());
  // A kernel's first launch runs its first group apart.
  for (int launch = 0; launch < 2; ++launch) {
    Event event;
    CALL(clEnqueueNDRangeKernel, queue, kernel, 2, nullptr, pattern.global_size.data(), pattern.local_size.data(), 0,
         nullptr, event.receive());
    std::printf(" %lu ns", duration_of(event));
    for (const Mem* result : {&out, &sums}) {
      const std::vector<char> bytes = rig.read<char>(*result);
      std::printf(" %016lx", clmimic::digest_of({bytes.data(), bytes.size()}).low);
    }
  }
  std::printf("\n");
}

// Long enough to be translated while its waves wait for each other.
PatternKernel hot_kernel() {
  const char* source = R"(
kernel void run(global uchar* in, global uchar* out, global ulong* sums, int number) {
  local uint ring[256];
  uint item = get_local_id(0), sum = item;
  for (int round = 0; round < number; ++round) {
    ring[item] = sum;
    if (item % 32 == 0) sum += ring[item + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 31 * sum + ring[(item + 40) % 256] + in[round % 1000 + item];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[get_global_id(0)] = sum;
})";
  return {source, {512, 1}, {256, 1}, 20'000};
}

// Each shows it if the halves of a wave run one after the other. The last shows it if a
// denormal is not flushed.
std::vector<PatternKernel> order_kernels() {
  const std::string opening = R"(
kernel void run(global uchar* in, global uchar* out, global ulong* sums, int number) {
  local int shared[64];
  int x = get_local_id(0), y = get_local_id(1), sum = 0;
)";
  const std::string closing = "sums[y * get_global_size(0) + get_global_id(0)] = sum;\n}";
  const std::string wait = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);\n";
  const std::string look = "barrier(CLK_LOCAL_MEM_FENCE); sum = shared[x / 32];\n";
  const auto with = [&](const std::string& body, std::size_t width, std::size_t height) {
    return PatternKernel{opening + body + closing, {4 * width, height}, {width, height}, 3};
  };
  return {
      with("if (y == 1) shared[x] = number;" + wait + "sum = shared[x];", 16, 2),
      with("shared[x] += number; sum = shared[x];", 16, 4),
      with("int k = x / 32; if (x % 32 == 31) shared[k] = 0;" + wait + "if (x % 32 == 0) shared[k] = 1;" + look, 64, 1),
      with("int k = x / 32; if (x % 32 == 31) shared[k] = 0; if (x % 32 == 0) shared[k] = 1;" + look, 64, 1),
      with("int* to = number > 0 ? (int*)shared : (int*)(global int*)out; to[x] = x; sum = shared[x ^ 16];", 64, 1),
      with("float one = in[x] % 2 == 0 ? 1.0f : -1.0f; sum = as_int(as_float(x + 1) * one);", 64, 1),
  };
}

}  // namespace
}  // namespace simtest

int main(int count, char** arguments) {
  const simtest::Rig rig;
  if (count == 2) {
    const std::string name = arguments[1];
    for (const simtest::PatternKernel& kernel :
         name == "hot" ? std::vector{simtest::hot_kernel()} : simtest::order_kernels()) {
      simtest::run(rig, name, kernel);
    }
    return 0;
  }
  const std::uint64_t first = std::strtoull(arguments[1], nullptr, 10);
  for (std::uint64_t seed = first; seed < first + std::strtoull(arguments[2], nullptr, 10); ++seed) {
    const simtest::PatternKernel pattern = simtest::make_pattern_kernel(seed);
    if (count > 3) {
      std::printf("// groups of %zux%zu%s", pattern.local_size[0], pattern.local_size[1], pattern.source.c_str());
    }
    simtest::run(rig, std::to_string(seed), pattern);
  }
}
