#include "replayer/source/type_words.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clmimic {

bool is_qualifier(std::string_view word) {
  static constexpr auto qualifiers =
      std::to_array<std::string_view>({"const", "volatile", "restrict", "restrict__", "global", "local", "constant",
                                       "private", "generic", "read_only", "write_only", "read_write"});
  return std::ranges::any_of(qualifiers, [&](std::string_view qualifier) { return spells(word, qualifier); });
}

bool is_integer_keyword(std::string_view word) {
  return word == "unsigned" || word == "signed" || word == "char" || word == "short" || word == "int" || word == "long";
}

std::optional<ArithmeticType> arithmetic_type(std::string_view word) {
  using NamedSize = std::pair<std::string_view, std::size_t>;
  static constexpr auto scalars = std::to_array<NamedSize>({{"char", 1},
                                                            {"uchar", 1},
                                                            {"short", 2},
                                                            {"ushort", 2},
                                                            {"half", 2},
                                                            {"int", 4},
                                                            {"uint", 4},
                                                            {"float", 4},
                                                            {"long", 8},
                                                            {"ulong", 8},
                                                            {"double", 8}});
  static constexpr auto widths =
      std::to_array<NamedSize>({{"", 1}, {"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}});

  if (word == "size_t" || word == "ptrdiff_t" || word == "intptr_t" || word == "uintptr_t") {
    return ArithmeticType{.fits_address = true};
  }
  if (word == "bool") {
    return ArithmeticType{};
  }
  const std::string_view stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  const auto* scalar = std::ranges::find(scalars, stem, &NamedSize::first);
  const auto* width = std::ranges::find(widths, word.substr(stem.size()), &NamedSize::first);
  if (scalar == scalars.end() || width == widths.end()) {
    return std::nullopt;
  }
  return ArithmeticType{scalar->second, width->second, stem.ends_with("long")};
}

}  // namespace clmimic
