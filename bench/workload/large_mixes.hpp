// Runs of calls on buffers of 16 MiB, in which a check's cost for each byte is what there is to measure.

#pragma once

#include <CL/cl.h>

#include <string>

namespace clmimic::bench {

// Prints the rounds made, the seconds that they took after one that is not timed, and a checksum.
void time_large_mix(const std::string& name, cl_uint rounds);

}  // namespace clmimic::bench
