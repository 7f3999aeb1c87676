// A real driver, with the recorder's entry points written into its dispatch table.
//
// The program keeps the driver's own handles. So they work in extension functions that the recorder knows nothing
// of, and a bad handle meets the driver's own checks.
#pragma once

#include <optional>
#include <string>

#include "icd/bytes.hpp"
#include "icd/dispatch.hpp"

namespace clmimic {

struct ThreadState {
  // A driver that calls itself through its table is not the program, and is not recorded.
  bool inside_driver = false;
  // What the recorder's own queries provoke is kept from the program's error callback.
  bool asking_for_recorder = false;
  std::uint64_t callbacks_run = 0;
};

ThreadState& this_thread_state();

// Sets a variable until the end of the scope.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

class Driver {
 public:
  // Redirects the table of a platform to `entry_points`, as far as its OpenCL version says that the table reaches.
  static Driver& hook(Word platform, int version, const cl_icd_dispatch& entry_points);
  // The same for an object that this driver made, in case it has a table of its own.
  void adopt(Word object) const;
  // Puts every table back as it was.
  static void unhook_all();
  // The driver that a call is for.
  static Driver& of(CallId id, const Arguments& arguments);

  // The recorder's entry point for a call, whose driver function was looked up by name.
  void* redirect(CallId id, void* function);

  // For the simulator: see icd/onlooker.hpp.
  void ask_through(CallHandler onlooker) { onlooker_ = onlooker; }
  [[nodiscard]] bool is_simulator() const { return onlooker_ != nullptr; }

  Word call(CallId id, const Arguments& arguments) const;

  // Unrecorded calls that the recorder makes for itself.
  template <typename... Values>
  cl_int ask(CallId id, Values... values) const {
    const ScopedValue quiet(this_thread_state().asking_for_recorder, true);
    return has(id) ? static_cast<cl_int>(call(id, {to_word(values)...})) : CL_INVALID_OPERATION;
  }
  // `subject` is what comes before the size in a clGet...Info call. A failed query gives `T{}`.
  template <typename T, typename... Subject>
  T value(CallId id, Subject... subject) const {
    T answer{};
    return ask(id, subject..., sizeof(T), &answer, Word{0}) == CL_SUCCESS ? answer : T{};
  }
  template <typename... Subject>
  std::string bytes(CallId id, Subject... subject) const {
    std::size_t size = 0;
    if (ask(id, subject..., Word{0}, Word{0}, &size) != CL_SUCCESS || size == 0) {
      return {};
    }
    std::string answer(size, '\0');
    return ask(id, subject..., size, answer.data(), Word{0}) == CL_SUCCESS ? answer : "";
  }
  template <typename... Subject>
  std::string text(CallId id, Subject... subject) const {
    return bytes(id, subject...).c_str();
  }

  [[nodiscard]] bool has(CallId id) const { return entry_of(original_, id) != nullptr; }

 private:
  cl_icd_dispatch* table_ = nullptr;
  const cl_icd_dispatch* entry_points_ = nullptr;
  cl_icd_dispatch original_{};
  int version_ = 0;
  CallHandler onlooker_ = nullptr;
};

}  // namespace clmimic
