// The OpenCL program that bench/run measures. It makes the same calls with the same data on every run.

#include <chrono>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "bench/workload/call_mixes.hpp"
#include "bench/workload/fixture.hpp"
#include "bench/workload/kernel_cases.hpp"
#include "bench/workload/kernels.hpp"
#include "bench/workload/large_mixes.hpp"
#include "bench/workload/transfers.hpp"

namespace clmimic::bench {
namespace {

constexpr const char* usage =
    "usage: bench-workload start-up | calls MIX COUNT | repeated random|floats BYTES | new random|floats BYTES\n"
    "                      | hello-and-wait | kernels | kernel NAME PERCENT LAUNCHES | programs COUNT STATEMENTS\n"
    "                      | idle-queue NAME PERCENT LAUNCHES | large MIX ROUNDS | processed random|floats BYTES";

// Succeeds with no driver too: that run is what a replay's start-up is compared with.
void start_up() {
  cl_platform_id platform = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS) {
    const Fixture fixture;
  }
}

// Prints the calls made, the seconds that they took without the set-up, and a checksum.
void time_calls(const std::string& name, std::uint64_t count) {
  const CallMix mix = find_call_mix(name);
  if (mix == nullptr) {
    throw std::invalid_argument("no call mix is named " + name);
  }
  Fixture fixture;
  fixture.prepare_kernel();
  fixture.calls = 0;

  const auto start = std::chrono::steady_clock::now();
  for (cl_uint round = 0; fixture.calls < count; ++round) {
    mix(fixture, round);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const std::uint64_t calls = fixture.calls;
  fixture.change_through_map(fixture.small_buffer, Fixture::small_buffer_size, 0);
  fixture.check(clFinish(fixture.queue));
  std::cout << calls << ' ' << elapsed.count() << ' ' << fixture.checksum << '\n';
}

Content parse_content(const std::string& name) {
  if (name != "random" && name != "floats") {
    throw std::invalid_argument(usage);
  }
  return name == "random" ? Content::random : Content::floats;
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && arguments[0] == "start-up") {
    start_up();
  } else if (arguments.size() == 3 && arguments[0] == "calls") {
    time_calls(arguments[1], std::stoull(arguments[2]));
  } else if (arguments.size() == 3 && arguments[0] == "large") {
    time_large_mix(arguments[1], std::stoul(arguments[2]));
  } else if (arguments.size() == 3 && (arguments[0] == "repeated" || arguments[0] == "new")) {
    const auto transfer = arguments[0] == "new" ? transfer_new_data : transfer_repeated_data;
    Fixture fixture;
    transfer(fixture, parse_content(arguments[1]), std::stoull(arguments[2]));
  } else if (arguments.size() == 3 && arguments[0] == "processed") {
    Fixture fixture;
    process_new_data(fixture, parse_content(arguments[1]), std::stoull(arguments[2]));
  } else if (arguments.size() == 1 && arguments[0] == "hello-and-wait") {
    time_programs(1, 1);
    // So that the peak memory of every process can still be read.
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  } else if (arguments.size() == 1 && arguments[0] == "kernels") {
    for (const KernelCase& known : kernel_cases()) {
      std::cout << known.name << '\n';
    }
  } else if (arguments.size() == 4 && (arguments[0] == "kernel" || arguments[0] == "idle-queue")) {
    time_kernel(arguments[1], std::stoull(arguments[2]), std::stoull(arguments[3]), arguments[0] == "idle-queue");
  } else if (arguments.size() == 3 && arguments[0] == "programs") {
    time_programs(std::stoull(arguments[1]), std::stoull(arguments[2]));
  } else {
    throw std::invalid_argument(usage);
  }
}

}  // namespace
}  // namespace clmimic::bench

int main(int argc, char** argv) {
  try {
    clmimic::bench::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench-workload: " << error.what() << '\n';
    return 1;
  }
}
