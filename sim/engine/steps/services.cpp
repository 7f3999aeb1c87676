// The steps that call on other parts: mathematics, addresses, waves, images and printf.

#include <algorithm>

#include "icd/report.hpp"
#include "sim/checks/kernel/check_steps.hpp"
#include "sim/engine/fragment.hpp"
#include "sim/engine/math.hpp"
#include "sim/engine/printf.hpp"
#include "sim/engine/steps/steps.hpp"
#include "sim/images/images.hpp"

namespace clmimic::sim {
namespace {

const Service& service_of(const Step* step, const Fragment& fragment) {
  return fragment.job().plan.services[step->detail];
}

// A uniform result is one chunk, and must be whole.
std::span<const ActiveChunk> chunks_for(Slot result, const Fragment& fragment) {
  static constexpr ActiveChunk only{0, all_lanes, 0};
  return result.is_uniform() ? std::span(&only, 1) : fragment.active();
}

template <typename Float>
const Step* math(const Step* step, Fragment& fragment) {
  const ChunkFunction function = math_function(step->detail, sizeof(Float) == sizeof(double));
  for (const ActiveChunk& chunk : chunks_for(step->result, fragment)) {
    std::array<const Float*, 2> operands{fragment.column(step->operands[0]).in<Float>(chunk),
                                         fragment.column(step->operands[1]).in<Float>(chunk)};
    // What an idle lane happens to hold could send the whole chunk down a slow path.
    alignas(64) std::array<std::array<Float, chunk_lanes>, 2> tame;
    for (std::size_t index = 0; chunk.mask != all_lanes && index < operands.size(); ++index) {
      for (unsigned lane = 0; lane < chunk_lanes; ++lane) {
        tame[index][lane] = (chunk.mask >> lane & 1U) != 0 ? operands[index][lane] : Float{1};
      }
      operands[index] = tame[index].data();
    }
    function(operands[0], operands[1], fragment.column(step->result).in<Float>(chunk));
  }
  return step + 1;
}

// Lanes often ask the same as their neighbours.
template <typename Operand, typename Result, typename Function>
const Step* map_lanes(const Step* step, const Fragment& fragment, Function function) {
  for (const ActiveChunk& chunk : chunks_for(step->result, fragment)) {
    const Operand* operands = fragment.column(step->operands[0]).in<Operand>(chunk);
    Result* results = fragment.column(step->result).in<Result>(chunk);
    Operand asked = operands[std::countr_zero(chunk.mask)];
    auto answer = static_cast<Result>(function(asked));
    for_each_lane(chunk.mask, [&](unsigned lane) {
      if (operands[lane] != asked) {
        asked = operands[lane];
        answer = static_cast<Result>(function(asked));
      }
      results[lane] = answer;
    });
  }
  return step + 1;
}

const Step* address_of(const Step* step, Fragment& fragment) {
  return map_lanes<std::uint32_t, std::uint64_t>(step, fragment,
                                                 [&](std::uint32_t id) { return fragment.job().memory[id].address; });
}

const Step* address_space(const Step* step, Fragment& fragment) {
  return map_lanes<std::uint32_t, std::uint32_t>(step, fragment,
                                                 [&](std::uint32_t id) { return fragment.job().memory[id].space; });
}

const Step* find_allocation(const Step* step, Fragment& fragment) {
  const MemoryMap& memory = fragment.job().memory;
  std::uint32_t last = null_allocation;
  return map_lanes<std::uint64_t, std::uint32_t>(step, fragment, [&](std::uint64_t address) {
    const bool is_in_last = memory[last].allows(static_cast<std::int64_t>(address - memory[last].address), 1, false);
    return last = is_in_last ? last : memory.find(address);
  });
}

void require_whole_waves(const Fragment& fragment) {
  const BatchState& batch = fragment.batch();
  if (batch.parts[fragment.slice()] <= 1) {
    return;
  }
  // The barrier may yet prove divergent, and that finding is of more use than a refusal.
  if (!batch.was_parted_at_barrier || !batch.watches_barriers) {
    refuse_parted_wave();
  }
  batch.observations->has_parted_wave = true;
}

const Step* ballot(const Step* step, Fragment& fragment) {
  require_whole_waves(fragment);
  const std::uint32_t width = fragment.job().code.wave_width;
  std::array<std::uint64_t, max_lanes / 64> votes{};
  for (const ActiveChunk& chunk : fragment.active()) {
    const std::uint32_t* predicates = fragment.column(step->operands[0]).in<std::uint32_t>(chunk);
    for_each_lane(chunk.mask, [&](unsigned lane) {
      const std::size_t place = chunk.index * chunk_lanes + lane;
      votes[place / 64] |= std::uint64_t{predicates[lane] != 0 ? 1U : 0U} << place % 64;
    });
  }
  for (const ActiveChunk& chunk : fragment.active()) {
    std::uint64_t* results = fragment.column(step->result).in<std::uint64_t>(chunk);
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      const std::size_t wave_start = (chunk.index * chunk_lanes + lane) & ~std::size_t{width - 1};
      results[lane] = votes[wave_start / 64] >> wave_start % 64 & UINT64_MAX >> (64 - width);
    }
  }
  return step + 1;
}

const Step* shuffle(const Step* step, Fragment& fragment) {
  require_whole_waves(fragment);
  const std::uint32_t width = fragment.job().code.wave_width;
  const LaneSet present = fragment.active_lanes();
  std::array<std::uint32_t, max_lanes> values;
  for (const ActiveChunk& chunk : fragment.active()) {
    std::copy_n(fragment.column(step->operands[0]).in<std::uint32_t>(chunk), chunk_lanes,
                &values[chunk.index * chunk_lanes]);
  }
  for (const ActiveChunk& chunk : fragment.active()) {
    const std::uint32_t* sources = fragment.column(step->operands[1]).in<std::uint32_t>(chunk);
    std::uint32_t* results = fragment.column(step->result).in<std::uint32_t>(chunk);
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      const std::size_t own = chunk.index * chunk_lanes + lane;
      const std::size_t source = sources[lane] < width ? (own & ~std::size_t{width - 1}) + sources[lane] : own;
      results[lane] = values[(present[source / chunk_lanes] >> source % chunk_lanes & 1U) != 0 ? source : own];
    }
  }
  return step + 1;
}

