// What each of the launcher's commands is made of.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "icd/settings.hpp"

namespace clmimic {

// Declares a command's options, and keeps the parsing library out of the commands' own files.
class CommandLine {
 public:
  virtual ~CommandLine() = default;

  virtual void add_flag(const Setting& setting, bool& value) = 0;
  virtual void add_text(const Setting& setting, std::string_view placeholder, std::string& value, bool is_required) = 0;
  virtual void add_list(const Setting& setting, std::string_view placeholder, std::vector<std::string>& values) = 0;
  virtual void add_count(const Setting& setting, unsigned& value) = 0;
  virtual void add_seconds(const Setting& setting, double& value) = 0;
  // The program and its arguments, which come last.
  virtual void add_program(std::vector<std::string>& words) = 0;
};

// Returns the exit status, or throws a Failure.
using Action = std::function<int()>;

// Each declares its options, and returns what to do once they have been parsed.
Action run_command(CommandLine& options);
Action matrix_command(CommandLine& options);
Action sweep_command(CommandLine& options);
Action record_command(CommandLine& options);
Action replay_command(CommandLine& options);
Action rerun_command(CommandLine& options);
Action profiles_command(CommandLine& options);
Action show_command(CommandLine& options);
Action export_command(CommandLine& options);
Action diff_command(CommandLine& options);
Action trim_command(CommandLine& options);
Action probe_command(CommandLine& options);

}  // namespace clmimic
