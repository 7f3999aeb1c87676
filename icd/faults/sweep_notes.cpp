#include "icd/faults/sweep_notes.hpp"

#include <pthread.h>
#include <unistd.h>

#include <map>

#include "icd/faults/call_sites.hpp"
#include "icd/faults/common.hpp"
#include "icd/faults/sweep_ledger.hpp"
#include "icd/findings/host_frames.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

const SweepLedger* ledger() {
  static const auto* const shared = reach_launcher<SweepLedger>(settings::sweep_ledger.value());
  return shared;
}

std::string place_of(CallStack stack) {
  const FaultLock lock;
  static auto& symboliser = *new Symboliser(settings::report_root.value());
  const ResolvedPlace place{"", symboliser.telling_frames(stack)};
  return place.frames.empty() ? "an unknown place" : frames_text(place);
}

// What this process has told the sweep. The child of a fork starts afresh.
struct OwnNotes {
  // The counter that has it, until it exits.
  std::atomic<std::atomic<int>*> unfinished = nullptr;
  // Under the FaultLock.
  std::map<std::pair<CallId, std::uint32_t>, std::uint64_t> calls_by_site;
};

OwnNotes& own_notes() {
  static OwnNotes* notes = [] {
    pthread_atfork(nullptr, nullptr, [] {
      own_notes().unfinished = nullptr;
      own_notes().calls_by_site.clear();
    });
    std::ignore = std::atexit([] {
      if (std::atomic<int>* unfinished = own_notes().unfinished) {
        --*unfinished;
      }
    });
    return new OwnNotes;
  }();
  return *notes;
}

void announce_process() {
  if (OwnNotes& notes = own_notes(); notes.unfinished == nullptr) {
    // The launcher of each run leads a session.
    std::atomic<int>& unfinished = ledger()->unfinished(getppid() != getsid(0));
    if (notes.unfinished.exchange(&unfinished) == nullptr) {
      ++unfinished;
    }
  }
}

std::uint64_t count_call(CallId call, std::uint32_t site) {
  const FaultLock lock;
  return ++own_notes().calls_by_site[{call, site}];
}

}  // namespace

bool is_sweep_listing_sites() { return ledger() != nullptr && ledger()->lists_sites(); }

void tell_sweep_of_call(CallId call) {
  if (ledger() != nullptr) {
    announce_process();
  }
  if (is_sweep_listing_sites()) {
    const CallStack stack = current_call_stack();
    const std::uint32_t site = site_of(stack);
    ledger()->add_call(call, site, count_call(call, site), [stack] { return place_of(stack); });
  }
}

bool give_finding_to_sweep(const Finding& finding) {
  if (ledger() != nullptr && !finding.is_note) {
    ledger()->add({.check = finding.check,
                   .site = site_of(finding.host_places.empty() ? CallStack::unknown : finding.host_places.back().stack),
                   .title = finding.title + (finding.kernel.empty() ? "" : " in kernel '" + finding.kernel + "'"),
                   .detail = finding.details.empty() ? "" : finding.details.back()});
  }
  return ledger() != nullptr;
}

}  // namespace clmimic
