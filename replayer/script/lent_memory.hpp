// Host memory that a device uses directly: that of CL_MEM_USE_HOST_PTR objects, and SVM.
#pragma once

#include "replayer/script/stage.hpp"

namespace clmimic::script {

// Writes a Put, unless the bytes do not fit the span.
void put(Stage& stage, const Span& to, const Blob& blob, Range part);
inline void put(Stage& stage, const Span& to, const Blob& blob) { put(stage, to, blob, {0, blob.size}); }

// Where one allocation's bytes lie on the host.
struct Loan {
  BlockRef block;
  Region region;
  // What the recorded process last had there, as far as the trace shows.
  Storage recorded;
  // Commands that may write it and are not known to have ended, and maps that are open.
  Word writers = 0;
  Word maps = 0;

  // Takes note of recorded bytes, by offsets in the allocation. With no blob, they are unknown.
  void note(const Region& part, const Blob* blob);
};

class LentMemory {
 public:
  explicit LentMemory(Stage& stage) : stage_(stage) {}

  // Gives a call that creates a buffer or an image the memory at its host pointer. That is kept until the result goes.
  BlockRef provide(const RecordedCall& recorded, Issue& issue);
  // For the object that the call has made.
  void bind(const Memory& memory);
  void add_svm(const RecordedCall& recorded, const BlockRef& block);
  void forget(const Object& object);

  // Null for memory that is only the device's.
  [[nodiscard]] std::shared_ptr<Loan> loan_of(const Allocation* allocation) const;
  // Where a command is to write, if the recorded region lies within lent memory. What was there becomes unknown.
  Spot claim(const Region& recorded);

  // Writes the changes that the program made with no call, which the recorder found before this one.
  void put_changes(const RecordedCall& recorded);

 private:
  // Objects that were made over the same memory share it.
  struct Stretch {
    Word start = 0;
    Spot spot;
    Word size = 0;
    std::vector<std::weak_ptr<Loan>> loans;
  };
  struct Entry {
    std::weak_ptr<Allocation> allocation;
    std::shared_ptr<Loan> loan;
    std::shared_ptr<Stretch> stretch;
  };

  [[nodiscard]] std::shared_ptr<Stretch> stretch_around(Word start, Word size) const;
  void put_change(Loan& loan, const Data& change);

  Stage& stage_;
  std::unordered_map<const Allocation*, Entry> entries_;
  std::unordered_map<const Object*, const Allocation*> allocations_;
  std::map<Word, std::weak_ptr<Stretch>> stretches_;
  std::size_t sweep_at_ = 0;
  // From provide, for bind.
  Entry unbound_;
};

}  // namespace clmimic::script
