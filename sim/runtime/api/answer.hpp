// The answer to a clGet*Info call, so that a query is one typed line:
//
//   case CL_KERNEL_NUM_ARGS: return Answer::of<cl_uint>(kernel.parameters().size());
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "icd/bytes.hpp"
#include "sim/runtime/core/object.hpp"

namespace clmimic::sim {

class Answer {
 public:
  // The type is never deduced, because the specification fixes it.
  template <typename T>
  static Answer of(const std::type_identity_t<T>& value) {
    return list<T>({&value, 1});
  }
  template <typename T>
  static Answer list(std::span<const std::type_identity_t<T>> values) {
    if constexpr (std::is_pointer_v<T> && std::is_class_v<std::remove_pointer_t<T>>) {
      for (const T handle : values) {  // NOLINT(misc-misplaced-const)
        lend(handle);
      }
    }
    return bytes(bytes_of_array(values));
  }
  // Adds the final NUL.
  static Answer text(std::string_view text) {
    Answer answer = bytes(text);
    answer.bytes_.push_back('\0');
    return answer;
  }
  static Answer bytes(std::string_view bytes) { return Answer(bytes); }
  // A list of sizes that ends where the caller's room does.
  static Answer truncatable(std::string_view bytes) {
    Answer answer(bytes);
    answer.is_truncatable_ = true;
    return answer;
  }

  // Takes the last three arguments of the call.
  Status deliver(std::size_t capacity, void* value, std::size_t* size) const;

 private:
  explicit Answer(std::string_view bytes) : bytes_(bytes) {}

  std::string bytes_;
  bool is_truncatable_ = false;
};

}  // namespace clmimic::sim
