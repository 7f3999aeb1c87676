// The names and shapes of the operations in operations.def.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace clmimic::sim {

// Every value is 32 or 64 bits wide. Narrower ones are extended with zeros.
enum class Width : std::uint8_t { narrow, wide };

constexpr unsigned bits_in(Width width) { return width == Width::wide ? 64 : 32; }
constexpr std::uint64_t all_ones(Width width) { return width == Width::wide ? UINT64_MAX : UINT32_MAX; }

enum class Operation : std::uint8_t {
#define OPERATION(name, ...) name,
#include "sim/program/operations.def"
#undef OPERATION
  count
};

constexpr std::size_t max_operation_operands = 3;

struct OperationShape {
  Width result = Width::narrow;
  std::size_t operand_count = 0;
  std::array<Width, max_operation_operands> operands{};
};

const OperationShape& shape_of(Operation operation, Width width);

std::uint64_t evaluate(Operation operation, Width width, std::span<const std::uint64_t> operands);

}  // namespace clmimic::sim
