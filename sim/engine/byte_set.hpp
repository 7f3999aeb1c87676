// A set of addresses. It takes a bit for each byte near those that it has, and next to nothing for long runs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

namespace clmimic::sim {

class ByteSet {
 public:
  ByteSet() = default;
  ByteSet(ByteSet&& other) noexcept { *this = std::move(other); }
  ByteSet& operator=(ByteSet&& other) noexcept;

  void add(std::uint64_t start, std::uint64_t size);
  void absorb(ByteSet&& other);

  [[nodiscard]] bool is_empty() const { return pages_.empty() && run_.start == run_.end; }
  // These give the lowest such address.
  [[nodiscard]] std::optional<std::uint64_t> first_in(std::uint64_t start, std::uint64_t end) const;
  [[nodiscard]] std::optional<std::uint64_t> first_in(const ByteSet& other) const;

 private:
  static constexpr std::uint64_t page_bytes = 1U << 15U;
  static constexpr std::size_t page_words = page_bytes / 64;
  using Bits = std::array<std::uint64_t, page_words>;

  struct Page {
    [[nodiscard]] std::uint64_t word(std::size_t index) const { return bits ? (*bits)[index] : UINT64_MAX; }
    void drop_bits_if_full();

    // Null if it has every byte.
    std::unique_ptr<Bits> bits;
  };

  struct Run {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  Page& page_numbered(std::uint64_t number);
  void add_to_pages(std::uint64_t start, std::uint64_t size);
  [[nodiscard]] std::optional<std::uint64_t> first_in_pages(std::uint64_t start, std::uint64_t end) const;
  [[nodiscard]] std::optional<std::uint64_t> first_in_pages(const ByteSet& other) const;

  // It has these too: the first that were added, and all that joined them. Many sets then need no page.
  Run run_;
  std::map<std::uint64_t, Page> pages_;
  // Recent lookups, by the low bits of the number.
  std::array<std::pair<const std::uint64_t, Page>*, 16> recent_{};
};

}  // namespace clmimic::sim
