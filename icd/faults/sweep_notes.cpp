#include "icd/faults/sweep_notes.hpp"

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

}  // namespace

bool is_sweep_listing_sites() { return ledger() != nullptr && ledger()->lists_sites(); }

void tell_sweep_of_call(CallId call) {
  if (is_sweep_listing_sites()) {
    const CallStack stack = current_call_stack();
    ledger()->add_call(call, site_of(stack), [stack] { return place_of(stack); });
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
