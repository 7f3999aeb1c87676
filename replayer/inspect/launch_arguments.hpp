// A launch's arguments as they stood, by name and typed value.
#pragma once

#include <memory>

#include "replayer/inspect/selection.hpp"

namespace clmimic::inspect {

struct ArgumentText {
  Word index = 0;
  // These three are printable. The name and the type are empty where the trace does not tell them.
  std::string name;
  std::string type;
  std::string value;
};

// Names and types come from a second reader, which goes only as far as the call that made the kernel.
class LaunchArguments {
 public:
  explicit LaunchArguments(const Trace& trace);
  LaunchArguments(const LaunchArguments&) = delete;
  LaunchArguments& operator=(const LaunchArguments&) = delete;
  ~LaunchArguments();

  // Empty unless the call is a launch, accepted or not. Calls must be of one kernel, in order.
  std::vector<ArgumentText> of(const Selected& selected);

 private:
  class Signatures;

  const Trace& trace_;
  std::unique_ptr<Signatures> signatures_;
};

}  // namespace clmimic::inspect
