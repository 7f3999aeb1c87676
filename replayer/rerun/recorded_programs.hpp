// The sources in a trace, for edits to be matched with.
#pragma once

#include <set>

#include "replayer/script/recipes.hpp"

namespace clmimic::rerun {

struct RecordedProgram {
  Blob source;
  // Each way in which it was built, once.
  std::vector<script::RecipeRef> builds;
};

using RecordedPrograms = std::map<script::ProgramPlace, RecordedProgram>;

// As far as the trace is whole.
RecordedPrograms read_programs(const Trace& trace);

// "2", or "3.2" for a program of the fourth of several processes.
std::string program_label(const Trace& trace, script::ProgramPlace place);
// What `show --extract` calls its files, as in "program-2".
std::string file_stem(script::ProgramPlace place);

// The programs that have most nearly the kernels that `text` defines. Equal sources match together. Throws a Failure,
// about the file `path`, if there is none, or if several different ones are equally near.
std::vector<script::ProgramPlace> match_by_kernels(const Trace& trace, const RecordedPrograms& programs,
                                                   const std::string& path, std::string_view text);

}  // namespace clmimic::rerun
