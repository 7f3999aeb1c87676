// Accesses that an argument's flags or its maps forbid.

#include "sim/checks/kernel/check_steps.hpp"
#include "sim/engine/fragment.hpp"

namespace clmimic::sim {
namespace {

struct Use {
  std::uint32_t argument;
  std::uint32_t site;
  bool reads;
  bool writes;
};

void check_lanes(const Use& use, const Fragment& fragment, const ActiveChunk& chunk, unsigned lanes) {
  const std::vector<Restriction>& restrictions = fragment.job().launch.restrictions;
  for (std::uint32_t index = 0; index < restrictions.size(); ++index) {
    const Restriction& restriction = restrictions[index];
    const bool is_wrong_write = use.writes && restriction.forbids_writes;
    if (restriction.argument == use.argument && (is_wrong_write || (use.reads && restriction.forbids_reads))) {
      fragment.batch().observations->add_fault({.kind = Fault::Kind::restricted,
                                                .item = fragment.work_item(chunk, std::countr_zero(lanes)),
                                                .site = use.site,
                                                .writes = is_wrong_write,
                                                .variant = index,
                                                .count = static_cast<std::uint64_t>(std::popcount(lanes))});
    }
  }
}

}  // namespace

const Step* restriction_step(const Step* step, Fragment& fragment) {
  const Access& access = fragment.job().plan.accesses[step->detail];
  const std::vector<MemoryObject>& objects = fragment.job().code.objects;
  for (const ActiveChunk& chunk : fragment.active()) {
    const auto check = [&](unsigned lanes) {
      const std::uint32_t allocation =
          fragment.column(access.allocation).in<std::uint32_t>(chunk)[std::countr_zero(lanes)];
      if (allocation < objects.size() && objects[allocation].kind == MemoryObject::Kind::argument) {
        check_lanes({objects[allocation].index, access.site, access.reads, access.writes}, fragment, chunk, lanes);
      }
    };
    if (access.allocation.is_uniform()) {
      check(chunk.mask);
    } else {
      for_each_lane(chunk.mask, [&](unsigned lane) { check(1U << lane); });
    }
  }
  return step + 1;
}

const Step* image_restriction_step(const Step* step, Fragment& fragment) {
  const Service& service = fragment.job().plan.services[step->detail];
  const bool writes = service.opcode == Opcode::image_write;
  for (const ActiveChunk& chunk : fragment.active()) {
    const std::uint32_t image =
        fragment.column(service.operands[0]).in<std::uint32_t>(chunk)[std::countr_zero(chunk.mask)];
    check_lanes({image, service.site, !writes, writes}, fragment, chunk, chunk.mask);
  }
  return step + 1;
}

}  // namespace clmimic::sim
