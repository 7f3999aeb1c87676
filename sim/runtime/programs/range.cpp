#include "sim/runtime/programs/range.hpp"

#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/programs/kernel_resources.hpp"
#include "sim/vendor/local_size.hpp"

namespace clmimic::sim {
namespace {

// As on any driver, one range gets the same size at every launch.
Size3 draw_local_size(const Size3& global, const KernelOnDevice& kernel) {
  // What work-group functions can take, and what a group's private memory may cost the host.
  constexpr std::uint64_t most_waves = 256;
  constexpr std::uint64_t most_private_bytes = 256U << 20U;
  const Binary& binary = *kernel.binary;
  const std::uint64_t limit =
      std::min({kernel_group_limit(kernel), most_waves * binary.wave_width(*kernel.info),
                most_private_bytes / std::max<std::uint64_t>(kernel.info->private_memory_size, 1)});
  return any_local_size(
      fixed_dice(Topic::local_sizes).for_key(global[0]).for_key(global[1]).for_key(global[2]),
      {.global = global, .group_limit = std::max<std::uint64_t>(limit, 1), .side_limits = binary.limits().group_sides});
}

Size3 pick_local_size(const Size3& global, const KernelOnDevice& kernel, const Device& device) {
  if (is_seeded()) {
    return draw_local_size(global, kernel);
  }
  const LaunchLimits& limits = kernel.binary->limits();
  const Behaviours& driver = behaviours();
  // That strategy has its own aim, and goes beyond what the kernel is said to allow.
  const bool can_pass_kernel_limit = driver.local_size_strategy == LocalSizeStrategy::one_row;
  LocalSizeFacts facts{
      .global = global,
      .group_limit = std::max<std::uint64_t>(can_pass_kernel_limit ? limits.group_size : kernel_group_limit(kernel), 1),
      .side_limits = limits.group_sides,
      .compute_units = std::max(device.compute_units(), 1U),
      .hint = kernel.info->group_size_hint};
  if (driver.local_size_strategy == LocalSizeStrategy::balanced) {
    facts.is_vectorized = kernel.binary->executable(*kernel.info, false).summary().is_worth_vectorizing;
  }
  return choose_local_size(driver, facts);
}

Status check_global_size(const Range& range, const LaunchLimits& limits) {
  TRY(require(Rule::range_countable, volume_of(range.global_size).has_value()));
  for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
    TRY(require(Rule::range_countable, range.global_size[axis] <= limits.greatest_size));
    TRY(require(Rule::range_end_countable, range.offset[axis] <= limits.greatest_size - range.global_size[axis]));
  }
  return {};
}

Status check_required_size(const Range& range, const KernelOnDevice& kernel) {
  for (std::size_t axis = 0; axis < range.local_size.size() && kernel.requires_group_size(); ++axis) {
    TRY(require(axis < range.dimensions ? Rule::group_as_required : Rule::required_group_within_dimensions,
                range.local_size[axis] == kernel.info->required_group_size[axis]));
  }
  return {};
}

Status check_sides(const Range& range, const LaunchLimits& limits) {
  return require(Rule::group_sides_within_limits,
                 std::ranges::equal(std::span(range.local_size).first(range.dimensions),
                                    std::span(limits.group_sides).first(range.dimensions), std::less_equal()));
}

// A side of zero that the driver lets pass becomes one.
Status check_local_size(Range& range, const KernelOnDevice& kernel) {
  const LaunchLimits& limits = kernel.binary->limits();
  TRY(require(Rule::group_not_empty, std::ranges::count(range.local_size, 0) == 0));
  TRY(check_required_size(range, kernel));
  std::ranges::replace(range.local_size, 0, 1);
  if (!behaviours().group_sides_checked_last) {
    TRY(check_sides(range, limits));
  }
  const std::uint64_t size = volume_of(range.local_size).value_or(UINT64_MAX);
  TRY(require(Rule::group_within_limit, size <= device_group_limit(kernel)));
  TRY(require(Rule::group_within_kernel_limit, size <= kernel_group_limit(kernel)));
  if (kernel.binary->info().needs_uniform_groups || !limits.allows_uneven_groups) {
    for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
      TRY(require(Rule::group_divides_range, range.global_size[axis] % range.local_size[axis] == 0));
    }
  }
  return behaviours().group_sides_checked_last ? check_sides(range, limits) : Status();
}

Status settle_local_size(Range& range, const std::size_t* given, const KernelOnDevice& kernel, const Device& device) {
  if (given != nullptr) {
    std::copy_n(given, range.dimensions, range.local_size.begin());
    return check_local_size(range, kernel);
  }
  if (!kernel.requires_group_size()) {
    range.local_size = pick_local_size(range.global_size, kernel, device);
    return {};
  }
  TRY(refuse(kernel.binary->limits().version >= 300 ? Rule::required_group_size_still_given
                                                    : Rule::required_group_size_given));
  std::copy_n(kernel.info->required_group_size.begin(), range.dimensions, range.local_size.begin());
  TRY(require(Rule::group_as_required, range.local_size == kernel.info->required_group_size));
  return check_local_size(range, kernel);
}

const std::size_t* local_size_in(const GivenRange& given) {
  const bool stands_for_null = behaviours().zero_local_size_means_null && given.local_size != nullptr &&
                               std::count(given.local_size, given.local_size + given.dimensions, 0) == given.dimensions;
  return stands_for_null ? nullptr : given.local_size;
}

}  // namespace

Result<std::optional<Range>> read_range(const GivenRange& given, const KernelOnDevice& kernel, const Device& device) {
  const LaunchLimits& limits = kernel.binary->limits();
  TRY(require(Rule::range_offset_supported, given.offset == nullptr || limits.version >= 110));
  const std::size_t* local_size = local_size_in(given);
  Range range{.dimensions = given.dimensions, .global_size = {0, 1, 1}};
  if (given.global_size != nullptr) {
    std::copy_n(given.global_size, given.dimensions, range.global_size.begin());
  }
  if (std::ranges::count(range.global_size, 0) != 0) {
    TRY(require(Rule::range_not_empty, limits.version >= 210));
    if (behaviours().empty_range_checks_group && local_size != nullptr && given.global_size != nullptr) {
      TRY(settle_local_size(range, local_size, kernel, device));
    }
    return std::optional<Range>();
  }

  if (given.offset != nullptr) {
    std::copy_n(given.offset, given.dimensions, range.offset.begin());
  }
  TRY(check_global_size(range, limits));
  TRY(settle_local_size(range, local_size, kernel, device));
  if (behaviours().offsets_are_signed_32_bits) {
    for (std::uint64_t& offset : range.offset) {
      offset = static_cast<std::int32_t>(offset);
    }
  }
  return range;
}

}  // namespace clmimic::sim
