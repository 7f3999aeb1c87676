// Answers the ICD's requests, one at a time.
#pragma once

#include <memory>

#include "sim/compiler/source_files.hpp"
#include "sim/program/protocol.hpp"

namespace clmimic::sim {

class Service {
 public:
  Service(FileFinder find, std::function<std::string()> fetch_bitcode);
  ~Service();

  Outcome answer(const Request& request);
  // Frees what the last answer needed, which the ICD need not wait for.
  void tidy_up();

 private:
  struct Workspace;

  void serve(const CompileRequest& request, Outcome& outcome);
  void serve(const LinkRequest& request, Outcome& outcome);
  void serve(const LowerRequest& request, Outcome& outcome);
  static void serve(const TranslateRequest& request, Outcome& outcome);
  bool link(const std::vector<ProgramInfo>& inputs, Outcome& outcome);
  void finish(const LoweringOptions& options, const Treatments& treatments, Outcome& outcome);

  FileFinder find_;
  std::function<std::string()> fetch_bitcode_;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace clmimic::sim
