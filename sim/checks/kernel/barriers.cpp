// Barriers that only part of a group reaches, and what the race check needs to know of the others.

#include "sim/checks/kernel/barriers.hpp"

#include <algorithm>

#include "sim/checks/kernel/race_watch.hpp"

namespace clmimic::sim {
namespace {

const Service& barrier_of(const Fragment& fragment) {
  return fragment.job().plan.services[fragment.last_step()->detail];
}

bool have_all_met(const BatchState& batch, std::span<const Fragment* const> arrived) {
  std::uint64_t lanes = 0;
  for (const Fragment* fragment : arrived) {
    lanes += fragment->last_step() == arrived.front()->last_step() ? fragment->active_lane_count() : 0;
  }
  return lanes == std::uint64_t{batch.groups} * batch.job->box.group_size();
}

// What one group has at the first barrier that any of it is at.
struct Meeting {
  const Fragment* fragment = nullptr;
  const ActiveChunk* chunk = nullptr;
  unsigned lane = 0;
  std::uint32_t present = 0;
  // Null unless some are at another barrier.
  const Service* other = nullptr;

  void add(const Fragment& from, const ActiveChunk& in, unsigned lanes) {
    if (fragment == nullptr) {
      *this = {&from, &in, static_cast<unsigned>(std::countr_zero(lanes))};
    }
    if (from.last_step() == fragment->last_step()) {
      present += std::popcount(lanes);
    } else {
      other = &barrier_of(from);
    }
  }
};

std::vector<Meeting> meetings_of(const BatchState& batch, std::span<const Fragment* const> arrived) {
  const Job& job = *batch.job;
  std::vector<Meeting> meetings(batch.groups);
  for (const Fragment* fragment : arrived) {
    for (const ActiveChunk& chunk : fragment->active()) {
      job.for_each_group_in(chunk.index, chunk.mask,
                            [&](std::uint32_t group, unsigned lanes) { meetings[group].add(*fragment, chunk, lanes); });
    }
  }
  return meetings;
}

}  // namespace

void notice_barrier(BatchState& batch, std::span<const Fragment* const> arrived) {
  if (have_all_met(batch, arrived)) {
    if (batch.races != nullptr) {
      batch.races->pass_barrier(0, batch.groups, barrier_of(*arrived.front()).detail);
    }
    return;
  }
  // The groups of a batch may well go different ways.
  const std::vector<Meeting> meetings = meetings_of(batch, arrived);
  for (std::uint32_t group = 0; group < meetings.size(); ++group) {
    const Meeting& meeting = meetings[group];
    if (meeting.fragment == nullptr) {
      continue;
    }
    const Service& barrier = barrier_of(*meeting.fragment);
    if (batch.races != nullptr) {
      batch.races->pass_barrier(group, group + 1, barrier.detail);
    }
    if (meeting.present != batch.job->box.group_size()) {
      batch.observations->add_fault(
          {.kind = Fault::Kind::barrier,
           .item = meeting.fragment->work_item(*meeting.chunk, meeting.lane),
           .site = barrier.site,
           .other_site = meeting.other != nullptr ? std::optional(meeting.other->site) : std::nullopt,
           .present = meeting.present,
           .group_size = batch.job->box.group_size()});
    }
  }
}

}  // namespace clmimic::sim
