// What a step keeps of its kernel and its command.
#pragma once

#include "replayer/diff/step.hpp"

namespace clmimic::diff {

void keep_arguments(const Kernel& kernel, Step& step);
// As the command is about to run.
void keep_memory(const Command& command, Step& step);

// Of the function, the kernel and the arguments that mean the same on every machine.
std::uint64_t digest_of_arguments(const Step& step);
std::uint64_t digest_of_uploads(const Step& step);
std::uint64_t digest_of_results(const Step& step);
std::size_t weight_of(const Step& step);

template <typename... Parts>
std::uint64_t mix(const Parts&... parts) {
  return combine(parts...).low;
}

}  // namespace clmimic::diff
