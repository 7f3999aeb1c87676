// `show --extract`: a trace's code and data as files.
#pragma once

#include "replayer/inspect/filter.hpp"
#include "replayer/inspect/folder.hpp"
#include "replayer/inspect/output.hpp"

namespace clmimic::inspect {

struct ExtractionOptions {
  static constexpr std::uint64_t default_limit = 1000;
  // The listing of what was written is kept in memory.
  static constexpr std::uint64_t max_limit = 100'000;

  std::string directory;
  bool replace = false;
  bool raw = true;
  bool npy = true;
  // Of transfers.
  std::uint64_t limit = default_limit;
  bool json = false;
};

// Writes the files and lists them. If the trace is damaged, it keeps those that are whole and then throws a Failure.
void extract(Output& out, const Trace& trace, const Survey& survey, const Filter& filter,
             const ExtractionOptions& options);

// Its two halves.

// Of the programs that the selected calls name, or whose kernels they do.
void extract_programs(Folder& folder, const Trace& trace, const Survey& survey, const Filter& filter);

struct TransfersLeftOut {
  bool any_beyond_limit = false;
  // Those whose contents the trace does not have.
  std::uint64_t dropped = 0;
};
// For a kernel: what had been sent to the memory that its launches use, and what was read of their results.
void extract_transfers(Folder& folder, const Trace& trace, const Survey& survey, const Filter& filter,
                       const ExtractionOptions& options, TransfersLeftOut& left_out);

// "process-2-". Empty for the first process, since numbers begin again in each.
std::string process_prefix(std::uint32_t process);

}  // namespace clmimic::inspect
