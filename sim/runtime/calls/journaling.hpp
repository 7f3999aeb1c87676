// Puts calls into the journal that `clmimic matrix` reads.
#pragma once

#include "icd/outcome.hpp"
#include "sim/runtime/core/reactions.hpp"

namespace clmimic::sim {

void journal_influences(const Journal& journal, const Conduct& conduct);

class JournaledCall {
 public:
  // Before the call, which may destroy what it is about. It takes over `notes.on_end`.
  JournaledCall(const Journal& journal, const CallSpec& spec, const Arguments& arguments, CallNotes& notes);
  JournaledCall(const JournaledCall&) = delete;
  JournaledCall& operator=(const JournaledCall&) = delete;

  void finish(CallOutcome outcome) const;

 private:
  void add(Journal::Entry::Kind kind, std::string_view answer) const;
  void add_name() const;

  const Journal& journal_;
  const CallSpec& spec_;
  const Arguments& arguments_;
  const CallNotes& notes_;
  // As in "kernel 'blur'".
  std::string subject_;
  Journal::Question question_;
};

}  // namespace clmimic::sim
