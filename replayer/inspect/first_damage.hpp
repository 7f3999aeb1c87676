// Lets work go on past a damaged part of a trace, and fail only at the end.
#pragma once

#include <optional>

#include "icd/report.hpp"

namespace clmimic::inspect {

class FirstDamage {
 public:
  // What the operating system refuses is no damage, and ends everything at once.
  template <typename Work>
  void guard(Work&& work) {
    try {
      work();
    } catch (const SystemFailure&) {
      throw;
    } catch (const Failure& failure) {
      cause_ = cause_.value_or(failure.what());
    }
  }

  [[nodiscard]] const std::optional<std::string>& cause() const { return cause_; }

  void throw_if_any() const {
    if (cause_) {
      throw Failure(*cause_);
    }
  }

 private:
  std::optional<std::string> cause_;
};

}  // namespace clmimic::inspect
