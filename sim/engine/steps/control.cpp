#include "sim/checks/kernel/barriers.hpp"
#include "sim/engine/fragment.hpp"
#include "sim/engine/steps/steps.hpp"

namespace clmimic::sim {

const Step* jump_step(const Step* step, Fragment& fragment) {
  fragment.count_work(*step);
  return fragment.go_to(step->targets[0]);
}

const Step* polling_jump_step(const Step* step, Fragment& fragment) {
  fragment.count_work(*step);
  return fragment.poll(step->targets[0]);
}

const Step* uniform_branch_step(const Step* step, Fragment& fragment) {
  fragment.count_work(*step);
  // Two calls make this a branch that the CPU predicts, rather than a value that the next step waits for.
  if (fragment.uniform<std::uint32_t>(step->operands[0]) != 0) [[likely]] {
    return fragment.go_to(step->targets[0]);
  }
  return fragment.go_to(step->targets[1]);
}

const Step* barrier_step(const Step* step, Fragment& fragment) {
  if (fragment.batch().takes_turns || fragment.has_waiting_lanes()) {
    return fragment.stop(Fragment::State::at_barrier, step + 1);
  }
  if (fragment.batch().watches_barriers) {
    fragment.stop(Fragment::State::ready, step + 1);
    notice_barrier(fragment.batch(), std::array<const Fragment*, 1>{&fragment});
  }
  return step + 1;
}

const Step* exit_step(const Step* step, Fragment& fragment) {
  fragment.count_work(*step);
  return fragment.resume_waiting();
}

}  // namespace clmimic::sim
