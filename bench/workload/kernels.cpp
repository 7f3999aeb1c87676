#include "bench/workload/kernels.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/workload/fixture.hpp"
#include "bench/workload/kernel_cases.hpp"

namespace clmimic::bench {
namespace {

using Words = std::vector<cl_uint>;

template <typename Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::size_t words_in(Elements elements, std::size_t count) {
  if (elements == Elements::image) {
    return 4 * count;
  }
  return elements == Elements::doubles ? 2 * count : count;
}

bool is_integer(Elements elements) { return elements == Elements::words || elements == Elements::byte_image; }

Words random_input(Elements elements, std::size_t count) {
  std::mt19937 random;
  Words words(words_in(elements, count));
  for (cl_uint& word : words) {
    word = is_integer(elements) ? random() : std::bit_cast<cl_uint>(static_cast<float>(random() >> 8) * 0x1p-24F);
  }
  return words;
}

// Weighted, so that a value in the wrong place shows.
template <typename Real>
double weighted_sum(const Words& words) {
  constexpr std::size_t step = sizeof(Real) / sizeof(cl_uint);
  double sum = 0;
  for (std::size_t index = 0; index < words.size() / step; ++index) {
    Real value = 0;
    std::memcpy(&value, &words[index * step], sizeof value);
    sum += value * static_cast<double>(1 + index % 13);
  }
  return sum;
}

double checksum(Elements elements, const Words& words) {
  if (!is_integer(elements)) {
    return elements == Elements::doubles ? weighted_sum<double>(words) : weighted_sum<float>(words);
  }
  cl_uint hash = 0;
  for (const cl_uint word : words) {
    hash = std::rotl(hash ^ word, 5) * 0x9e3779b1U;
  }
  return hash;
}

// A buffer, or an image of the given width. The host's copy lasts as long as it does, so that no passing copy decides
// the process's peak memory.
class Memory {
 public:
  Memory(Fixture& fixture, Elements elements, Words contents, std::size_t width)
      : fixture_(fixture),
        words_(std::move(contents)),
        is_image_(elements == Elements::image || elements == Elements::byte_image),
        region_{width, words_.size() / words_in(elements, 1) / width, 1} {
    constexpr cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    const cl_image_format format{CL_RGBA, elements == Elements::image ? cl_uint{CL_FLOAT} : cl_uint{CL_UNORM_INT8}};
    cl_int status = CL_SUCCESS;
    handle_ = is_image_
                  ? clCreateImage2D(fixture.context, flags, &format, region_[0], region_[1], 0, words_.data(), &status)
                  : clCreateBuffer(fixture.context, flags, bytes(), words_.data(), &status);
    fixture.check(status);
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { clReleaseMemObject(handle_); }

  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(cl_uint); }

  void pass_to(cl_kernel kernel, cl_uint index) const {
    fixture_.check(clSetKernelArg(kernel, index, sizeof(cl_mem), &handle_));
  }

  const Words& read() {
    constexpr std::size_t origin[3] = {};
    fixture_.check(is_image_ ? clEnqueueReadImage(fixture_.queue, handle_, CL_TRUE, origin, region_.data(), 0, 0,
                                                  words_.data(), 0, nullptr, nullptr)
                             : clEnqueueReadBuffer(fixture_.queue, handle_, CL_TRUE, 0, bytes(), words_.data(), 0,
                                                   nullptr, nullptr));
    return words_;
  }

