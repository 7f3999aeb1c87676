// The words for host_transfers.hpp.
#pragma once

#include <string_view>

#include "icd/findings/call_stack.hpp"
#include "sim/checks/host/lent_memory.hpp"
#include "sim/runtime/core/access.hpp"

namespace clmimic::sim {

// What a report says of a transfer, which may be long after its object has gone.
struct TransferOrigin {
  // `other_side` is the one that is not lent.
  TransferOrigin(cl_command_type command_type, CallStack stack, bool reads, const CommandAccess& other_side);

  cl_command_type type;
  CallStack enqueued_at;
  bool is_read;
  // Empty for a copy within the host's memory.
  std::string_view owner;
  CallStack owner_made_at = CallStack::unknown;
};

void report_changed(const TransferOrigin& origin, const Region& lent, Word offset);
void report_gone(const TransferOrigin& origin, const Region& lent, LentMemory::Presence presence);
// The current call was given the target's bytes.
void report_used_early(const TransferOrigin& origin, const Region& lent);
void report_never_waited(const TransferOrigin& origin, const Region& lent, bool is_at_release);

}  // namespace clmimic::sim
