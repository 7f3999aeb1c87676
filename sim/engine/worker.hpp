#pragma once

#include <functional>

#include "sim/engine/observations.hpp"

namespace clmimic::sim {

// Runs batches on the calling thread until the job has none left. `after_each` is called between them.
void work_on(Job& job, Observations& observations, const std::function<void()>& after_each);

}  // namespace clmimic::sim
