// A replayed process that goes on in the simulator. docs/architecture.md has the scheme.
#pragma once

#include "replayer/fallback/handover.hpp"

namespace clmimic::fallback {

class Simulation {
 public:
  // Starts the simulator. This and the next throw a Failure that goes after "cannot go on in the simulator: ".
  Simulation(History& history, TakeoverHost host);

  // While the program's calls wait.
  void take_over();
  // Afterwards, with no lock held. It lets unfinished commands run.
  void resume();

  // Any thread may call the rest. The first throws a Failure if the call needs an object that could not be made.
  Word answer(CallId id, const Arguments& arguments, bool is_extension);
  // Ends a blocking call whose command was waiting at the switch, if it was.
  [[nodiscard]] cl_int await(std::uint64_t command) const;
  // For a callback that the replay had made due, once it has returned.
  void end_callback(Word event) const { driver_.takeover.let_go(event); }
  [[nodiscard]] void* extension_function(const std::string& name) const;
  [[nodiscard]] const KernelKnowledge& kernels() const { return driver_.takeover.kernels(); }

 private:
  [[nodiscard]] bool counts_lost_object(CallId id, const Arguments& arguments) const;
  void give_recorded_time(const Arguments& arguments) const;

  History& history_;
  Driver driver_;
  Binaries binaries_;
  LostObjects lost_;
  Handover handover_;
  // Of the events that had ended at the switch.
  std::unordered_map<Word, std::shared_ptr<const Outcome>> outcomes_;
};

}  // namespace clmimic::fallback
