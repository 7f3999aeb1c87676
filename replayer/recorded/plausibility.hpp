// Refuses a recorded call that no driver could have accepted, or that is past a limit, before anything acts on it.
//
// A live call gets an answer only from a recorded one with the same arguments, so this guards a replayed program too.
#pragma once

#include "replayer/model/model.hpp"
#include "traces/call_reader.hpp"

namespace clmimic {

// Each throws a Failure.
class Plausibility {
 public:
  explicit Plausibility(const Model& model);

  // Before its code is read.
  void check_call(const RecordedCall& recorded);
  static void check_object(const RecordedCall& recorded, const Object& object);
  void check_command(const RecordedCall& recorded, const Command& command);

  // For work that grows with the number of objects, and so could be quadratic.
  void count_searches(Word objects);

 private:
  void check_code(const RecordedCall& recorded);
  [[nodiscard]] Word text_size_of(Word program) const;

  const Model& model_;
  Word file_size_;
  Word code_bytes_ = 0;
  Word searches_ = 0;
};

}  // namespace clmimic
