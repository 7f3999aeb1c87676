// The steps that touch nothing but registers. Each operation is a loop over a chunk that the compiler vectorises.

#include "sim/engine/fragment.hpp"
#include "sim/engine/steps/steps.hpp"
#include "sim/program/operation_semantics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/engine/steps/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "sim/engine/steps/masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

using semantics::BitsOf;

template <typename Form, typename Result, typename... Operands, std::size_t... Index>
HWY_INLINE void compute_varying(const Step& step, const Fragment& fragment, std::index_sequence<Index...> /*unused*/) {
  const std::array operands{fragment.column(step.operands[Index])...};
  char* const results = fragment.frame() + step.result.offset;
  for (const ActiveChunk chunk : fragment.active()) {
    const std::tuple<const Operands*...> lanes{operands[Index].template in<Operands>(chunk)...};
    auto* result = reinterpret_cast<Result*>(results + chunk.offset);
    // A result may replace an operand, but no lane reads another.
#pragma omp simd
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      result[lane] = Form::apply(std::get<Index>(lanes)[lane]...);
    }
  }
}

template <typename Form, typename Result, typename... Operands, std::size_t... Index>
HWY_INLINE void compute_uniform(const Step& step, const Fragment& fragment, std::index_sequence<Index...> /*unused*/) {
  const Result value = Form::apply(fragment.uniform<Operands>(step.operands[Index])...);
  fill_lanes(reinterpret_cast<BitsOf<Result>*>(fragment.frame() + step.result.offset),
             std::bit_cast<BitsOf<Result>>(value));
}

template <typename Form, typename Function>
struct OperationSteps;

template <typename Form, typename Result, typename... Operands>
struct OperationSteps<Form, Result(Operands...)> {
  static const Step* varying(const Step* step, Fragment& fragment) {
    compute_varying<Form, Result, Operands...>(*step, fragment, std::index_sequence_for<Operands...>{});
    return step + 1;
  }

  static const Step* uniform(const Step* step, Fragment& fragment) {
    compute_uniform<Form, Result, Operands...>(*step, fragment, std::index_sequence_for<Operands...>{});
    return step + 1;
  }

  static constexpr std::array<StepFunction, 2> value{varying, uniform};
};

template <typename T>
const Step* copy_varying(const Step* step, Fragment& fragment) {
  const Column to = fragment.column(step->result);
  const Column from = fragment.column(step->operands[0]);
  for (const ActiveChunk chunk : fragment.active()) {
    copy_lanes(to.in<T>(chunk), from.in<T>(chunk), chunk.mask);
  }
  return step + 1;
}

template <typename T>
const Step* copy_uniform(const Step* step, Fragment& fragment) {
  fill_lanes(reinterpret_cast<T*>(fragment.frame() + step->result.offset), fragment.uniform<T>(step->operands[0]));
  return step + 1;
}

const Step* branch(const Step* step, Fragment& fragment) {
  fragment.count_work(*step);
  const Part<std::int32_t> part;
  const Column conditions = fragment.column(step->operands[0]);
  LaneSet taken;
  unsigned any_taken = 0;
  unsigned any_other = 0;
  std::size_t index = 0;
  for (const ActiveChunk chunk : fragment.active()) {
    const std::int32_t* truths = conditions.in<std::int32_t>(chunk);
    const unsigned mask =
        lanes_where(part, [&](std::size_t first) HWY_ATTR { return hn::MaskFromVec(hn::Load(part, truths + first)); });
    taken[index++] = static_cast<ChunkMask>(mask);
    any_taken |= chunk.mask & mask;
    any_other |= chunk.mask & ~mask;
  }
  if (any_other == 0) {
    return fragment.go_to(step->targets[0]);
  }
  return any_taken == 0 ? fragment.go_to(step->targets[1])
                        : fragment.diverge(taken, step->targets[0], step->targets[1]);
}

StepFunction find_operation(Operation operation, Width width, bool is_uniform) {
  static constexpr auto steps = semantics::for_every_form<OperationSteps>();
  return steps[static_cast<std::size_t>(operation)][static_cast<std::size_t>(width)][is_uniform ? 1 : 0];
}

StepFunction find_copy(Width width, bool is_uniform) {
  if (width == Width::wide) {
    return is_uniform ? copy_uniform<std::uint64_t> : copy_varying<std::uint64_t>;
  }
  return is_uniform ? copy_uniform<std::uint32_t> : copy_varying<std::uint32_t>;
}

StepFunction find_branch() { return branch; }

}  // namespace
}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(find_operation);
HWY_EXPORT(find_copy);
HWY_EXPORT(find_branch);

StepFunction operation_step(Operation operation, Width width, bool is_uniform) {
  return HWY_DYNAMIC_DISPATCH(find_operation)(operation, width, is_uniform);
}

StepFunction copy_step(Width width, bool is_uniform) { return HWY_DYNAMIC_DISPATCH(find_copy)(width, is_uniform); }

StepFunction branch_step() { return HWY_DYNAMIC_DISPATCH(find_branch)(); }

}  // namespace clmimic::sim
#endif
