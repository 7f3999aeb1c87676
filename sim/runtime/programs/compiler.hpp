// The compiler as the runtime sees it, behind the cache. Any thread may call these.
#pragma once

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// `bitcode` is that which a LowerRequest names. Throws a Failure only if there is no compiler to run.
Outcome run_compiler(const Request& request, std::string_view bitcode = {});

// What the compiler is told of a path. Devices and pipes count as missing, since reading one might never end.
FileAnswer find_file(const std::string& path);

// Names this compiler's answer to a question, or what it makes for a target.
Digest stamp_for(std::string_view encoded);

}  // namespace clmimic::sim
