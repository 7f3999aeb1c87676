// Turns typed OpenCL calls into a call number and words, and back.
#pragma once

#include <utility>

#include "icd/call_table.hpp"

namespace clmimic {

// Returns the call's result as a word: its status, a handle or a pointer.
using CallHandler = Word (*)(CallId id, const Arguments& arguments);

namespace detail {

template <CallHandler Handler, CallId Id, typename Function>
struct EntryPoint;

template <CallHandler Handler, CallId Id, typename Returned, typename... Types>
struct EntryPoint<Handler, Id, Returned (*)(Types...)> {
  static Returned call(Types... values) { return from_word<Returned>(Handler(Id, Arguments{to_word(values)...})); }
};

}  // namespace detail

// A dispatch table in which every call goes to one handler.
template <CallHandler Handler>
constexpr cl_icd_dispatch make_dispatch_table() {
  cl_icd_dispatch table{};
#define CALL(name, ...) table.name = &detail::EntryPoint<Handler, CallId::name, decltype(table.name)>::call;
#include "icd/calls.def"
#undef CALL
  return table;
}

void* entry_of(const cl_icd_dispatch& table, CallId id);
void set_entry(cl_icd_dispatch& table, CallId id, void* function);

Word invoke(const cl_icd_dispatch& table, CallId id, const Arguments& arguments);

}  // namespace clmimic
