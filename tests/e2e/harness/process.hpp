// Runs a command with a time limit, and collects what it printed.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace e2e {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

struct Command {
  Arguments arguments;
  // Added to this process's own, from which all settings of OpenCL and clmimic are removed.
  Environment environment = {};
  std::filesystem::path directory = {};
  // Stands in for a full disk: no file can grow past this many bytes. Zero is no limit.
  std::size_t file_size_limit = 0;
};

struct Outcome {
  int status = 0;  // 128+N after signal N, as a shell reports it.
  std::string out;
  std::string err;
};

// The command runs in a process group of its own, which is killed when this object goes. Waits throw at the limit.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  Outcome wait() const;
  // Waits for a whole line of standard output that starts with `prefix`, and returns the rest of it.
  std::string wait_for_line(const std::string& prefix) const;

 private:
  int out_;
  int err_;
  pid_t id_;
};

}  // namespace e2e
