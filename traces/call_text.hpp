// Calls as people read them.
#pragma once

#include <unordered_map>

#include "icd/argument_text.hpp"
#include "traces/call_reader.hpp"

namespace clmimic {

// "#12", or "#3.12" for a call of the fourth of several processes.
std::string call_label(const Trace& trace, std::uint32_t process, Serial serial);

// Numbers a process's objects as they appear, so it must be shown every call in order.
class CallPrinter {
 public:
  struct Printed {
    std::vector<std::pair<std::string_view, std::string>> arguments;
    std::string result;
  };

  Printed print(const RecordedCall& recorded);
  // "clFinish(command_queue=queue#1) = CL_SUCCESS"
  std::string line(const RecordedCall& recorded);
  // For a call that is not to be printed.
  void number_objects(const RecordedCall& recorded);

 private:
  std::string argument_text(const RecordedCall& recorded, std::size_t index);
  std::string result_text(const RecordedCall& recorded);
  std::string answer_text(const Call& call, std::string_view bytes);
  std::string properties_text(std::string_view properties);
  std::string handles_text(ObjectKind kind, std::string_view handles, bool are_new);
  std::string handle_text(ObjectKind kind, Word handle, bool is_new = false);

  std::unordered_map<Word, std::pair<ObjectKind, std::uint64_t>> numbers_;
  std::array<std::uint64_t, static_cast<std::size_t>(ObjectKind::event) + 1> made_{};
};

}  // namespace clmimic
