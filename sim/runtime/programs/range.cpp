#include "sim/runtime/programs/range.hpp"

#include "sim/engine/lanes.hpp"

namespace clmimic::sim {
namespace {

// The engine is quickest with groups of about this size.
constexpr std::uint64_t preferred_group_size = 256;

// Nothing if it overflows.
std::optional<std::uint64_t> volume_of(const Size3& sides) {
  std::uint64_t volume = 1;
  for (const std::uint64_t side : sides) {
    if (__builtin_mul_overflow(volume, side, &volume)) {
      return std::nullopt;
    }
  }
  return volume;
}

std::uint64_t greatest_divisor(std::uint64_t number, std::uint64_t limit) {
  std::uint64_t divisor = std::max<std::uint64_t>(std::min(number, limit), 1);
  while (number % divisor != 0) {
    --divisor;
  }
  return divisor;
}

// Always a size that divides the range. Rows of whole chunks make neighbouring lanes touch neighbouring memory.
Size3 choose_local_size(const Size3& global, const LaunchLimits& limits) {
  Size3 local;
  std::uint64_t room = std::min(preferred_group_size, limits.group_size);
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    const std::uint64_t limit = std::min(room, limits.group_sides[axis]);
    const std::uint64_t unit = axis == 0 && global[0] % chunk_lanes == 0 && limit >= chunk_lanes ? chunk_lanes : 1;
    local[axis] = unit * greatest_divisor(global[axis] / unit, limit / unit);
    room /= local[axis];
  }
  return local;
}

Status check_global_size(const Range& range, const LaunchLimits& limits) {
  TRY(require(Rule::range_countable, volume_of(range.global_size).has_value()));
  for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
    TRY(require(Rule::range_countable, range.global_size[axis] <= limits.greatest_size));
    TRY(require(Rule::range_end_countable, range.offset[axis] <= limits.greatest_size - range.global_size[axis]));
  }
  return {};
}

Status check_local_size(Range& range, const KernelOnDevice& kernel) {
  const LaunchLimits& limits = kernel.binary->limits();
  TRY(require(Rule::group_as_required,
              !kernel.requires_group_size() || range.local_size == kernel.info->required_group_size));
  for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
    TRY(require(Rule::group_not_empty, range.local_size[axis] != 0));
    TRY(require(Rule::group_sides_within_limits, range.local_size[axis] <= limits.group_sides[axis]));
    range.local_size[axis] = std::max<std::uint64_t>(range.local_size[axis], 1);
  }
  TRY(require(Rule::group_within_limit, volume_of(range.local_size).value_or(UINT64_MAX) <= limits.group_size));
  if (kernel.binary->info().needs_uniform_groups || !limits.allows_uneven_groups) {
    for (std::size_t axis = 0; axis < range.dimensions; ++axis) {
      TRY(require(Rule::group_divides_range, range.global_size[axis] % range.local_size[axis] == 0));
    }
  }
  return {};
}

}  // namespace

Result<std::optional<Range>> read_range(const GivenRange& given, const KernelOnDevice& kernel) {
  const LaunchLimits& limits = kernel.binary->limits();
  TRY(require(Rule::work_dimensions_valid, given.dimensions >= 1 && given.dimensions <= limits.dimensions));
  TRY(require(Rule::range_offset_supported, given.offset == nullptr || limits.version >= 110));
  if (given.global_size == nullptr || std::count(given.global_size, given.global_size + given.dimensions, 0) != 0) {
    TRY(require(Rule::range_not_empty, limits.version >= 210));
    return std::optional<Range>();
  }

  Range range{.dimensions = given.dimensions};
  std::copy_n(given.global_size, given.dimensions, range.global_size.begin());
  if (given.offset != nullptr) {
    std::copy_n(given.offset, given.dimensions, range.offset.begin());
  }
  TRY(check_global_size(range, limits));

  if (given.local_size == nullptr && !kernel.requires_group_size()) {
    range.local_size = choose_local_size(range.global_size, limits);
    return range;
  }
  if (given.local_size != nullptr) {
    std::copy_n(given.local_size, given.dimensions, range.local_size.begin());
  } else {
    TRY(require(Rule::required_group_size_given, limits.version >= 300));
    std::copy_n(kernel.info->required_group_size.begin(), given.dimensions, range.local_size.begin());
  }
  TRY(check_local_size(range, kernel));
  return range;
}

}  // namespace clmimic::sim
