// Workloads that compile and run kernels. Each prints its seconds, and a checksum that every driver should agree on to
// three digits.

#pragma once

#include <cstddef>
#include <string_view>

namespace clmimic::bench {

// The median time of `launches` launches of one of kernel_cases(), after one that is not timed. The bytes of its
// input and output and the process's peak resident bytes follow the checksum.
void time_kernel(std::string_view name, std::size_t percent_of_range, std::size_t launches, bool has_idle_queue);

// The time to build `count` different programs of `statements` statements, and to run each once.
void time_programs(std::size_t count, std::size_t statements);

}  // namespace clmimic::bench
