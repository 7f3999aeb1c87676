// Host memory for a trace's transfers.
//
// A false trace can have a block freed while a command is still to write it. So what is freed here stays mapped, and is
// never given out for anything else.
#pragma once

#include <deque>
#include <vector>

#include "icd/file.hpp"
#include "icd/opencl.hpp"

namespace clmimic::rerun {

class Arena {
 public:
  // Zeroed, and aligned to a page or to its own size.
  char* allocate(Word size);
  void free(char* data, Word size);

 private:
  std::deque<Mapping> mappings_;
  // By the logarithm of their sizes.
  std::array<std::vector<char*>, 64> unused_;
};

}  // namespace clmimic::rerun
