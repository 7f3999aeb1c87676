// Integer division by zero.

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/engine/fragment.hpp"

namespace clmimic::sim {
namespace {

template <typename T>
void check_divisors(const Service& service, const Fragment& fragment) {
  const Slot slot = service.operands.front();
  if (slot.is_uniform() && fragment.uniform<T>(slot) != 0) {
    return;
  }
  for (const ActiveChunk& chunk : fragment.active()) {
    const T* divisors = fragment.column(slot).in<T>(chunk);
    unsigned zeros = 0;
#pragma omp simd reduction(+ : zeros)
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      zeros += divisors[lane] == 0 ? 1 : 0;
    }
    for_each_lane(zeros == 0 ? 0 : chunk.mask, [&](unsigned lane) {
      if (divisors[lane] == 0) {
        fragment.batch().observations->add_fault(
            {.kind = Fault::Kind::division, .item = fragment.work_item(chunk, lane), .site = service.site});
      }
    });
  }
}

}  // namespace

const Step* divisor_step(const Step* step, Fragment& fragment) {
  const Service& service = fragment.job().plan.services[step->detail];
  service.width == Width::wide ? check_divisors<std::uint64_t>(service, fragment)
                               : check_divisors<std::uint32_t>(service, fragment);
  return step + 1;
}

}  // namespace clmimic::sim
