// The compiler as the runtime sees it, behind the cache. Any thread may call these.
#pragma once

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// `bitcode` is that which a LowerRequest names. Throws a Failure only if there is no compiler to run.
Outcome run_compiler(const Request& request, std::string_view bitcode = {});

// The same, but only if the cache has it.
std::optional<Outcome> cached_outcome(const Request& request);

struct CompilerAnswer {
  Outcome outcome;
  // Names the request.
  Digest key;
  bool was_cached = false;
};

// The same, for a profile that imitates a driver's own cache. One that `ignores_headers` gives an earlier success even
// if the files that it read have changed.
CompilerAnswer consult_compiler(const Request& request, bool ignores_headers, std::string_view bitcode = {});

// What the compiler is told of a path. Devices and pipes count as missing, since reading one might never end.
FileAnswer find_file(const std::string& path);

// Names this compiler's answer to a question, or what it makes for a target.
Digest stamp_for(std::string_view encoded);

}  // namespace clmimic::sim
