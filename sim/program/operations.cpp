#include "sim/program/operation_semantics.hpp"

namespace clmimic::sim {
namespace {

using semantics::BitsOf;

template <typename T>
constexpr Width width_of = sizeof(T) == sizeof(std::uint64_t) ? Width::wide : Width::narrow;

struct Description {
  OperationShape shape;
  std::uint64_t (*evaluate)(const std::uint64_t* operands);
};

template <typename Form, typename Function>
struct Describe;

template <typename Form, typename Result, typename... Operands>
struct Describe<Form, Result(Operands...)> {
  static std::uint64_t evaluate(const std::uint64_t* operands) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::bit_cast<BitsOf<Result>>(
          Form::apply(std::bit_cast<Operands>(static_cast<BitsOf<Operands>>(operands[Index]))...));
    }(std::index_sequence_for<Operands...>{});
  }

  static constexpr Description value{{width_of<Result>, sizeof...(Operands), {width_of<Operands>...}}, evaluate};
};

const Description& describe(Operation operation, Width width) {
  static constexpr auto descriptions = semantics::for_every_form<Describe>();
  return descriptions[static_cast<std::size_t>(operation)][static_cast<std::size_t>(width)];
}

}  // namespace

const OperationShape& shape_of(Operation operation, Width width) { return describe(operation, width).shape; }

std::uint64_t evaluate(Operation operation, Width width, std::span<const std::uint64_t> operands) {
  return describe(operation, width).evaluate(operands.data());
}

}  // namespace clmimic::sim
