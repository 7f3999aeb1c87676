// The OpenCL headers, and the conversions between a call's arguments and plain 64-bit words.
#pragma once

#include <CL/cl_icd.h>

#include <array>
#include <cstdint>
#include <type_traits>

namespace clmimic {

// Every OpenCL parameter is an integer or a pointer, so one word holds any of them.
using Word = std::uint64_t;

// clEnqueueReadBufferRect has the most.
constexpr std::size_t max_parameters = 14;
using Arguments = std::array<Word, max_parameters>;

template <typename T>
Word to_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <typename T>
T from_word(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

// The loader finds an object's driver through its first word.
inline cl_icd_dispatch* dispatch_table_of(Word handle) { return *from_word<cl_icd_dispatch**>(handle); }

}  // namespace clmimic
