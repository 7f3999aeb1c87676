// What the recorder must remember about memory: SVM allocations, and the host memory that objects use directly.
//
// Each function takes the recorder's lock itself, unless it says otherwise.
#pragma once

#include "icd/transfers.hpp"
#include "recorder/recording.hpp"

namespace clmimic {

struct WatchedRoot {
  WatchedRoot(WatchedMemory& all, const Region& host) : watch(all, host) {}

  Watch watch;
  // How many commands may be writing to each range.
  std::map<Range, std::size_t> writers;
  // The driver has been seen to work in this memory, rather than in a copy.
  bool device_writes_here = false;
};

// A command's use of watched memory. Made and destroyed under the recorder's lock.
struct WatchedUse {
  std::shared_ptr<WatchedRoot> root;
  Word object = 0;
  Range range;
  bool writes = false;
  // It is counted among the root's writers.
  bool is_under_way = false;
};

// Answers from the tables here where it can, and otherwise asks the driver.
class RecorderCatalogue final : public MemoryCatalogue {
 public:
  explicit RecorderCatalogue(const Invocation& invocation) : invocation_(invocation) {}
  [[nodiscard]] MemoryLayout layout_of(Word memory) const override;
  [[nodiscard]] Word svm_allocation_at(Word address) const override;

 private:
  const Invocation& invocation_;
};

// Each runs the call.
void record_memory_creation(Invocation& invocation);
void record_svm_allocation(Invocation& invocation);
void record_kernel_argument(Invocation& invocation);

// These come before the driver is called, since it may give the address to another thread at once.
void track_memory_reference(Word memory, int change);
void track_svm_free(Word address);
// `original` is the kernel that it is a clone of, or zero.
void track_new_kernel(Word kernel, Word original);

// The caller holds the recorder's lock for these.
void track_svm_mapping(Word allocation, int change);
std::vector<WatchedUse> watched_uses(const Call& call, const Transfer& transfer);
WatchedMemory& all_watched_memory();

}  // namespace clmimic
