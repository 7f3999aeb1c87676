#include "icd/faults/call_sites.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <vector>

#include "icd/bytes.hpp"
#include "icd/digest.hpp"
#include "icd/findings/stack_table.hpp"

namespace clmimic {
namespace {

// By stack. Zero until it is known.
std::array<std::atomic<std::uint32_t>, greatest_stack_value + 1> known_sites;

std::uint32_t work_out_site(std::span<const ReturnAddress> frames) {
  std::string places;
  std::vector<std::uintptr_t> seen;
  for (const ReturnAddress& frame : frames) {
    if (frame.library != nullptr && !frame.library->is_of_system() && std::ranges::count(seen, frame.address) == 0) {
      seen.push_back(frame.address);
      places += std::filesystem::path(frame.library->path).filename();
      places += bytes_of(frame.address - frame.library->base);
    }
  }
  return std::max(checksum_of(places), 1U);
}

}  // namespace

std::uint32_t site_of(CallStack stack) {
  std::atomic<std::uint32_t>& site = known_sites[is_recorded_call(stack) ? 0 : static_cast<std::size_t>(stack)];
  if (site == 0) {
    site = work_out_site(addresses_of(stack));
  }
  return site;
}

std::uintptr_t entry_into_loader(CallStack stack) {
  std::uintptr_t entry = 0;
  for (const ReturnAddress& frame : addresses_of(stack)) {
    if (frame.library == nullptr || !frame.library->is_of_system()) {
      break;
    }
    entry = frame.address;
  }
  return entry;
}

}  // namespace clmimic