 private:
  Fixture& fixture_;
  Words words_;
  bool is_image_;
  std::array<std::size_t, 3> region_;
  cl_mem handle_ = nullptr;
};

const KernelCase& find_case(std::string_view name) {
  const auto found = std::ranges::find(kernel_cases(), name, &KernelCase::name);
  if (found == kernel_cases().end()) {
    throw std::invalid_argument("no kernel is named " + std::string(name));
  }
  return *found;
}

// No two programs are alike, and no statement can be left out.
std::string program_source(std::size_t program, std::size_t statements) {
  std::string source =
      "kernel void run(global uint* data) {\n  uint x = data[get_global_id(0)], y = get_global_id(0);\n";
  for (std::size_t line = 0; line < statements; ++line) {
    const std::string constant = std::to_string(2 * (program * statements + line) + 3);
    source += line % 4 == 3 ? "  if (x % 8 < 3) y += x / " + constant + ";\n"
                            : "  x = (x ^ y >> 3) * " + constant + " + y;\n";
  }
  return source + "  data[get_global_id(0)] = x + y;\n}\n";
}

// In whole groups.
std::array<std::size_t, 2> part_of_range(const KernelCase& chosen, cl_uint dimensions, std::size_t percent) {
  const double share = std::pow(static_cast<double>(percent) / 100, 1.0 / dimensions);
  std::array<std::size_t, 2> range = chosen.global_size;
  for (cl_uint side = 0; side < dimensions; ++side) {
    const std::size_t groups = range[side] / chosen.local_size[side];
    range[side] = chosen.local_size[side] * std::max(std::lround(static_cast<double>(groups) * share), 1L);
  }
  return range;
}

// Not from getrusage, whose figure may be that of the program which ran in this process before.
std::size_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") {
      status >> kibibytes;
    }
  }
  return kibibytes * 1024;
}

}  // namespace

void time_kernel(std::string_view name, std::size_t percent_of_range, std::size_t launches, bool has_idle_queue) {
  if (percent_of_range < 1 || percent_of_range > 100 || launches < 1) {
    throw std::invalid_argument("a kernel runs on 1 to 100 percent of its range, at least once");
  }
  const KernelCase& chosen = find_case(name);
  const cl_uint dimensions = chosen.global_size[1] == 1 ? 1 : 2;
  const std::array<std::size_t, 2> global_size = part_of_range(chosen, dimensions, percent_of_range);
  const auto part_of = [&](std::size_t count) {
    return std::max(chosen.least_count,
                    count * global_size[0] * global_size[1] / chosen.global_size[0] / chosen.global_size[1]);
  };

  Fixture fixture;
  if (has_idle_queue) {
    fixture.profiling_queue();
  }
  cl_kernel kernel = fixture.build_kernel(chosen.source, "run");
  const Memory input(fixture, chosen.input, random_input(chosen.input, part_of(chosen.input_count)), global_size[0]);
  Memory output(fixture, chosen.output, Words(words_in(chosen.output, part_of(chosen.output_count))), global_size[0]);
  input.pass_to(kernel, 0);
  output.pass_to(kernel, 1);
  const auto launch = [&] {
    fixture.check(clEnqueueNDRangeKernel(fixture.queue, kernel, dimensions, nullptr, global_size.data(),
                                         chosen.local_size.data(), 0, nullptr, nullptr));
    fixture.check(clFinish(fixture.queue));
  };

  launch();
  const double sum = checksum(chosen.output, output.read());
  std::vector<double> times(launches);
  std::ranges::generate(times, [&] { return seconds_of(launch); });
  std::ranges::sort(times);
  std::printf("%.9f %.10g %zu %zu\n", times[launches / 2], sum, input.bytes() + output.bytes(), peak_resident_bytes());
}

void time_programs(std::size_t count, std::size_t statements) {
  constexpr std::size_t work_items = 256;
  Fixture fixture;
  Memory data(fixture, Elements::words, random_input(Elements::words, work_items), 1);
  Words results;
  const double seconds = seconds_of([&] {
    for (std::size_t program = 0; program < count; ++program) {
      cl_kernel kernel = fixture.build_kernel(program_source(program, statements).c_str(), "run");
      data.pass_to(kernel, 0);
      fixture.check(
          clEnqueueNDRangeKernel(fixture.queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr));
      results = data.read();
    }
  });
  std::printf("%.6f %.10g\n", seconds, checksum(Elements::words, results));
}

}  // namespace clmimic::bench
