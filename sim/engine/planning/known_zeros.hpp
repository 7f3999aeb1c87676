#pragma once

#include "sim/program/kernel_code.hpp"

namespace clmimic::sim {

// By value: how many of its lowest bits are always zero, up to 64.
std::vector<std::uint8_t> count_known_zeros(const KernelCode& code);

}  // namespace clmimic::sim
