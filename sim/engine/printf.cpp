// The C library formats each number, but only from a conversion that is rebuilt here out of checked parts.
//
// Some mistakes are so common, and so harmless on real drivers, that they print what was meant: an integer of another
// width than its length modifier says, C's `ll`, `z`, `t` and `j`, and a vector with no length modifier.

#include "sim/engine/printf.hpp"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cmath>
#include <cstdio>

#include "sim/engine/half.hpp"

namespace clmimic::sim {
namespace {

// For widths, and for the precisions of numbers. It leaves room for every digit of any double.
constexpr int longest_field = 4096;

struct Conversion {
  // Each at most once.
  std::string flags;
  int width = 0;
  // Negative if there is none.
  int precision = -1;
  // 1 for a scalar.
  std::size_t vector_length = 1;
  // Of an integer. Zero if there is no length modifier.
  unsigned bytes = 0;
  char specifier = 0;
  // What it has that OpenCL C lacks, as PrintfStyle::refuses names it.
  std::string_view extension = {};

  [[nodiscard]] bool is_one_of(std::string_view specifiers) const {
    return specifiers.find(specifier) != std::string_view::npos;
  }
};

bool take(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  text.remove_prefix(is_there ? prefix.size() : 0);
  return is_there;
}

// Zero if there are no digits.
int take_number(std::string_view& text) {
  constexpr int saturated = 100'000'000;
  int number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    number = std::min(number * 10 + (text[0] - '0'), saturated);
  }
  return number;
}

void take_length_modifier(std::string_view& text, Conversion& conversion) {
  constexpr std::pair<std::string_view, unsigned> modifiers[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8},
                                                                 {"l", 8},  {"z", 8},  {"t", 8}, {"j", 8}};
  for (const auto& [letters, bytes] : modifiers) {
    if (take(text, letters)) {
      conversion.bytes = bytes;
      conversion.extension = letters == "ll" ? "ll" : letters.find_first_of("ztj") == 0 ? "z" : conversion.extension;
      return;
    }
  }
  conversion.extension = conversion.vector_length == 1 ? conversion.extension : "v";
}

// A star takes the number from the next argument.
int take_amount(std::string_view& text, std::span<const PrintfArgument>& arguments, Conversion& conversion) {
  if (arguments.empty() || !take(text, "*")) {
    return take_number(text);
  }
  conversion.extension = "*";
  const auto amount = static_cast<int>(arguments.front().elements.front());
  arguments = arguments.subspan(1);
  return std::max(amount, 0);
}

// `text` starts after the percent sign.
std::optional<Conversion> take_conversion(std::string_view& text, std::span<const PrintfArgument>& arguments) {
  Conversion conversion;
  const std::string_view flags = text.substr(0, text.find_first_not_of("-+ #0"));
  text.remove_prefix(flags.size());
  std::ranges::copy_if(std::string_view("-+ #0"), std::back_inserter(conversion.flags),
                       [&](char flag) { return flags.find(flag) != std::string_view::npos; });
  conversion.width = std::min(take_amount(text, arguments, conversion), longest_field);
  if (take(text, ".")) {
    conversion.precision = take_amount(text, arguments, conversion);
  }
  if (take(text, "v")) {
    const auto length = static_cast<std::size_t>(take_number(text));
    if (length != 2 && length != 3 && length != 4 && length != 8 && length != 16) {
      return std::nullopt;
    }
    conversion.vector_length = length;
  }
  take_length_modifier(text, conversion);
  if (text.empty()) {
    return std::nullopt;
  }
  conversion.specifier = text[0];
  text.remove_prefix(1);
  return conversion;
}

