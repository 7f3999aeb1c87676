#include "sim/checks/host/transfer_findings.hpp"

#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {
namespace {

// `problem` ends the title, and `fact` follows the transfer's description.
Finding describe(const TransferOrigin& origin, const Region& lent, std::string_view problem, std::string_view fact) {
  const std::string_view call = call_that_enqueues(origin.type);
  Finding finding{
      .check = origin.is_read ? Check::unwaited_read : Check::write_source,
      .title = fmt::format("non-blocking {} {}", origin.is_read ? "read" : "write", problem),
      .details = {fmt::format("{} was given a {} of {}; {}", call, origin.is_read ? "destination" : "source",
                              counted(lent.size(), "byte"), fact),
                  "first wait for its event, call clFinish, or make the call blocking"}};
  if (!origin.owner.empty()) {
    finding.host_places.push_back({fmt::format("{} created", origin.owner), origin.owner_made_at});
  }
  finding.host_places.push_back({fmt::format("{} called", call), origin.enqueued_at});
  return finding;
}

std::string too_early(const TransferOrigin& origin, std::string_view deed) {
  return fmt::format("whose {} {} before it {}", origin.is_read ? "destination" : "source", deed,
                     origin.is_read ? "was waited for" : "finished");
}

}  // namespace

TransferOrigin::TransferOrigin(cl_command_type command_type, CallStack stack, bool reads,
                               const CommandAccess& other_side)
    : type(command_type), enqueued_at(stack), is_read(reads) {
  if (other_side.memory != nullptr) {
    owner = noun_for(*other_side.memory);
    owner_made_at = other_side.memory->made_at();
  } else if (other_side.svm != nullptr) {
    owner = "SVM allocation";
    owner_made_at = other_side.svm->made_at;
  }
}

void report_changed(const TransferOrigin& origin, const Region& lent, Word offset) {
  report_finding(describe(origin, lent, too_early(origin, "changed"),
                          fmt::format("the program changed or freed it, at offset {}", offset)));
}

void report_gone(const TransferOrigin& origin, const Region& lent, LentMemory::Presence presence) {
  const bool is_unmapped = presence == LentMemory::Presence::unmapped;
  report_finding(describe(origin, lent, too_early(origin, is_unmapped ? "was freed" : "went out of scope"),
                          is_unmapped ? "that memory is gone" : "it was on the stack of a function that has returned"));
}

void report_used_early(const TransferOrigin& origin, const Region& lent) {
  const std::string_view call = spec_of(current_call).name;
  Finding finding = describe(origin, lent, too_early(origin, "was used"),
                             fmt::format("the program passed what it held too early to {}", call));
  finding.host_places.push_back({fmt::format("{} called", call), current_call_stack()});
  report_finding(finding);
}

void report_never_waited(const TransferOrigin& origin, const Region& lent, bool is_at_release) {
  Finding finding = describe(origin, lent, "that was never waited for",
                             is_at_release ? "the program released the queue, which flushes but does not wait"
                                           : "the program ended without learning that the bytes had arrived");
  if (is_at_release) {
    finding.host_places.push_back({"queue released", current_call_stack()});
  }
  report_finding(finding);
}

}  // namespace clmimic::sim
