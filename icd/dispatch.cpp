#include "icd/dispatch.hpp"

#include <cstring>

namespace clmimic {
namespace {

template <typename Returned, typename... Types>
Word call_with_words(Returned (*function)(Types...), const Arguments& arguments) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) -> Word {
    if constexpr (std::is_void_v<Returned>) {
      function(from_word<Types>(arguments[Index])...);
      return 0;
    } else {
      return to_word(function(from_word<Types>(arguments[Index])...));
    }
  }(std::index_sequence_for<Types...>{});
}

std::size_t offset_of(CallId id) { return static_cast<std::size_t>(id) * sizeof(void*); }

}  // namespace

void* entry_of(const cl_icd_dispatch& table, CallId id) {
  void* function = nullptr;
  std::memcpy(&function, reinterpret_cast<const char*>(&table) + offset_of(id), sizeof(function));
  return function;
}

void set_entry(cl_icd_dispatch& table, CallId id, void* function) {
  std::memcpy(reinterpret_cast<char*>(&table) + offset_of(id), &function, sizeof(function));
}

Word invoke(const cl_icd_dispatch& table, CallId id, const Arguments& arguments) {
  switch (id) {
#define CALL(name, ...) \
  case CallId::name:    \
    return call_with_words(table.name, arguments);
#include "icd/calls.def"
#undef CALL
    case CallId::extension_function:
      break;
  }
  return to_word(CL_INVALID_OPERATION);
}

}  // namespace clmimic
