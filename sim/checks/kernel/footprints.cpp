// Which bytes a launch touches, for the checks of the order of commands.

#include "sim/checks/kernel/footprints.hpp"

#include <atomic>

#include "icd/between_tests.hpp"
#include "icd/images.hpp"
#include "sim/checks/kernel/check_steps.hpp"
#include "sim/checks/kernel/places.hpp"
#include "sim/images/sampler.hpp"
#include "sim/program/image_access.hpp"

namespace clmimic::sim {
namespace {

// A prime, so that the sample falls in with no pattern of the kernel's.
constexpr std::uint64_t sampling_interval = 61;

std::atomic<std::uint64_t> traced_work = 0;
const AtEndOfTest forget_traced_work([] { traced_work = 0; });

// Joins neighbouring bytes before it adds them.
class RunWriter {
 public:
  explicit RunWriter(ByteSet& set) : set_(set) {}

  void add(std::uint64_t start, std::uint64_t size) {
    if (start < start_ || start > end_) {
      flush();
      start_ = end_ = start;
    }
    end_ = std::max(end_, start + size);
  }

  void flush() { set_.add(start_, end_ - start_); }

 private:
  ByteSet& set_;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
};

void add_places(const Places& places, std::uint32_t bytes, RunWriter& runs) {
  for (const Place& place : places) {
    if (place.object->space == AddressSpace::local) {
      continue;
    }
    const Word start = to_word(place.object->data) + place.offset;
    if (place.pattern == Pattern::same) {
      runs.add(start, bytes);
    } else if (place.pattern == Pattern::consecutive && place.mask == all_lanes) {
      runs.add(start, bytes * chunk_lanes);
    } else {
      for_each_lane(place.mask, [&](unsigned lane) { runs.add(start + place.offset_of(lane, bytes), bytes); });
    }
  }
}

// The texel that a coordinate is in. A filter or an addressing mode may reach others too, which are left out.
class TexelFinder {
 public:
  TexelFinder(const ImageView& image, bool has_floats, bool is_normalized)
      : image_(image), has_floats_(has_floats), is_normalized_(is_normalized) {}

  [[nodiscard]] std::optional<std::uint64_t> offset_of(const std::array<std::uint32_t, 3>& at, Word pixel) const {
    const bool is_row_array = image_.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const bool is_layered = is_row_array || image_.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const auto x = index_of(at[0], image_.width, is_normalized_);
    const auto y = index_of(is_row_array ? 0 : at[1], image_.height, is_normalized_);
    const auto z = index_of(at[is_row_array ? 1 : 2], image_.depth * image_.array_size, is_normalized_ && !is_layered);
    if (!x || !y || !z) {
      return std::nullopt;
    }
    return *x * pixel + *y * image_.row_pitch + *z * image_.slice_pitch;
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> index_of(std::uint32_t bits, std::uint64_t size, bool is_scaled) const {
    const auto length = static_cast<double>(size);
    const double index = has_floats_ ? std::bit_cast<float>(bits) * (is_scaled ? length : 1.0)
                                     : static_cast<double>(static_cast<std::int32_t>(bits));
    return index >= 0 && index < length ? std::optional(static_cast<std::uint64_t>(index)) : std::nullopt;
  }

  const ImageView& image_;
  bool has_floats_;
  bool is_normalized_;
};

}  // namespace

bool can_afford_whole_footprint(const Range& range) {
  constexpr std::uint64_t small_launch = 1U << 14U;
  constexpr std::uint64_t large_launch = 1U << 20U;
  constexpr std::uint64_t affordable_work = 1U << 24U;
  const std::uint64_t items = range.global_size[0] * range.global_size[1] * range.global_size[2];
  return items <= (traced_work.load(std::memory_order_relaxed) < affordable_work ? large_launch : small_launch);
}

void pay_for_whole_footprint(std::uint64_t work) { traced_work.fetch_add(work, std::memory_order_relaxed); }

TracingBudget::TracingBudget(std::uint64_t batch, std::uint64_t batches, bool is_whole)
    : is_traced_(is_whole || batch % sampling_interval == 0 || batch + 1 == batches) {}

bool TracingBudget::spend(std::uint32_t lanes, bool writes, bool is_in_loop) {
  constexpr std::uint64_t most_lanes = 1U << 14U;
  if (!may_trace(is_in_loop)) {
    return false;
  }
  left_for_loops_ -= is_in_loop ? static_cast<std::int64_t>(lanes + effort::lanes_per_step) : 0;
  const std::size_t kind = writes ? 1 : 0;
  lanes_[kind] += lanes;
  return lanes_[kind] <= most_lanes || ++accesses_[kind] % sampling_interval == 0;
}

const Step* footprint_step(const Step* step, Fragment& fragment) {
  const Access& access = fragment.job().plan.accesses[step->detail];
  if (!fragment.batch().tracing.spend(fragment.active_lane_count(), access.writes, access.is_in_loop)) {
    return step + 1;
  }
  TouchedBytes& touched = fragment.batch().observations->touched();
  RunWriter runs(!access.writes ? touched.read : access.reads ? touched.updated : touched.written);
  for (const AccessPart part : access.used_parts) {
    add_places(Places(access, part, fragment), part.bytes, runs);
  }
  runs.flush();
  return step + 1;
}

const Step* image_footprint_step(const Step* step, Fragment& fragment) {
  const Service& service = fragment.job().plan.services[step->detail];
  if (!fragment.batch().tracing.spend(fragment.active_lane_count(), service.opcode == Opcode::image_write, false)) {
    return step + 1;
  }
  const std::vector<Argument>& arguments = fragment.job().launch.arguments;
  const bool is_sampled = service.opcode == Opcode::image_sample;
  const bool has_floats = is_sampled && static_cast<CoordinateKind>(service.detail) == CoordinateKind::floating;
  TouchedBytes& touched = fragment.batch().observations->touched();
  RunWriter runs(service.opcode == Opcode::image_write ? touched.written : touched.read);
  for (const ActiveChunk& chunk : fragment.active()) {
    const auto operand = [&](std::size_t index, unsigned lane) {
      return fragment.column(service.operands[index]).in<std::uint32_t>(chunk)[lane];
    };
    const auto leader = static_cast<unsigned>(std::countr_zero(chunk.mask));
    const std::uint32_t argument = operand(0, leader);
    const ImageView* image = argument < arguments.size() ? std::get_if<ImageView>(&arguments[argument]) : nullptr;
    if (image == nullptr || static_cast<TexelKind>(service.variant) == TexelKind::bytes) {
      continue;
    }
    const TexelFinder finder(*image, has_floats,
                             is_sampled && (operand(4, leader) & SamplerFields::normalized_bit) != 0);
    const Word pixel = pixel_size(image->format);
    for_each_lane(chunk.mask, [&](unsigned lane) {
      if (const auto offset = finder.offset_of({operand(1, lane), operand(2, lane), operand(3, lane)}, pixel)) {
        runs.add(to_word(image->data) + *offset, pixel);
      }
    });
  }
  runs.flush();
  return step + 1;
}

}  // namespace clmimic::sim
