#pragma once

#include "icd/undone_work.hpp"

namespace clmimic::sim {

// What the check for failed calls asks of the simulator's kernels.
const KernelKnowledge& kernel_knowledge();

}  // namespace clmimic::sim
