// The steps for commands: their host memory, and the results to expect once they are known to have ended.
#pragma once

#include "replayer/script/lent_memory.hpp"
#include "replayer/script/open_reads.hpp"
#include "replayer/script/waits.hpp"

namespace clmimic::script {

// A result that is due when its command has ended.
struct DueResult {
  Expect expect;
  // What it names, which is not to be forgotten first.
  NameRef memory;
  std::vector<BlockRef> pointed_to;
  // Null unless it is that of a read.
  std::shared_ptr<const OpenRead> read;
  // Until its runs are known.
  std::shared_ptr<Allocation> allocation;
};

// A map that the driver accepted.
struct OpenMap {
  std::shared_ptr<MappedRegion> recorded;
  BlockRef block;
  Span span;
  std::shared_ptr<Loan> loan;
  bool has_ended = false;
  bool is_unmapped = false;
  // Its unmap was enqueued first, behind a user event.
  std::optional<Blob> late_upload;
  Gates unmap_gates;
};

// All that one command's steps are made from.
struct Plan {
  const RecordedCall& recorded;
  // Null if the call failed, or never returned.
  const Command* command;
  Issue issue;
  // Each is told whether the wait succeeded.
  std::vector<std::function<void(bool)>> when_ended = {};
  Word bytes_kept = 0;
  bool fills_host_memory = false;

  void keep(const BlockRef& block);
};

class Commands {
 public:
  Commands(Stage& stage, LentMemory& lent, Waits& waits) : stage_(stage), lent_(lent), waits_(waits) {}

  void enqueue(const RecordedCall& recorded, const Command* command);
  // Describes the results of a command that the model has run.
  void describe_results(const Command& command);
  // The program is letting go of a memory object, and so of its maps.
  void end_maps_of(const Memory& memory);

 private:
  // In commands.cpp.
  void issue(Plan& plan);
  void stand_in_for_native_kernel(Plan& plan);
  void stand_in_with_marker(Plan& plan) const;
  void expect_status(Plan& plan);

  // In transfers.cpp.
  void place_transfer(Plan& plan);
  void place_upload(Plan& plan, std::uint8_t parameter, const Region& recorded);
  void place_download(Plan& plan, std::uint8_t parameter, const Region& recorded, const Place& source);
  void begin_map(Plan& plan, const Transfer& transfer);
  void end_map(Plan& plan);
  [[nodiscard]] std::shared_ptr<OpenMap> map_to_end(const Plan& plan) const;

  // In results.cpp.
  // Null if the trace lacks the bytes.
  std::shared_ptr<DueResult> due_result(const Plan& plan, const Data* data, const Place& source);
  void expect(Plan& plan, const std::shared_ptr<DueResult>& due, const BlockRef& block, const Span& span);
  void watch_lent_memory(Plan& plan);
  void read_back(DueResult& due, const Loan& loan, const std::shared_ptr<Queue>& queue, const Memory* memory);

  Stage& stage_;
  LentMemory& lent_;
  Waits& waits_;
  OpenReads open_reads_;
  std::unordered_map<const MappedRegion*, std::shared_ptr<OpenMap>> maps_;
  // By their command's call, until the model has run that.
  std::multimap<Serial, std::shared_ptr<DueResult>> undescribed_;
};

}  // namespace clmimic::script
