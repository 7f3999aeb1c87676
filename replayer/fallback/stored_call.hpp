// A call's inputs, kept so that it can be changed and made again.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "icd/call.hpp"
#include "icd/outcome.hpp"

namespace clmimic::fallback {

struct StoredCall {
  StoredCall() = default;
  explicit StoredCall(const Call& call) { assign(call); }

  // Leaves out the outputs.
  void assign(const Call& call);

  [[nodiscard]] const CallSpec& spec() const { return spec_of(id); }

  // As with a Call, a parameter that this one lacks reads as zero. Setting it does nothing.
  [[nodiscard]] Word value(ParameterName name) const;
  [[nodiscard]] std::string_view bytes(ParameterName name) const;
  void set(ParameterName name, Word value);
  void set(Role role, Word value);
  void set_bytes(ParameterName name, std::string_view bytes);
  void drop_wait_list();

  // Each replaces the words that it names with what `change` returns.
  void change_handles(const std::function<Word(Word)>& change);
  void change_svm_pointers(const std::function<Word(Word)>& change);
  [[nodiscard]] std::vector<Word> handles() const;

  [[nodiscard]] CallOutcome issue(const cl_icd_dispatch& table) const;

  CallId id = CallId::extension_function;
  // A pointer to input is 1 unless it was null, and what it pointed to is in `pointees`.
  Arguments arguments{};
  std::array<std::string, max_parameters> pointees;
};

}  // namespace clmimic::fallback
