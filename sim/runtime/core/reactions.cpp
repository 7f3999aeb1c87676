// What becomes of a call that breaks a rule.

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/device.hpp"

namespace clmimic::sim {

Status react(Reaction reaction) {
  switch (reaction.action) {
    case Reaction::Action::refuse:
      return Status(reaction.error);
    case Reaction::Action::skip:
      return {};
    case Reaction::Action::ignore:
      return Status(ignored_call);
    case Reaction::Action::crash:
      // The program's handler runs first, as it would for a real fault. If that returns, the fault comes again.
      std::ignore = std::raise(SIGSEGV);
      std::ignore = std::signal(SIGSEGV, SIG_DFL);
      std::ignore = std::raise(SIGSEGV);
      std::abort();
    case Reaction::Action::abort:
      std::abort();
    case Reaction::Action::hang:
      break;
  }
  for (;;) {
    pause();
  }
}

Status refuse(Rule rule) { return react(Platform::get().profile().conduct.reactions_to(rule).in(current_call)); }

}  // namespace clmimic::sim
