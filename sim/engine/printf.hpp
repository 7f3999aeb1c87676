// OpenCL C's printf, for one work-item.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/printf_style.hpp"
#include "sim/program/printf_kind.hpp"

namespace clmimic::sim {

struct PrintfArgument {
  using Kind = PrintfKind;

  Kind kind = Kind::integer;
  std::uint8_t element_bytes = 0;
  // The bits of each element, extended with zeros. A pointer's are its address.
  std::span<const std::uint64_t> elements;
};

// The string at an address in the kernel's memory, if there is one.
using StringFinder = std::function<std::optional<std::string_view>(std::uint64_t address)>;

// `output` is empty at first. Returns what printf does, which is -1 if the format is invalid or the arguments do not
// fit it.
int format_printf(std::string_view format, std::span<const PrintfArgument> arguments, const StringFinder& find_string,
                  const PrintfStyle& style, std::string& output);

}  // namespace clmimic::sim
