#pragma once

#include "sim/engine/fragment.hpp"

namespace clmimic::sim {

// For the fragments of a batch that have stopped at barriers, when no other can come, and before any goes on.
void notice_barrier(BatchState& batch, std::span<const Fragment* const> arrived);

}  // namespace clmimic::sim
