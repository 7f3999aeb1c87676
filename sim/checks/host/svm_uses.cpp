#include "sim/checks/host/svm_uses.hpp"

#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

struct Use {
  Turn turn;
  cl_command_type type;
  CallStack enqueued_at;
};

// Under the StateLock. By the allocation's address.
auto& last_uses = *new std::map<Word, Use>;

}  // namespace

void note_svm_uses(const StateLock& /*lock*/, const Command& command) {
  if (command.type == CL_COMMAND_SVM_MAP || command.type == CL_COMMAND_SVM_UNMAP) {
    return;
  }
  for (const CommandAccess& access : command.order.accesses) {
    // With atomics, a kernel can tell the host that it is done with the memory.
    if (access.svm != nullptr && is_enabled(Check::released) && !command.queue->context().has_svm_atomics()) {
      last_uses[access.svm->address()] = {command.order.position.turn, command.type, command.enqueued_at};
    }
  }
}

void forget_svm_uses(const StateLock& /*lock*/, const Region& freed) { last_uses.erase(freed.start); }

void check_svm_is_idle(const Context& context, const void* pointer) {
  const std::shared_ptr<const SvmAllocation> svm = is_enabled(Check::released) ? context.find_svm(pointer) : nullptr;
  const StateLock lock;
  const auto use = last_uses.find(to_word(pointer));
  if (!svm || use == last_uses.end() || is_known(use->second.turn)) {
    return;
  }
  const std::string_view call = call_that_enqueues(use->second.type);
  report_finding({.check = Check::released,
                  .title = "SVM freed while a command may still use it",
                  .details = {fmt::format("{} was given the allocation ({}), and the program has not waited for it",
                                          call, counted(svm->size, "byte")),
                              "clSVMFree does not wait: call clFinish first, or use clEnqueueSVMFree"},
                  .host_places = {creation_of(*svm),
                                  {fmt::format("{} called", call), use->second.enqueued_at},
                                  {"freed", current_call_stack()}}});
}

}  // namespace clmimic::sim
