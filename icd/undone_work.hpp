// Follows the failed calls that leave no null handle behind, until the program makes up for them or relies on them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "icd/findings/call_stack.hpp"
#include "icd/outcome.hpp"

namespace clmimic {

struct FailedCall {
  CallId id;
  cl_int status;
  std::string text;
  CallStack stack;
  // One failure is one finding, however many uses follow.
  mutable bool is_reported = false;
};

// The first of the failures that led to something. Null if there is none.
using Cause = std::shared_ptr<const FailedCall>;

// What only a driver that has compiled the kernels knows.
struct KernelKnowledge {
  struct MemoryUse {
    Word memory = 0;
    bool may_write = false;
    // The kernel only writes it, has never run, and the object was not made with contents.
    bool awaits_results = false;
  };

  // Of its arguments as they are now.
  std::vector<MemoryUse> (*memory_used_by)(Word kernel);
  // The same for objects that share their bytes.
  Word (*storage_of)(Word memory);
};

// For one thread at a time.
class UndoneWork {
 public:
  struct Use {
    Cause cause = nullptr;
    // As in "it launched the kernel without that argument".
    std::string text = {};
  };

  // With no `kernels`, failed launches are not followed.
  explicit UndoneWork(const KernelKnowledge* kernels) : kernels_(kernels) {}

  [[nodiscard]] bool is_empty() const { return arguments_.empty() && outputs_.empty() && !size_.cause; }

  static bool follows(const CallSpec& spec, const Arguments& arguments);
  // `is_only_error` is false in a program that may be provoking errors, and then looking to see that nothing changed.
  void add_failure(const CallSpec& spec, const Arguments& arguments, const Cause& cause, bool is_only_error);
  // For every call after that, once it has returned.
  Use find_use(const CallSpec& spec, const Arguments& arguments, cl_int status);

 private:
  struct UnsetArgument {
    Word kernel;
    cl_uint index;
    Cause cause;
  };
  struct UnwrittenOutput {
    Word memory;
    Word storage;
    Cause cause;
  };
  struct UnsetSize {
    Cause cause = nullptr;
    Word subject = 0;
    Word query = 0;
    // What the program's variable held.
    Word leftover = 0;
  };

  Use use_of_size(const CallSpec& spec, const Arguments& arguments);
  Use use_of_argument(const CallSpec& spec, const Arguments& arguments, cl_int status);
  Use use_of_output(const CallSpec& spec, const Arguments& arguments);
  [[nodiscard]] Use reading(Word memory, const CallSpec& spec) const;
  void note_writing(Word memory);

  const KernelKnowledge* kernels_;
  std::vector<UnsetArgument> arguments_;
  std::vector<UnwrittenOutput> outputs_;
  UnsetSize size_;
  std::uint32_t calls_since_failure_ = 0;
};

}  // namespace clmimic
