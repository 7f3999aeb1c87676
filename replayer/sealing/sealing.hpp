// Makes a stranger's program fit for any compiler: one text that reads no file, and options that name none.
// docs/untrusted-traces.md says what that does and does not promise.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "icd/source/includes.hpp"

namespace clmimic {

// The maintainer's own text, in place of a recorded one. Logs and findings call it by `file_name`.
struct EditedFile {
  std::string file_name;
  std::string text;
};

struct ProgramEdits {
  std::optional<EditedFile> source;
  // By the name that the recording has for the header. A name that it lacks adds a header.
  std::map<std::string, EditedFile> headers;
};

// What one clBuildProgram or clCompileProgram read.
struct RecordedBuild {
  std::string_view source;
  std::string_view options;
  // Code::headers, whole and in order.
  std::span<const Header> headers;
  // From embedded_headers(). They are inlined too, so the sealed source is compiled with no input headers.
  std::span<const Header> embedded;
};

struct SealedOptions {
  std::string text;
  // Those whose loss may change the build, fit for a terminal. -I and the like, whose work is done, are not listed.
  std::vector<std::string> dropped;
};

struct SealedProgram {
  // The recorded source itself, if it names no file and all the macros of its options are plain.
  std::string source;
  SealedOptions options;
};

// A header that the recording lacks becomes an #error, so it matters only where the compiler would have read it.
// Throws a Failure if the text would be too large, or if its inline assembly asks for a file.
SealedProgram seal_program(const RecordedBuild& build, const ProgramEdits& edits = {});

// For a call with no source: clLinkProgram, or the build of a binary.
SealedOptions seal_options(std::string_view options);

}  // namespace clmimic
