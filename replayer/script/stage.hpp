// What the parts that write a script share.
#pragma once

#include "icd/report.hpp"
#include "replayer/script/order.hpp"
#include "replayer/script/script.hpp"
#include "replayer/script/svm_table.hpp"
#include "traces/limits.hpp"

namespace clmimic::script {

// The most host memory that one call may span.
constexpr Word max_block_size = limits::data_bytes;

// Why a call can't be issued. If it failed when it was recorded, it is left out; otherwise the script ends there.
class Obstacle : public Failure {
 public:
  using Failure::Failure;
};

struct Stage {
  Stage(Draft& of_draft, const Model& of_model, ScriptOptions with_options)
      : draft(of_draft), model(of_model), trace(of_model.knowledge.trace), options(std::move(with_options)) {}

  Draft& draft;
  const Model& model;
  const Trace& trace;
  const ScriptOptions options;
  Names names{draft, model};
  Order order{draft, names};
  SvmTable svm;
  // What to write before the call with each number, or at the end.
  std::multimap<Serial, std::function<void()>> later;
};

// Whether other threads, or callbacks, began calls while this one was in progress.
inline bool overlapped_others(const RecordedCall& recorded) { return recorded.finished_before > recorded.serial + 1; }

// Where a region ends, with no wrapping round. Throws an Obstacle if that is past max_block_size.
Word checked_end(const Region& region);

// For a call's own use. Throws an Obstacle if the call failed and the size is one that only provokes an error.
BlockRef allocate_for(Stage& stage, const Call& call, Word size, Word alignment = Draft::usual_alignment);

// The call as it was recorded, but for what only the caller can place: host memory, an SVM pointer that lies in no
// allocation, and program code, options and headers. Those are null. Throws an Obstacle if an array is too long to
// pass.
Issue translate(Stage& stage, const RecordedCall& recorded);

}  // namespace clmimic::script
