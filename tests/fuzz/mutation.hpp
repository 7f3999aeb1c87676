// Changes a trace and seals it again, so that the change gets past the checksums and the compression.
#pragma once

#include <functional>
#include <string>

namespace clmimic::fuzzing {

// The engine's own way to change bytes. libFuzzer's knows which values the code has compared them with.
using ByteMutator = std::function<void(std::string&)>;

// The same trace and seed give the same result. `donor` may be empty, or is another trace to take calls from.
std::string mutate(std::string_view trace, std::string_view donor, unsigned seed, const ByteMutator& mutate_bytes = {});

// Without the recorder's many answers about devices, which take most of the time to read and differ little.
std::string shortened(std::string_view trace);
// With the index that only a large trace would get.
std::string indexed(std::string_view trace);

}  // namespace clmimic::fuzzing
