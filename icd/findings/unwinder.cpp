#include "icd/findings/unwinder.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include <cstdint>
#include <utility>

namespace clmimic {
namespace {

struct Walk {
  _Unwind_Trace_Fn visit;
  void* data;
  bool is_at_last_frame = false;
};

thread_local Walk* current_walk = nullptr;

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* data) {
  const Walk& walk = *static_cast<Walk*>(data);
  const _Unwind_Reason_Code verdict = walk.visit(frame, walk.data);
  return walk.is_at_last_frame ? _URC_END_OF_STACK : verdict;
}

bool is_in_libc(std::uintptr_t address) {
  dl_find_object libc{};
  // A function's address could be that of the executable's stub for it.
  _dl_find_object(const_cast<char*>(gnu_get_libc_version()), &libc);
  return address >= reinterpret_cast<std::uintptr_t>(libc.dlfo_map_start) &&
         address < reinterpret_cast<std::uintptr_t>(libc.dlfo_map_end);
}

}  // namespace

// The linker sends our own copy of libgcc here for the description of the code at an address. Given none, libgcc would
// read that code to see whether it ends a signal's handler. So it gets another function's, and is stopped before its
// use.
const void* find_real_description(void* address, void* bases) asm("__real__Unwind_Find_FDE");
const void* find_description(void* address, void* bases) asm("__wrap__Unwind_Find_FDE");

const void* find_description(void* address, void* bases) {
  const void* description = find_real_description(address, bases);
  if (description != nullptr || current_walk == nullptr) {
    return description;
  }
  current_walk->is_at_last_frame = true;
  return find_real_description(reinterpret_cast<void*>(&visit_frame), bases);
}

void walk_frames(_Unwind_Trace_Fn visit, void* data) {
  Walk walk{visit, data};
  Walk* const interrupted = std::exchange(current_walk, &walk);
  _Unwind_Backtrace(visit_frame, &walk);
  current_walk = interrupted;
}

// A thread starts at the executable's entry or in libc, in a function which declares that it has no caller.
bool is_on_threads_own_stack() {
  struct Outermost {
    std::uintptr_t function = 0;
    bool has_no_caller = false;
  } outermost;
  walk_frames(
      [](_Unwind_Context* frame, void* data) {
        Outermost& found = *static_cast<Outermost*>(data);
        found.has_no_caller = _Unwind_GetIP(frame) == 0;
        found.function = found.has_no_caller ? found.function : _Unwind_GetRegionStart(frame);
        return _URC_NO_REASON;
      },
      &outermost);
  return outermost.has_no_caller && (outermost.function == getauxval(AT_ENTRY) || is_in_libc(outermost.function));
}

}  // namespace clmimic