const ImageView& image_in(std::uint32_t argument, const Fragment& fragment) {
  const std::vector<Argument>& arguments = fragment.job().launch.arguments;
  const ImageView* image = argument < arguments.size() ? std::get_if<ImageView>(&arguments[argument]) : nullptr;
  if (image == nullptr) {
    throw Failure("the kernel uses an image that is not one of its arguments");
  }
  return *image;
}

const Step* query_images(const Step* step, Fragment& fragment) {
  const auto query = static_cast<ImageQuery>(service_of(step, fragment).variant);
  return map_lanes<std::uint32_t, std::uint32_t>(
      step, fragment, [&](std::uint32_t argument) { return query_image(image_in(argument, fragment), query); });
}

// The language lets no work-item choose an image or a sampler of its own.
const Step* access_image(const Step* step, Fragment& fragment) {
  const Service& service = service_of(step, fragment);
  const auto kind = static_cast<TexelKind>(service.variant);
  for (const ActiveChunk& chunk : fragment.active()) {
    const auto in = [&](std::size_t index) {
      return fragment.column(service.operands[index]).in<std::uint32_t>(chunk);
    };
    const auto out = [&](std::size_t index) {
      return fragment.column(service.results[index]).in<std::uint32_t>(chunk);
    };
    const int leader = std::countr_zero(chunk.mask);
    const ImageView& image = image_in(in(0)[leader], fragment);
    const ChunkCoordinates at{in(1), in(2), in(3)};
    ChunkMask outside = 0;
    if (kind == TexelKind::bytes && service.opcode == Opcode::image_write) {
      write_image_bytes(image, at, in(4), chunk.mask);
    } else if (kind == TexelKind::bytes) {
      read_image_bytes(image, at, out(0), chunk.mask);
    } else if (service.opcode == Opcode::image_write) {
      outside = write_image(image, kind, at, {in(4), in(5), in(6), in(7)}, chunk.mask);
      if (outside != 0 && image.unit.faults_at_outside_writes) {
        // A kernel never learns an image's address.
        fragment.batch().observations->add_device_fault(0);
      }
    } else if (const ChunkTexels texels{out(0), out(1), out(2), out(3)}; service.opcode == Opcode::image_read) {
      outside = read_image(image, kind, at, texels, chunk.mask);
    } else {
      outside =
          sample_image(image, in(4)[leader], kind, static_cast<CoordinateKind>(service.detail), at, texels, chunk.mask);
    }
    for_each_lane(outside, [&](unsigned lane) {
      fragment.batch().observations->add_fault({.kind = Fault::Kind::image_bounds,
                                                .item = fragment.work_item(chunk, lane),
                                                .site = service.site,
                                                .writes = service.opcode == Opcode::image_write,

                                                .object = in(0)[leader]});
    });
  }
  return step + 1;
}

const Step* print(const Step* step, Fragment& fragment) {
  const Service& service = service_of(step, fragment);
  const MemoryMap& memory = fragment.job().memory;
  const StringFinder find_string = [&](std::uint64_t address) { return memory.text_at(address); };
  std::vector<std::uint64_t> words(service.operands.size());
  std::vector<PrintfArgument> arguments;
  std::span<const std::uint64_t> rest = std::span(words).subspan(1);
  for (const PrintfField& field : fragment.job().code.printf_layouts[service.detail]) {
    arguments.push_back({field.kind, field.element_bytes, rest.first(field.elements)});
    rest = rest.subspan(field.elements);
  }
  for (const ActiveChunk& chunk : fragment.active()) {
    for_each_lane(chunk.mask, [&](unsigned lane) {
      std::ranges::transform(service.operands, words.begin(),
                             [&](Slot slot) { return fragment.column(slot).in<std::uint64_t>(chunk)[lane]; });
      const std::optional<std::string_view> format = memory.text_at(words.front());
      std::string text;
      const int result =
          format ? format_printf(*format, arguments, find_string, fragment.job().launch.printf_style, text) : -1;
      fragment.batch().observations->add_text(fragment.work_item(chunk, lane), std::move(text));
      fragment.column(step->result).in<std::int32_t>(chunk)[lane] = result;
    });
  }
  return step + 1;
}

}  // namespace

StepFunction math_step(Width width) { return width == Width::wide ? math<double> : math<float>; }

StepFunction service_step(Opcode opcode) {
  switch (opcode) {
    case Opcode::address_of:
      return address_of;
    case Opcode::find_allocation:
      return find_allocation;
    case Opcode::address_space:
      return address_space;
    case Opcode::image_query:
      return query_images;
    case Opcode::ballot:
      return ballot;
    case Opcode::shuffle:
      return shuffle;
    case Opcode::printf:
      return print;
    case Opcode::barrier:
      return barrier_step;
    case Opcode::wave_barrier:
      return wave_barrier_step;
    case Opcode::fence:
      return fence_step;
    case Opcode::check_divisor:
      return divisor_step;
    default:
      return access_image;
  }
}

}  // namespace clmimic::sim
