// Makes a C entry point from a function that returns a Status or a Result:
//
//   Status flush(Queue& queue);
//   table.clFlush = entry<flush>;
//
// The function has the call's parameters, in order, except that:
// - a reference to an object stands for a handle, which is checked, and kept alive during the call;
// - a last parameter of type EventArguments stands for the wait list and the event;
// - it leaves out the last three if it returns Result<Answer>;
// - it leaves out `errcode_ret` if it returns Result<Ref<T>>, which is handed out, or Result<void*>.
// A call that returns an object together with an error returns an ObjectAndStatus in its Result.
#pragma once

#include <exception>
#include <tuple>

#include "sim/runtime/api/answer.hpp"
#include "sim/runtime/api/enqueue.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {

template <typename T>
struct ObjectAndStatus {
  Ref<T> object;
  Status status;
};

namespace entry_detail {

template <typename T>
struct Parameter {
  template <std::size_t Index, typename Given>
  static Parameter take(const Given& given) {
    return {std::get<Index>(given)};
  }
  Status check() const { return {}; }
  T get() const { return value; }

  T value;
};

template <>
struct Parameter<EventArguments> {
  template <std::size_t Index, typename Given>
  static Parameter take(const Given& given) {
    return {{std::get<Index>(given), std::get<Index + 1>(given), std::get<Index + 2>(given)}};
  }
  Status check() const { return {}; }
  [[nodiscard]] EventArguments get() const { return value; }

  EventArguments value;
};

template <typename T>
struct Parameter<T&> {
  template <std::size_t Index, typename Given>
  static Parameter take(const Given& given) {
    const typename T::Handle handle = std::get<Index>(given);  // NOLINT(misc-misplaced-const)
    return {find_object<T>(handle), handle, Index == 0};
  }
  Status check() const { return object ? Status() : refuse_handle(given_handle, T::kinds, T::validity, is_first); }
  T& get() const { return *object; }

  Ref<T> object;
  const void* given_handle;
  bool is_first;
};

template <typename Returned, typename... Types>
Returned check_and_call(Returned (*function)(Types...), const Parameter<Types>&... parameters) {
  Status status;
  ((status = status.ok() ? parameters.check() : status), ...);
  if (!status.ok()) {
    return status;
  }
  return function(parameters.get()...);
}

template <typename Returned, typename... Types, typename Given>
Returned call(Returned (*function)(Types...), [[maybe_unused]] const Given& given) {
  try {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return check_and_call<Returned, Types...>(function, Parameter<Types>::template take<Index>(given)...);
    }(std::index_sequence_for<Types...>());
  } catch (const std::exception&) {
    return status_of_current_exception();
  }
}

inline void* to_pointer(void* pointer, Status& /*status*/) { return pointer; }

template <typename T>
typename T::Handle to_pointer(const Ref<T>& object, Status& /*status*/) {
  return hand_out(object);
}

template <typename T>
typename T::Handle to_pointer(const ObjectAndStatus<T>& both, Status& status) {
  status = both.status;
  return hand_out(both.object);
}

template <auto Function, typename Returned, typename... Types>
Returned entry_point(Types... values) {
  constexpr std::size_t count = sizeof...(Types);
  const std::tuple<Types...> given(values...);
  auto result = call(Function, given);
  if constexpr (std::is_same_v<decltype(result), Result<Answer>>) {
    if (!result.ok()) {
      return result.status().code();
    }
    return result.value()
        .deliver(std::get<count - 3>(given), std::get<count - 2>(given), std::get<count - 1>(given))
        .code();
  } else if constexpr (std::is_pointer_v<Returned>) {
    Status status = result.status();
    Returned pointer = nullptr;
    if constexpr (!std::is_same_v<decltype(result), Status>) {
      pointer = result.ok() ? to_pointer(result.value(), status) : nullptr;
    }
    if constexpr (std::is_same_v<std::tuple_element_t<count - 1, std::tuple<Types...>>, cl_int*>) {
      if (cl_int* code = std::get<count - 1>(given)) {
        *code = status.code();
      }
    }
    return pointer;
  } else {
    return static_cast<Returned>(result.code());
  }
}

template <auto Function>
struct Entry {
  template <typename Returned, typename... Types>
  using Pointer = Returned (*)(Types...);

  template <typename Returned, typename... Types>
  constexpr operator Pointer<Returned, Types...>() const {
    return &entry_point<Function, Returned, Types...>;
  }
};

}  // namespace entry_detail

template <auto Function>
constexpr entry_detail::Entry<Function> entry;

// For clRetain* and clRelease*, as in `entry<retain_object<Kernel>>`.
template <typename T>
Status retain_object(T& object) {
  object.retain_for_program();
  return {};
}

template <typename T>
Status release_object(T& object) {
  return release_by_program(object, T::validity);
}

}  // namespace clmimic::sim
