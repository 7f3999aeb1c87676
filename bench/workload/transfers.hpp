// Large blocking transfers, and nothing else.

#pragma once

#include <cstdint>

#include "bench/workload/fixture.hpp"

namespace clmimic::bench {

enum class Content {
  random,  // cannot be compressed
  floats,  // a noisy signal: the exponents compress, and the mantissas hardly do
};

// Uploads one block and reads it back, over and over, until `bytes` have moved.
void transfer_repeated_data(Fixture& fixture, Content content, std::uint64_t bytes);

// Uploads `bytes` of which no part was seen before.
void transfer_new_data(Fixture& fixture, Content content, std::uint64_t bytes);

// Each new block is uploaded, changed throughout by the kernel "add", and read back.
void process_new_data(Fixture& fixture, Content content, std::uint64_t bytes);

}  // namespace clmimic::bench
