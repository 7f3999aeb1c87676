#include "sim/runtime/programs/launch_settings.hpp"

#include <bit>

#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "sim/runtime/core/junk.hpp"
#include "sim/runtime/programs/kernel_resources.hpp"
#include "sim/runtime/programs/translator.hpp"

namespace clmimic::sim {
namespace {

std::pair<std::uint64_t, std::uint64_t> pair_in(const Numbers& numbers, std::string_view name) {
  if (numbers.size() != 2 || numbers[0] < 0 || numbers[1] < 0) {
    throw Failure(fmt::format("the profile's {} must be empty, or two numbers that are not negative", name));
  }
  return {numbers[0], numbers[1]};
}

FaultRules read_fault_rules(const Behaviours& driver) {
  FaultRules rules{.notices_null = driver.null_access_faults, .notices_constant_writes = driver.constant_write_faults};
  const auto set_reach = [&](AddressSpace space, const Numbers& reach, std::string_view name) {
    FaultRules::InSpace& limits = rules.in(space);
    limits.needs_alignment = !driver.faulting_alignments.empty();
    if (!reach.empty()) {
      std::tie(limits.before, limits.past) = pair_in(reach, name);
    }
  };
  set_reach(AddressSpace::global, driver.global_reach, "global_reach");
  set_reach(AddressSpace::constant, driver.global_reach, "global_reach");
  set_reach(AddressSpace::local, driver.local_reach, "local_reach");
  set_reach(AddressSpace::private_memory, driver.private_reach, "private_reach");
  rules.in(AddressSpace::local).has_narrow_addresses = driver.local_addresses_have_32_bits;
  if (!driver.faulting_alignments.empty()) {
    constexpr std::uint64_t widest_type = 128;
    const auto [least, greatest] = pair_in(driver.faulting_alignments, "faulting_alignments");
    rules.least_alignment = std::min(least, 2 * widest_type);
    rules.greatest_alignment = std::bit_floor(std::min(greatest, widest_type));
  }
  return rules;
}

}  // namespace

void apply_settings(Launch& launch, const KernelOnDevice& kernel) {
  const Behaviours& driver = behaviours();
  const LaunchLimits& limits = kernel.binary->limits();
  launch.has_lock_step_waves = kernel.binary->device().has_lock_step_waves;
  launch.runs_short_waves_singly = driver.short_waves_run_singly;
  launch.merges_identical_items = driver.identical_work_items != IdenticalItems::in_turn;
  launch.merges_identical_groups = driver.identical_work_items == IdenticalItems::once;
  launch.first_lane_wins = driver.first_lane_wins;
  launch.flushes_denormals = kernel.binary->info().flushes_denormals;
  launch.has_narrow_addresses = limits.greatest_size == UINT32_MAX;
  launch.tells_global_size_in_32_bits = driver.global_sizes_are_signed_32_bits;
  launch.zeroes_local_memory = driver.local_memory_starts_zeroed;
  launch.zeroes_private_memory = driver.private_memory_starts_zeroed;
  launch.local_memory_wrap = driver.local_addresses_wrap && limits.local_memory != 0 ? limits.local_memory : UINT64_MAX;
  launch.buffer_spacing = std::clamp<Number>(driver.buffer_spacing, 0, INT32_MAX);
  launch.printf_limit = std::min(limits.printf_bytes, max_printed_bytes);
  launch.work_limit = chosen_work_limit();
  static const MachineCodeSource translator = chosen_translator();
  // A stranger's kernel must not depend on LLVM's back end to stay within its bounds.
  launch.translator = is_sealed_mode() ? MachineCodeSource() : translator;
  launch.faults = read_fault_rules(driver);
  if (driver.private_bytes_in_registers > 0 && private_memory_size(*kernel.binary, *kernel.info) == 0) {
    launch.faults.in(AddressSpace::private_memory) = {};
  }
}

void apply_seed(Launch& launch, Dice dice) {
  launch.first_lane_wins = dice.one_in(2);
  launch.junk = junk_for_kernels();
  launch.dice = dice;
}

}  // namespace clmimic::sim
