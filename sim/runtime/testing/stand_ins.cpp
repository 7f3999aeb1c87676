#include "sim/runtime/testing/stand_ins.hpp"

#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/runtime/testing/test_control.hpp"
#include "testing/include/clmimic/testing.h"

namespace clmimic::sim {
namespace {

// What the stand-in writes can't be watched, so all that it is given counts as set.
clmimic_kernel_argument counted_as_set(clmimic_kernel_argument memory, ShadowMemory* shadow) {
  if (shadow != nullptr) {
    shadow->end_pristine();
    shadow->mark_set(Region::linear(to_word(memory.data), memory.size));
  }
  return memory;
}

clmimic_kernel_argument describe(const char* name, const ValueArgument& value) {
  return {name, CLMIMIC_VALUE, const_cast<char*>(value.data()), value.size(), 0, 0};
}

clmimic_kernel_argument describe(const char* name, const LocalArgument& local) {
  return {name, CLMIMIC_LOCAL, nullptr, local.size, 0, 0};
}

clmimic_kernel_argument describe(const char* name, const PointerArgument& pointer) {
  const Allocation& whole = pointer.allocation;
  return counted_as_set({name, CLMIMIC_BUFFER, whole.data + pointer.offset, whole.size - pointer.offset, 0, 0},
                        whole.shadow);
}

clmimic_kernel_argument describe(const char* name, const ImageView& image) {
  const std::uint64_t last_slice = image.depth * image.array_size - 1;
  const std::uint64_t size = last_slice * image.slice_pitch + image.height * image.row_pitch;
  return counted_as_set({name, CLMIMIC_IMAGE, image.data, size, image.row_pitch, image.slice_pitch}, image.shadow);
}

}  // namespace

std::optional<cl_int> run_stand_in(const KernelInfo& kernel, const Launch& launch) {
  const TestHost* host = test_host();
  if (host == nullptr || !host->has_stand_in(kernel.name)) {
    return std::nullopt;
  }
  std::vector<clmimic_kernel_argument> arguments;
  for (const Argument& argument : launch.arguments) {
    const char* name = kernel.arguments[arguments.size()].name.c_str();
    arguments.push_back(std::visit([&](const auto& particular) { return describe(name, particular); }, argument));
  }
  const Range& range = launch.range;
  clmimic_launch described{kernel.name.c_str(), range.dimensions, {}, {}, {}, arguments.data(), arguments.size()};
  std::ranges::copy(range.offset, described.global_offset);
  std::ranges::copy(range.global_size, described.global_size);
  std::ranges::copy(range.local_size, described.local_size);
  return host->run_stand_in(described);
}

}  // namespace clmimic::sim
