// A reproducer while it is being written: its statements so far, and all that they need.
#pragma once

#include "replayer/export/reproducer/data_files.hpp"
#include "replayer/export/reproducer/loop_folder.hpp"
#include "replayer/export/reproducer/result_types.hpp"
#include "replayer/export/reproducer/support_text.hpp"
#include "replayer/export/reproducer/variables.hpp"

namespace clmimic::exporting {

class Draft {
 public:
  Draft(const std::filesystem::path& folder, const values::Tolerance& tolerance, std::set<ObjectKind> used_late);

  void add(CText statement);
  // The next statement comes after a blank line.
  void end_paragraph() { ends_paragraph_ = true; }
  // Writes main.c, which begins with `introduction`, and the files beside it. Returns its lines of statements.
  std::uint64_t finish(std::string_view introduction);

  Variables variables;
  DataFiles data;
  ResultTypes types;
  SupportText support;
  // Declarations of the few variables that hold no object.
  std::set<std::string_view> scratch;

 private:
  void add_to_function(const CText& statement);
  void end_function();

  std::filesystem::path folder_;
  LoopFolder outer_loops_;
  LoopFolder inner_loops_;
  bool ends_paragraph_ = false;

  // Declarations come first and are known last, so finished functions wait in a file.
  FileWriter functions_;
  std::uint64_t function_count_ = 0;
  std::string function_;
  std::uint64_t lines_ = 0;
  std::uint64_t lines_before_function_ = 0;
};

}  // namespace clmimic::exporting
