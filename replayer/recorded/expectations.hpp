// What one recorded process says will happen.
//
// The recording is read only as far as the live program needs, and what the program has used is dropped. So memory
// grows with how far the two are out of step, not with the trace, and it is capped: that is the horizon.
// It moves only when the program would otherwise diverge at something that the recording has.
#pragma once

#include "replayer/recorded/answer_table.hpp"
#include "replayer/recorded/follower.hpp"
#include "replayer/recorded/outcome_pool.hpp"

namespace clmimic {

// The last command that a thread ran.
struct ThreadPosition {
  Digest key;
  Serial serial = 0;
  std::uint32_t recorded_thread = 0;
  bool has_run_any = false;
};

class Expectations final : private FollowerListener {
 public:
  // With `may_skip`, commands that the program leaves out are dropped at the horizon.
  Expectations(Knowledge& knowledge, std::uint32_t process, bool may_skip)
      : follower_(knowledge, process), process_(process), may_skip_(may_skip) {}

  // Reads until `find` gives something, and returns that. Gives nothing at the end and at the horizon.
  template <typename Find>
  auto seek(Find&& find) {
    auto found = find();
    while (!found && read_next()) {
      found = find();
    }
    return found;
  }

  AnswerRef take_answer(const Digest& key) {
    return seek([&] { return answers.take(key); });
  }
  // At the horizon: moves it, if a call or a command with this key lies beyond. False if none does.
  bool widen_horizon_to(const Digest& key);

  // Looks no further than the thread's next command.
  AnswerRef take_nearby_answer(const Digest& key, const ThreadPosition& thread);
  // What is known of a query from any time in the recording.
  [[nodiscard]] AnswerRef fact(const Digest& key) const;

  [[nodiscard]] std::uint32_t process() const { return process_; }
  [[nodiscard]] bool is_at_end() const { return is_at_end_; }
  // The program has issued every command that there is.
  [[nodiscard]] bool is_used_up() const { return is_at_end_ && outcomes.oldest() == nullptr; }
  [[nodiscard]] bool has_several_threads() const { return threads_.size() > 1; }
  [[nodiscard]] bool shares_memory_among_threads() const { return shares_memory_; }
  // When the recording ends, the device may still be working.
  [[nodiscard]] bool ends_with_work_in_flight() const { return has_work_in_flight_; }
  [[nodiscard]] bool loads_foreign_binaries() const { return loads_foreign_binaries_; }
  [[nodiscard]] std::optional<int> exit_status() const { return follower_.reader.exit_status(); }
  [[nodiscard]] std::uint64_t longest_wait_nanoseconds() const { return longest_wait_; }
  // About where in the recording the program is.
  [[nodiscard]] Serial position() const;

  AnswerTable answers;
  OutcomePool outcomes;

 private:
  bool read_next();
  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_execution(const Command& command) override;
  void add_query(const RecordedCall& recorded, const Digest& key);
  bool add_event_query(const RecordedCall& recorded);

  Follower follower_;
  const std::uint32_t process_;
  const bool may_skip_;

  std::unordered_map<Digest, AnswerRef, DigestHash> facts_;
  // Those about objects that come and go, which are forgotten when there are too many.
  std::unordered_map<Digest, AnswerRef, DigestHash> passing_facts_;
  std::unordered_map<std::uint32_t, ThreadPosition> threads_;
  Answer answer_;

  static constexpr std::size_t horizon_step = 96U << 20U;
  std::size_t horizon_ = horizon_step;
  Serial newest_ = 0;
  std::uint64_t longest_wait_ = 0;
  bool is_at_end_ = false;
  bool shares_memory_ = false;
  bool has_work_in_flight_ = false;
  bool loads_foreign_binaries_ = false;
};

}  // namespace clmimic
