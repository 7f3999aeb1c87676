// After the driver's beginning come a marker, the length of the contents in hexadecimal, and the contents. In a text
// those are in hexadecimal too.

#include "sim/runtime/programs/disguise.hpp"

#include <fmt/format.h>

#include <charconv>

#include "sim/runtime/core/device.hpp"
#include "sim/runtime/programs/build_log.hpp"

namespace clmimic::sim {
namespace {

constexpr std::string_view marker = "clmimic simulated this binary ";
constexpr std::size_t length_digits = 16;
// A driver that finds these after its signature sees a version or a size that it can't have written.
constexpr std::size_t spoiling_bytes = 56;
constexpr std::string_view end_of_text("\n\0", 2);

bool is_text() { return !behaviours().binary_heading.empty(); }

std::string beginning() {
  if (is_text()) {
    return behaviours().binary_heading;
  }
  const Numbers& signature = behaviours().binary_signature;
  return std::string(signature.begin(), signature.end()).append(signature.empty() ? 0 : spoiling_bytes, '\0');
}

template <typename Value>
bool read_hexadecimal(std::string_view digits, Value& value) {
  return std::from_chars(digits.begin(), digits.end(), value, 16).ptr == digits.end();
}

}  // namespace

std::string disguised(std::string_view contents, const std::vector<KernelInfo>& kernels) {
  std::string bytes = beginning();
  if (is_text()) {
    bytes += for_each_kernel(behaviours().binary_kernel_lines, kernels);
  }
  bytes += fmt::format("{}{:0{}x}", marker, contents.size(), length_digits);
  if (!is_text()) {
    return bytes.append(contents);
  }
  constexpr std::string_view digits = "0123456789abcdef";
  for (const unsigned char byte : contents) {
    bytes += digits[byte / 16];
    bytes += digits[byte % 16];
  }
  return bytes.append(end_of_text);
}

Undisguised undisguised(std::string_view bytes) {
  using Kind = Undisguised::Kind;
  const std::size_t start = bytes.starts_with(beginning()) ? bytes.find(marker) : std::string_view::npos;
  if (start == std::string_view::npos) {
    return {};
  }
  bytes.remove_prefix(start + marker.size());
  const std::size_t width = is_text() ? 2 : 1;
  std::uint64_t length = 0;
  if (bytes.size() < length_digits || !read_hexadecimal(bytes.substr(0, length_digits), length) ||
      length > (bytes.size() - length_digits) / width) {
    return {Kind::cut_short};
  }
  const std::string_view coded = bytes.substr(length_digits, length * width);
  const std::string_view tail = bytes.substr(length_digits + coded.size());
  // Programs that treat a text as a string drop its NUL.
  const Kind kind = tail.empty() || (is_text() && end_of_text.starts_with(tail)) ? Kind::whole : Kind::with_tail;
  if (!is_text()) {
    return {kind, std::string(coded)};
  }
  std::string contents(length, '\0');
  for (std::size_t index = 0; index < length; ++index) {
    unsigned char byte = 0;
    if (!read_hexadecimal(coded.substr(2 * index, 2), byte)) {
      return {};
    }
    contents[index] = static_cast<char>(byte);
  }
  return {kind, std::move(contents)};
}

}  // namespace clmimic::sim