// Keeps the decimal point a point, whatever locale the program has chosen.
class PlainLocale {
 public:
  PlainLocale() : previous_(uselocale(plain())) {}
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  static locale_t plain() {
    static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_;
};

template <typename Number>
void add_number(const Conversion& conversion, Number value, std::string& output) {
  const std::string format =
      "%" + conversion.flags + (std::is_integral_v<Number> ? "*.*ll" : "*.*") + conversion.specifier;
  // The largest double has 309 digits before its point.
  char text[longest_field + 320];
  const PlainLocale locale;
  const int length = std::snprintf(text, sizeof(text), format.c_str(), conversion.width,
                                   std::min(conversion.precision, longest_field), value);
  output.append(text, std::clamp<int>(length, 0, sizeof(text) - 1));
}

void add_text(const Conversion& conversion, std::string_view text, std::string& output) {
  const std::size_t padding = std::max<std::size_t>(conversion.width, text.size()) - text.size();
  const bool is_left_justified = conversion.flags.starts_with('-');
  output.append(is_left_justified ? 0 : padding, ' ').append(text).append(is_left_justified ? padding : 0, ' ');
}

void add_integer(const Conversion& conversion, unsigned given_bytes, std::uint64_t bits, std::string& output) {
  const unsigned unmodified_bytes = conversion.vector_length == 1 ? sizeof(int) : given_bytes;
  const unsigned bytes = std::min(given_bytes, conversion.bytes == 0 ? unmodified_bytes : conversion.bytes);
  const unsigned spare_bits = 64 - 8 * std::clamp(bytes, 1U, 8U);
  if (conversion.is_one_of("di")) {
    add_number(conversion, static_cast<long long>(bits << spare_bits) >> spare_bits, output);
  } else {
    add_number(conversion, static_cast<unsigned long long>(bits << spare_bits) >> spare_bits, output);
  }
}

double real_value(unsigned bytes, std::uint64_t bits) {
  switch (bytes) {
    case 2:
      return float_from_half(static_cast<std::uint16_t>(bits));
    case 4:
      return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    default:
      return std::bit_cast<double>(bits);
  }
}

// For the conversions that take no vector.
bool add_scalar(const Conversion& conversion, std::uint64_t bits, const StringFinder& find_string,
                const PrintfStyle& style, std::string& output) {
  if (conversion.specifier == 'c') {
    add_text(conversion, std::string(1, static_cast<char>(bits)), output);
  } else if (conversion.specifier == 'p') {
    std::string address = "0x";
    add_number({.flags = "", .specifier = 'x'}, static_cast<unsigned long long>(bits), address);
    add_text(conversion, bits == 0 ? style.null_pointer : address, output);
  } else if (const std::optional<std::string_view> text = find_string(bits)) {
    const std::size_t limit = conversion.precision < 0 ? text->size() : conversion.precision;
    add_text(conversion, text->substr(0, std::min(limit, text->find('\0'))), output);
  } else {
    return false;
  }
  return true;
}

bool add_argument(const Conversion& conversion, const PrintfArgument& argument, const StringFinder& find_string,
                  const PrintfStyle& style, std::string& output) {
  const bool is_floating = argument.kind == PrintfArgument::Kind::floating;
  if (argument.elements.size() != conversion.vector_length) {
    return false;
  }
  if (conversion.is_one_of("csp")) {
    const bool fits = conversion.specifier == 's' ? argument.kind == PrintfArgument::Kind::pointer : !is_floating;
    return fits && conversion.vector_length == 1 && conversion.bytes == 0 &&
           add_scalar(conversion, argument.elements[0], find_string, style, output);
  }
  if (!conversion.is_one_of(is_floating ? "aAeEfFgG" : "diouxX")) {
    return false;
  }
  std::string_view separator;
  for (const std::uint64_t bits : argument.elements) {
    output += separator;
    separator = ",";
    if (is_floating) {
      const double value = real_value(argument.element_bytes, bits);
      add_number(conversion, std::isnan(value) && !style.shows_sign_of_nan ? std::fabs(value) : value, output);
    } else {
      add_integer(conversion, argument.element_bytes, bits, output);
    }
  }
  return true;
}

int fail(const std::optional<Conversion>& conversion, const PrintfStyle& style, std::string& output) {
  const std::string_view text =
      conversion && conversion->extension == "v" ? style.vector_failure_text : style.failure_text;
  output.resize(text.empty() ? 0 : output.size());
  output += text;
  return -1;
}

}  // namespace

int format_printf(std::string_view format, std::span<const PrintfArgument> arguments, const StringFinder& find_string,
                  const PrintfStyle& style, std::string& output) {
  std::size_t numbers_taken = 0;
  format = format.substr(0, format.find('\0'));
  while (!format.empty() && output.size() < max_printed_bytes) {
    const std::string_view plain = format.substr(0, format.find('%'));
    output += plain;
    format.remove_prefix(plain.size());
    const std::string_view from_percent = format;
    if (!take(format, "%") || take(format, "%")) {
      output += from_percent.substr(0, 1);
      continue;
    }
    std::span<const PrintfArgument> rest = arguments;
    const std::optional<Conversion> conversion = take_conversion(format, rest);
    if (style.drops_text_before_vectors && conversion && conversion->vector_length > 1) {
      output.resize(output.size() - plain.size());
    }
    if (conversion && std::ranges::count(style.refuses, conversion->extension) == 0 && !rest.empty() &&
        add_argument(*conversion, rest.front(), find_string, style, output)) {
      numbers_taken += arguments.size() - rest.size() + conversion->vector_length;
      arguments = rest.subspan(1);
    } else if (style.invalid_conversion == PrintfStyle::Invalid::fails) {
      return fail(conversion, style, output);
    } else if (style.invalid_conversion == PrintfStyle::Invalid::printed_as_is) {
      output += from_percent.substr(0, from_percent.size() - format.size());
    }
  }
  if (style.result == PrintfStyle::Result::zero) {
    return 0;
  }
  return static_cast<int>(style.result == PrintfStyle::Result::arguments ? numbers_taken : output.size());
}

}  // namespace clmimic::sim
