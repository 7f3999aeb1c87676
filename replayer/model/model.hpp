// The state of one process's OpenCL objects, kept up by being shown its calls.
//
// A replay runs two: one follows the recording and one the live program. Both reduce calls and commands to keys in
// the same way, so a live call finds its recorded answer by key alone, in whatever order threads happen to run.
// docs/architecture.md has the whole scheme.
#pragma once

#include <deque>

#include "replayer/model/command.hpp"
#include "replayer/model/content_store.hpp"
#include "replayer/model/exemptions.hpp"

namespace clmimic {

// What every model of one replay shares.
struct Knowledge {
  Knowledge(const Trace& of_trace, Exemptions with_exemptions)
      : trace(of_trace), contents(of_trace), exemptions(std::move(with_exemptions)) {}

  const Trace& trace;
  ContentStore contents;
  ProgramLibrary programs;
  Exemptions exemptions;
};

struct SvmAllocation {
  std::shared_ptr<Allocation> allocation;
  cl_svm_mem_flags flags = 0;
};

class Model final : public MemoryCatalogue {
 public:
  explicit Model(Knowledge& shared) : knowledge(shared) {}

  [[nodiscard]] MemoryLayout layout_of(Word memory) const override;
  [[nodiscard]] Word svm_allocation_at(Word address) const override;
  // Of a memory object's handle or an SVM allocation's start. Null if it is neither.
  [[nodiscard]] std::shared_ptr<Allocation> allocation_of(Word object) const;
  // The maps that an unmap might end.
  std::vector<std::shared_ptr<MappedRegion>>* mappings_for(const Call& unmap);

  // The next command that user events no longer hold back.
  std::optional<Command> take_ungated();

  Knowledge& knowledge;
  ObjectTable objects;
  std::map<Word, SvmAllocation> svm;
  // Commands that wait for user events, oldest first.
  std::deque<Command> gated;
  // By take_ungated, until someone counts them.
  Word gated_passed_over = 0;
  // Called with the bytes of each kernel argument, for the live side to turn its SVM addresses into recorded ones.
  std::function<void(std::string&)> translate_value;
  // Empty between uses; it only saves allocating.
  Content scratch;
};

// All that decides a call's own result. For a query it leaves out how much room the program gave.
Digest key_of(Model& model, const Call& call, const Code& code, Fields* fields = nullptr);

// The headers that clCompileProgram was given.
std::vector<Header> embedded_headers(const Model& model, const Call& call);

struct Made {
  Word handle;
  std::shared_ptr<Object> object;
};

// The objects that a call made, for the caller to add to the table. For clCreateKernelsInProgram, `code` holds names.
std::vector<Made> make_objects(Model& model, const Call& call, const Digest& key, Code& code);

// Takes in any other call that has returned, apart from a command.
void apply(Model& model, const Call& call, const Digest& key, const Code& code);

}  // namespace clmimic
