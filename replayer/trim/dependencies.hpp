// Follows a recorded process, and writes down what each call needs: its objects as they were made, built and given
// their arguments, and the commands that wrote the memory which it reads. The order of commands is left to fates.hpp.
#pragma once

#include "replayer/recorded/follower.hpp"
#include "replayer/trim/goal.hpp"
#include "replayer/trim/memory_history.hpp"
#include "replayer/trim/side_table.hpp"

namespace clmimic::trim {

// Programs that were loaded from binaries which this process did not make.
using ForeignBinaries = std::vector<std::pair<Node, Digest>>;

class Dependencies final : public FollowerListener {
 public:
  Dependencies(const Model& model, const Goal& goal, DependencyLog& log) : model_(model), goal_(goal), log_(log) {}

  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_object(const RecordedCall& recorded, const Made& made) override;
  void on_enqueue(const RecordedCall& recorded, const Command& command) override;
  void on_execution(const Command& command) override;

  ForeignBinaries foreign_binaries;

 private:
  struct Facts {
    Node made = 0;
    // The last call that changed it, as a build does, or else `made`.
    Node state = 0;
    // An event's queue, a memory object's first command, or a program's last launch that may have set its variables.
    Node related = 0;
    // A kernel's, by index, with the calls of clSetKernelExecInfo in `state`.
    std::vector<Node> arguments;
  };
  struct Enqueued {
    Node node = 0;
    bool is_wanted = false;
  };
  struct HostChange {
    std::shared_ptr<Allocation> allocation;
    Region region;
  };

  Facts* facts_of(Word handle);
  Node made(Word handle);
  void need_object(Word handle);
  void need_pointer(Word address);
  void need_parameters(const Call& call);
  void need_arguments(Word kernel);
  void need_code(const RecordedCall& recorded);
  void need_living_memory();
  void list_awaited(const Call& call);
  void choose_part(const RecordedCall& recorded);
  void choose_query_part(const RecordedCall& recorded);
  [[nodiscard]] bool is_wanted(const RecordedCall& recorded) const;
  void append_call(const RecordedCall& recorded);
  void note_effects(const RecordedCall& recorded);
  void note_binaries(const RecordedCall& recorded);
  void apply_host_changes(Node writer);
  // Returns whether the host gets the chosen launch's results from it, or they are copied.
  bool need_contents(const Command& command);
  void note_writes(const Command& command, MemoryHistory::Source source);

  const Model& model_;
  const Goal& goal_;
  DependencyLog& log_;

  Entry entry_;
  Node node_ = 0;
  std::vector<HostChange> host_changes_;

  SideTable<Object, Facts> objects_;
  SideTable<Allocation, MemoryHistory> contents_;
  SideTable<MappedRegion, Node> maps_;
  // The recorder describes only the first kernel of each name in a program, and the first context's image formats.
  SideTable<Object, std::map<std::string, Node, std::less<>>> first_kernels_;
  Node first_context_ = 0;
  std::map<Word, Node> svm_;
  // For a call that uses a handle after its release.
  std::unordered_map<Word, Node> released_;
  std::unordered_map<Digest, Node, DigestHash> binaries_;
  Enqueued enqueued_;
  std::unordered_map<Serial, Enqueued> gated_;
};

}  // namespace clmimic::trim
