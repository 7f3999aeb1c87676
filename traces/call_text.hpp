// Calls as people read them.
#pragma once

#include "icd/argument_text.hpp"
#include "traces/object_names.hpp"

namespace clmimic {

// "#12", or "#3.12" for a call of the fourth of several processes.
std::string call_label(const Trace& trace, std::uint32_t process, Serial serial);
// "mem#3".
std::string object_label(const NamedObject& object);
// "blur@3", or the name alone if `number` is zero.
std::string launch_label(std::string_view kernel, std::uint64_t number);

// Appends to `out`, since a listing has millions of lines. `names` has just been shown the call.
class CallText {
 public:
  // `launch` is the number to give a launch among those of its kernel.
  CallText(std::string& out, const ObjectNames& names, const RecordedCall& recorded, std::uint64_t launch = 0)
      : out_(out), names_(names), recorded_(recorded), call_(recorded.call), launch_(launch) {}

  // "clFinish(command_queue=queue#1) = CL_SUCCESS"
  void add_line();
  void add_argument(std::size_t index);
  void add_result();

 private:
  void add_pointee(const Parameter& parameter, std::string_view bytes);
  void add_answer(std::string_view bytes);
  void add_properties(std::string_view properties);
  void add_handles(std::string_view handles, bool are_new);
  void add_handle(Word handle, bool is_new = false);

  std::string& out_;
  const ObjectNames& names_;
  const RecordedCall& recorded_;
  const Call& call_;
  std::uint64_t launch_;
};

// Numbers a process's objects as they appear, so it must be shown every call once, in order.
class CallPrinter {
 public:
  struct Printed {
    std::vector<std::pair<std::string_view, std::string>> arguments;
    std::string result;
  };

  Printed print(const RecordedCall& recorded);
  std::string line(const RecordedCall& recorded);
  // For a call that is not to be printed.
  void number_objects(const RecordedCall& recorded) { names_.add(recorded); }

  [[nodiscard]] const ObjectNames& names() const { return names_; }

 private:
  ObjectNames names_;
};

}  // namespace clmimic
