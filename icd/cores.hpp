#pragma once

#include <sched.h>

namespace clmimic {

// Those that this thread may run on, which in a container are often fewer than the machine has.
inline unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace clmimic
