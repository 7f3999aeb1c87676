// How a call fails: it returns the error of the first rule that it breaks.
#pragma once

#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "sim/vendor/rules.hpp"

namespace clmimic::sim {

class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(cl_int code) : code_(code) {}

  [[nodiscard]] bool ok() const { return code_ == CL_SUCCESS; }
  [[nodiscard]] cl_int code() const { return code_; }
  // These two let TRY treat it as a Result.
  Status status() const { return *this; }
  void value() const {}

 private:
  cl_int code_ = CL_SUCCESS;
};

template <typename T>
class [[nodiscard]] Result {
 public:
  // `error` is never a success.
  Result(Status error) : status_(error) {}
  template <typename Value = T>
    requires std::is_convertible_v<Value, T>
  Result(Value&& value) : value_(std::in_place, std::forward<Value>(value)) {}

  [[nodiscard]] bool ok() const { return value_.has_value(); }
  Status status() const { return status_; }
  T& value() & { return *value_; }
  [[nodiscard]] const T& value() const& { return *value_; }
  T&& value() && { return std::move(*value_); }

 private:
  Status status_;
  std::optional<T> value_;
};

// Ends a call as an error does, but the program is told of success.
constexpr cl_int ignored_call = 1;

// Does what a driver would. It does not return from a crash or a hang. `behaviour` names the one that calls for it.
Status react(Reaction reaction, std::string_view behaviour = {});

// What the profile makes of a broken rule. For a GUARD that is never a success.
Status refuse(Rule rule);

inline Status require(Rule rule, bool holds) { return holds ? Status() : refuse(rule); }

}  // namespace clmimic::sim

// Returns from the calling function if a Status or a Result is an error, and otherwise has the Result's value.
#define TRY(...) CLMIMIC_TRY_AS(CLMIMIC_JOIN(tried_, __COUNTER__), __VA_ARGS__)
#define CLMIMIC_JOIN(left, right) CLMIMIC_JOIN_EXPANDED(left, right)
#define CLMIMIC_JOIN_EXPANDED(left, right) left##right
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here.
#define CLMIMIC_TRY_AS(name, ...)  \
  ({                               \
    auto name = (__VA_ARGS__);     \
    if (!name.ok()) [[unlikely]] { \
      return name.status();        \
    }                              \
    std::move(name).value();       \
  })
// NOLINTEND(bugprone-macro-parentheses)
