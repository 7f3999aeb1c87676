// An image's shadow is an image too, so the engine's addressing finds its pixels.

#include "sim/checks/kernel/launch_shadows.hpp"
#include "sim/checks/kernel/shadow_bits.hpp"
#include "sim/checks/kernel/shadow_steps.hpp"
#include "sim/engine/fragment.hpp"
#include "sim/images/images.hpp"
#include "sim/images/sampler.hpp"
#include "sim/images/texel_format.hpp"

namespace clmimic::sim {
namespace {

using Lanes = std::array<std::uint32_t, chunk_lanes>;

constexpr auto spoilt_word = static_cast<std::uint32_t>(spoilt_bits);

// Of the pixels that a filter blends, only the nearest counts. A lane in the border is told apart as one that strayed.
std::uint32_t sampler_for_shadow(std::uint32_t sampler) {
  const bool has_border = (sampler & SamplerFields::addressing_bits) == static_cast<std::uint32_t>(Addressing::clamp);
  const std::uint32_t kept = SamplerFields::normalized_bit | (has_border ? 0 : SamplerFields::addressing_bits);
  return (sampler & kept) | SamplerFields::nearest_bit;
}

class ImageShadowAccess {
 public:
  ImageShadowAccess(const Service& service, const Fragment& fragment, const ActiveChunk& chunk)
      : service_(service),
        fragment_(fragment),
        chunk_(chunk),
        argument_(operand(0)[std::countr_zero(chunk.mask)]),
        shadow_(fragment.job().memory.shadows()->of_image(argument_)),
        at_{operand(1), operand(2), operand(3)} {}

  void read() {
    for (std::size_t component = 0; component < 4; ++component) {
      std::fill_n(result(component), chunk_lanes, 0);
    }
    if (shadow_.view.data == nullptr || moves_bytes() || is_all_set()) {
      return;
    }
    const ChunkTexels pixels{words_[0].data(), words_[1].data(), words_[2].data(), words_[3].data()};
    const ChunkMask outside =
        service_.opcode == Opcode::image_read
            ? read_image(shadow_.view, TexelKind::unsigned_integer, at_, pixels, chunk_.mask)
            : sample_image(shadow_.view, sampler_for_shadow(operand(4)[std::countr_zero(chunk_.mask)]),
                           TexelKind::unsigned_integer, static_cast<CoordinateKind>(service_.detail), at_, pixels,
                           chunk_.mask);
    const TexelFormat& texel = format();
    for (std::size_t component = 0; component < 4; ++component) {
      if (texel.sources[component] >= texel.channel_count) {
        continue;
      }
      const Channel& channel = texel.channels[texel.sources[component]];
      std::uint32_t* shadows = result(component);
      for_each_lane(chunk_.mask & ~outside, [&](unsigned lane) {
        const std::uint32_t bits = (words_[channel.word][lane] ^ shadow_.key) >> channel.shift & channel.all_ones();
        shadows[lane] = bits != 0 ? spoilt_word : 0;
      });
    }
  }

  void write() {
    if (shadow_.view.data == nullptr) {
      return;
    }
    std::ranges::for_each(words_, [&](Lanes& lanes) { lanes.fill(shadow_.key); });
    if (moves_bytes()) {
      words_[0].fill(shadow_.key != 0 ? UINT32_MAX : 0);
      write_image_bytes(shadow_.view, at_, words_[0].data(), chunk_.mask);
      return;
    }
    const unsigned spoilt = spoil_channels();
    if (spoilt != 0) {
      shadow_.view.shadow->expect_unset_from(to_word(image().data));
    } else if (is_all_set()) {
      return;
    }
    const ChunkMask outside =
        write_image(shadow_.view, TexelKind::unsigned_integer, at_,
                    {words_[0].data(), words_[1].data(), words_[2].data(), words_[3].data()}, chunk_.mask);
    UnsetSighting sighting{.is_in_image = true};
    for_each_lane(spoilt & ~outside, [&](unsigned lane) { sighting.add(fragment_.work_item(chunk_, lane)); });
    if (sighting.count != 0) {
      fragment_.batch().observations->unset.add(service_.site, argument_, sighting);
    }
  }

 private:
  [[nodiscard]] const std::uint32_t* operand(std::size_t index) const {
    return fragment_.column(service_.operands[index]).in<std::uint32_t>(chunk_);
  }
  [[nodiscard]] std::uint32_t* result(std::size_t index) const {
    return fragment_.column(service_.results[index]).in<std::uint32_t>(chunk_);
  }
  [[nodiscard]] const ImageView& image() const {
    return std::get<ImageView>(fragment_.job().launch.arguments[argument_]);
  }
  [[nodiscard]] const TexelFormat& format() const { return *find_texel_format(image().format); }
  [[nodiscard]] bool moves_bytes() const { return static_cast<TexelKind>(service_.variant) == TexelKind::bytes; }
  [[nodiscard]] bool is_all_set() const { return shadow_.view.shadow->is_all_set(); }

  // Returns the lanes that have any.
  unsigned spoil_channels() {
    const TexelFormat& texel = format();
    unsigned spoilt = 0;
    for (const Channel& channel : std::span(texel.channels).first(texel.channel_count)) {
      const std::uint32_t* shadows = operand(4 + channel.component);
      for_each_lane(chunk_.mask, [&](unsigned lane) {
        if (shadows[lane] != 0) {
          words_[channel.word][lane] ^= channel.all_ones() << channel.shift & spoilt_word;
          spoilt |= 1U << lane;
        }
      });
    }
    return spoilt;
  }

  const Service& service_;
  const Fragment& fragment_;
  const ActiveChunk& chunk_;
  std::uint32_t argument_;
  const LaunchShadows::ShadowImage& shadow_;
  ChunkCoordinates at_;
  std::array<Lanes, 4> words_{};
};

}  // namespace

const Step* shadow_image_step(const Step* step, Fragment& fragment) {
  const Service& service = fragment.job().plan.services[step->detail];
  for (const ActiveChunk& chunk : fragment.active()) {
    ImageShadowAccess access(service, fragment, chunk);
    service.opcode == Opcode::image_write ? access.write() : access.read();
  }
  return step + 1;
}

}  // namespace clmimic::sim
