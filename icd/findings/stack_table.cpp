#include "icd/findings/stack_table.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <vector>

namespace clmimic {
namespace {

using Stack = std::vector<ReturnAddress>;

constexpr std::size_t table_size = greatest_stack_value;
constexpr std::size_t most_whole_stacks = table_size / 2;
constexpr std::size_t most_stacks = table_size / 4 * 3;
// The loader's frames may be among them.
constexpr std::size_t frames_of_short_stack = 4;

// With linear probing. A stack's value is its place here, plus one.
std::array<std::atomic<const Stack*>, table_size> stacks;
std::atomic<std::size_t> stack_count;
std::atomic<const Library*> newest_library;

const link_map* loading_at(std::uintptr_t address) {
  dl_find_object found{};
  return _dl_find_object(reinterpret_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

bool describes(const Library& library, const link_map& loading) {
  return library.base == loading.l_addr && library.path == loading.l_name;
}

const Library* library_at(std::uintptr_t address) {
  const link_map* loading = loading_at(address);
  if (loading == nullptr) {
    return nullptr;
  }
  for (const Library* known = newest_library; known != nullptr; known = known->next) {
    if (describes(*known, *loading)) {
      return known;
    }
  }
  auto* library = new Library{loading->l_name, loading->l_addr, newest_library};
  while (!newest_library.compare_exchange_weak(library->next, library)) {
  }
  return library;
}

CallStack find_or_add(std::span<const std::uintptr_t> addresses, std::size_t limit) {
  std::uint64_t hash = 0;
  for (const std::uintptr_t address : addresses) {
    hash = (hash ^ address) * 0x9e3779b97f4a7c15U;
  }
  for (std::size_t place = (hash >> 32U) % table_size;; place = (place + 1) % table_size) {
    const Stack* stack = stacks[place];
    if (stack == nullptr) {
      if (stack_count >= limit) {
        return CallStack::unknown;
      }
      auto added = std::make_unique<Stack>();
      added->reserve(addresses.size());
      for (const std::uintptr_t address : addresses) {
        added->push_back({address, library_at(address - 1)});
      }
      if (stacks[place].compare_exchange_strong(stack, added.get())) {
        stack = added.release();
        ++stack_count;
      }
    }
    if (std::ranges::equal(*stack, addresses, {}, &ReturnAddress::address)) {
      return static_cast<CallStack>(place + 1);
    }
  }
}

}  // namespace

std::string Library::file() const {
  std::error_code no_name;
  return path.empty() ? std::filesystem::read_symlink("/proc/self/exe", no_name).native() : path;
}

bool Library::is_of_system() const {
  constexpr std::array starts{"libOpenCL.so", "libclmimic-", "libc.so", "libstdc++.so", "ld-linux"};
  const std::string name = std::filesystem::path(path).filename();
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

bool Library::is_loaded_at(std::uintptr_t address) const {
  const link_map* loading = loading_at(address);
  return loading != nullptr && describes(*this, *loading);
}

CallStack intern_stack(std::span<const std::uintptr_t> addresses) {
  const CallStack whole = find_or_add(addresses, most_whole_stacks);
  return whole != CallStack::unknown
             ? whole
             : find_or_add(addresses.first(std::min(addresses.size(), frames_of_short_stack)), most_stacks);
}

std::span<const ReturnAddress> addresses_of(CallStack stack) {
  if (stack == CallStack::unknown || is_recorded_call(stack)) {
    return {};
  }
  return *stacks[static_cast<std::size_t>(stack) - 1].load();
}

}  // namespace clmimic
