// Closes a large trace with the frames that let it be opened and searched at once.
//
// The calls are surveyed on a thread of the launcher while they are still being written. So the recorded program does
// none of the work, and little is left when it ends.
#pragma once

#include <functional>
#include <memory>

#include "traces/locked_trace.hpp"

namespace clmimic {

class Indexer {
 public:
  // `current_path` is called on the other thread.
  explicit Indexer(std::function<std::string()> current_path);
  Indexer(const Indexer&) = delete;
  Indexer& operator=(const Indexer&) = delete;
  ~Indexer();

  // Call it before locking the trace: closing any descriptor of a file ends the process's locks on it.
  void stop();
  // A trace is just as good without an index, so this gives up quietly, as on a full disk.
  void finish(const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clmimic
