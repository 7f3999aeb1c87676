// What the bytes of device memory are, and which command last wrote them.
//
//   Follower follower(knowledge, process);
//   values::Provenance provenance(follower);
//   ...
//   void on_execution(const Command& command) { runs = values::runs_of(command.accesses[0]); }
//
// A Provenance hears of each call just before the follower's listener, so in on_execution the answers are those for the
// memory as the command leaves it. A follower without one pays nothing.
#pragma once

#include <unordered_map>

#include "replayer/recorded/follower.hpp"
#include "replayer/values/history.hpp"

namespace clmimic::values {

// By the kernel's name. Followers that share one number launches through the whole trace.
using LaunchCounts = std::unordered_map<std::string, std::uint64_t>;

class Provenance final : private FollowerListener {
 public:
  // It must last as long as the follower steps.
  explicit Provenance(Follower& follower, LaunchCounts* shared_counts = nullptr);
  Provenance(const Provenance&) = delete;
  Provenance& operator=(const Provenance&) = delete;

  // In on_enqueue and on_execution of a launch: which of its kernel's it is, from 1.
  [[nodiscard]] std::uint64_t launch_number() const { return launch_number_; }

 private:
  struct PendingBuild {
    std::shared_ptr<Program> program;
    std::vector<Header> headers;
  };

  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_enqueue(const RecordedCall& recorded, const Command& command) override;
  void on_execution(const Command& command) override;
  void on_object(const RecordedCall& recorded, const Made& made) override;

  void read_pending_build();
  void take_launch(const Command& command);

  const Model& model_;
  LaunchCounts own_counts_;
  LaunchCounts* shared_counts_;
  std::uint64_t launch_number_ = 0;
  std::unordered_map<Serial, std::uint64_t> gated_launch_numbers_;
  std::optional<PendingBuild> pending_build_;
};

// They cover the region in order, by its packed offsets.
Runs runs_of(const Allocation& allocation, const Region& region);
inline Runs runs_of(const Access& access) { return runs_of(*access.allocation, access.region); }
// The same for one of `command.recorded->results`, by offsets in its blob.
Runs runs_of_result(const Command& command, const Data& result);

// Never null. What is not known of it is empty or unknown.
std::shared_ptr<const TypedParameter> parameter_of(const Kernel& kernel, std::size_t index);
// "2.5" for a float, and the plain bytes if the type is unknown.
std::string argument_value_text(const Kernel& kernel, std::size_t index, std::string_view bytes);

}  // namespace clmimic::values
