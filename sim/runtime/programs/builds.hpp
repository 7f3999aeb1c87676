// What building, compiling and linking share. Each is over, and has called back, by the time that its call returns.
#pragma once

#include <functional>

#include "sim/program/protocol.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {

using BuildCallback = void (*)(cl_program, void*);

// Makes one device's build. That comes with the program's earlier binary and state, and its options.
using BuildStep = std::function<Status(const Device& device, Build& build)>;

Status require_callback(BuildCallback callback, const void* user_data);
Status require_tool(const std::vector<Ref<Device>>& devices, cl_device_info tool, Rule availability);
Result<std::vector<Ref<Program>>> listed_programs(const Context& context, std::span<const cl_program> handles,
                                                  Rule given);

inline std::string text_of(const char* options) { return options == nullptr ? "" : options; }

// Fails only if the builds can't begin. Otherwise every device gets its turn, so that each has a log, and the value is
// the first one's error.
Result<cl_int> run_builds(Program& program, const std::vector<Ref<Device>>& devices, const char* options,
                          const BuildStep& step);

// Gives the build the compiler's binary and log, or else the log and the state of its failure. `log` is the pattern
// for a success.
Status accept_outcome(Outcome outcome, const Program& program, const Device& device, Rule success, const Text& log,
                      Build& build);

}  // namespace clmimic::sim
