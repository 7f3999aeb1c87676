// The sources, headers, options, logs and binaries in a trace.
#pragma once

#include "replayer/inspect/selection.hpp"

namespace clmimic::inspect {

struct ProgramPart {
  enum class Kind : std::uint8_t { source, header, options, log, binary, il };

  Kind kind{};
  std::uint32_t process = 0;
  Serial call = 0;
  // As in program#N. Zero if the call failed to make it.
  std::uint64_t program = 0;
  // Of a header among its build's, or of a binary's device.
  Word index = 0;
  // A header's, as it was included.
  std::string_view name;
  // Options and logs are `text`, and the others are `blob`.
  std::string_view text;
  const Blob* blob = nullptr;

  [[nodiscard]] Word size() const { return blob != nullptr ? blob->size : text.size(); }
};

// The calls that have parts, or that join programs.
Filter calls_with_programs();

// Leaves out options, logs and binaries that are empty.
void for_each_part(const Trace& trace, const Selected& selected, const std::function<void(const ProgramPart&)>& visit);

// The number of the program that a call makes or names. Zero if there is none.
std::uint64_t program_of(const Selected& selected);

// "the source of program#2", "header 'util.h' of program#2".
std::string describe_part(const ProgramPart& part);

}  // namespace clmimic::inspect
