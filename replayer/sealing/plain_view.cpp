#include "replayer/sealing/plain_view.hpp"

#include <algorithm>
#include <array>

namespace clmimic::sealing {
namespace {

constexpr std::size_t not_found = std::string_view::npos;

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

// Takes what follows a backslash.
std::size_t splice_length(std::string_view rest) {
  const std::size_t blanks = rest.find_first_not_of(std::string_view(" \t\f\v\0", 5));
  if (blanks == not_found || (rest[blanks] != '\n' && rest[blanks] != '\r')) {
    return 0;
  }
  const std::string_view ending = rest.substr(blanks, 2);
  return blanks + (ending == "\r\n" || ending == "\n\r" ? 2 : 1);
}

}  // namespace

PlainView::PlainView(std::string text) : text_(std::move(text)) {
  for (std::size_t at = 0; at < text_.size();) {
    const std::string_view rest = std::string_view(text_).substr(at);
    const auto byte = static_cast<unsigned char>(rest.front());
    std::size_t length = 1;
    if (byte == '\\' || rest.starts_with("?\?/")) {
      const std::size_t backslash = byte == '\\' ? 1 : 3;
      const std::size_t spliced = splice_length(rest.substr(backslash));
      length = backslash + spliced;
      text_.replace(at, length, length, splice);
      text_[at] = spliced != 0 ? splice : '\\';
    } else if (rest.starts_with("?\?=")) {
      length = 3;
      text_.replace(at, length, {'#', splice, splice});
    } else if (byte == '\r' || byte == '\n') {
      text_[at] = '\n';
    } else if (byte < ' ' || byte > '~') {
      text_[at] = ' ';
    }
    at += length;
  }
}

bool PlainView::may_start_word(std::size_t at) const { return at == 0 || !is_word_character(text_[at - 1]); }

std::optional<std::size_t> PlainView::match(std::size_t at, std::string_view characters) const {
  if (text_[at] != characters.front()) {
    return std::nullopt;
  }
  for (const char character : characters) {
    at = text_.find_first_not_of(splice, at);
    if (at == not_found || text_[at] != character) {
      return std::nullopt;
    }
    ++at;
  }
  return at;
}

bool PlainView::may_name_space(std::size_t at) const {
  constexpr auto openings = std::to_array<std::string_view>({"\\u0", "\\u1", "\\u2", "\\u3", "\\u{", "\\U0", "\\N{"});
  return text_[at] == '\\' &&
         std::ranges::any_of(openings, [&](auto opening) { return match(at, opening).has_value(); });
}

std::optional<std::size_t> PlainView::match_hash(std::size_t at) const {
  return match(at, text_[at] == '%' ? "%:" : "#");
}

std::optional<std::size_t> PlainView::word_among(std::size_t at, std::span<const std::string_view> words) const {
  for (const std::string_view word : words) {
    if (const auto end = match(at, word); end && (*end == text_.size() || !is_word_character(text_[*end]))) {
      return end;
    }
  }
  return std::nullopt;
}

void PlainView::for_each_word(const std::function<void(std::string_view)>& visit) const {
  for (auto at = text_.begin(); at != text_.end();) {
    const auto start = std::find_if(at, text_.end(), is_word_character);
    at = std::find_if_not(start, text_.end(), is_word_character);
    if (at != start) {
      visit({start, at});
    }
  }
}

bool PlainView::may_join_words() const {
  for (std::size_t at = 0; at < text_.size(); ++at) {
    const auto hash_end = match_hash(at);
    if (!hash_end && !is_word_character(text_[at])) {
      continue;
    }
    const std::size_t next = text_.find_first_not_of(splice, hash_end.value_or(at + 1));
    if (next != not_found &&
        (hash_end ? match_hash(next).has_value() : next > at + 1 && is_word_character(text_[next]))) {
      return true;
    }
  }
  return false;
}

}  // namespace clmimic::sealing
