// A text with the many spellings of a character reduced to one, and with every byte still in its place.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace clmimic::sealing {

// What one compiler takes for a line splice, another may not. So a splice both joins and parts what is around it.
class PlainView {
 public:
  explicit PlainView(std::string text);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return text_.size(); }
  [[nodiscard]] bool is_space(std::size_t at) const {
    return text_[at] == ' ' || text_[at] == '\\' || may_end_line(at);
  }
  [[nodiscard]] bool may_end_line(std::size_t at) const { return text_[at] == '\n' || text_[at] == splice; }
  [[nodiscard]] bool may_start_word(std::size_t at) const;
  // Clang takes a space's universal character name, such as \u00a0, for a space.
  [[nodiscard]] bool may_name_space(std::size_t at) const;

  // These return where the match ends.
  [[nodiscard]] std::optional<std::size_t> match(std::size_t at, std::string_view characters) const;
  [[nodiscard]] std::optional<std::size_t> match_hash(std::size_t at) const;
  [[nodiscard]] std::optional<std::size_t> word_among(std::size_t at, std::span<const std::string_view> words) const;

  // Each run of letters, digits and underscores.
  void for_each_word(const std::function<void(std::string_view)>& visit) const;
  // Whether ## or a splice could make one word of two.
  [[nodiscard]] bool may_join_words() const;

 private:
  static constexpr char splice = '\1';

  std::string text_;
};

}  // namespace clmimic::sealing
