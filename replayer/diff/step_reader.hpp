// Reduces one recorded process to its steps, in bounded memory.
#pragma once

#include "icd/progress.hpp"
#include "replayer/diff/side.hpp"
#include "replayer/values/provenance.hpp"

namespace clmimic::diff {

class StepReader final : private FollowerListener {
 public:
  // `earlier_launches` are those of the processes before this one.
  StepReader(Side& side, std::uint32_t process, values::LaunchCounts earlier_launches, Progress& progress);

  // Null at the end, or where the trace is damaged.
  std::unique_ptr<Step> next();

  [[nodiscard]] Side& side() const { return side_; }
  [[nodiscard]] std::uint32_t process() const { return process_; }
  [[nodiscard]] std::uint64_t steps_read() const { return steps_read_; }
  [[nodiscard]] std::uint64_t calls_left() const;
  // Equal for two processes whose steps have the same inputs and the same results, in any order.
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }
  [[nodiscard]] const values::LaunchCounts& launches() const { return launches_; }
  [[nodiscard]] std::optional<int> exit_status() const { return follower_.reader.exit_status(); }

 private:
  // What a thread did last.
  struct Trail {
    std::uint64_t round = 0;
    std::uint64_t upload = 0;
    std::uint64_t launch = 0;
    std::uint64_t command = 0;
  };

  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_enqueue(const RecordedCall& recorded, const Command& command) override;
  void on_execution(const Command& command) override;
  void on_object(const RecordedCall& recorded, const Made& made) override;

  bool advance();
  void hear_log(const Call& call);
  [[nodiscard]] bool is_step(const RecordedCall& recorded) const;
  void describe_build(const Call& call, const Code& code, Step& step);
  void give_keys(Step& step, const RecordedCall& recorded, const Digest& key);
  void emit(std::unique_ptr<Step> step);

  Side& side_;
  std::uint32_t process_;
  Progress& progress_;
  Knowledge knowledge_;
  Follower follower_;
  values::LaunchCounts launches_;
  values::Provenance provenance_;
  Surveyor surveyor_;

  // That of the call being followed, those that user events hold back, and those that are complete.
  std::unique_ptr<Step> current_;
  std::map<Serial, std::unique_ptr<Step>> gated_;
  std::deque<std::unique_ptr<Step>> ready_;

  std::unordered_map<std::uint32_t, Trail> trails_;
  std::unordered_map<std::uint64_t, std::uint64_t> rounds_;
  // By the program's handle: how it was made, and its last build.
  std::unordered_map<Word, std::pair<std::string_view, Digest>> origins_;
  std::unordered_map<Word, std::weak_ptr<BuildRecord>> builds_;
  bool has_ended_ = false;
  std::uint64_t calls_read_ = 0;
  std::uint64_t steps_read_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace clmimic::diff
