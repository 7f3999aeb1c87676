// Build logs in the words of the profile's driver, and the note about one that the program never read.
#pragma once

#include "sim/program/protocol.hpp"
#include "sim/runtime/core/text_fields.hpp"

namespace clmimic::sim {

class Program;

// `pattern` once for each kernel.
std::string for_each_kernel(std::string_view pattern, const std::vector<KernelInfo>& kernels);

// Every field that a log's pattern may have, but for those of limits.
Fields log_fields(const Program& program, std::string_view device_name, const std::string& options,
                  const Outcome& outcome);

// As Clang does, if the driver lets it.
void print_diagnostic_count(const Outcome& outcome);

// The log is shown when the program is released or the process exits, unless it is forgotten before.
void remember_unread_log(const Program& program, std::string_view call, cl_int error, const std::string& log);
void forget_unread_log(const Program& program);
void show_unread_log(const Program& program);

}  // namespace clmimic::sim
