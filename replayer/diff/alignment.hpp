// Pairs the steps of two processes, in linear time and bounded memory.
//
// Each side has a window of steps. Those that are most alike are paired first, each with the earliest of its kind that
// is free. Places in the sequence count only through the keys, so the order in which threads ran does not.
#pragma once

#include "replayer/diff/step_reader.hpp"

namespace clmimic::diff {

class AlignmentListener {
 public:
  virtual ~AlignmentListener() = default;
  // As nearly in the order of the calls as the pairs allow.
  virtual void on_pair(const Step& a, const Step& b) = 0;
  virtual void on_single(const Side& side, const Step& step) = 0;
};

// Either may be null, for a process that the other trace lacks.
void align(StepReader* a, StepReader* b, AlignmentListener& listener);

}  // namespace clmimic::diff
