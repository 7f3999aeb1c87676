// Views of plain values as bytes, and back.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace clmimic {

template <typename T>
  requires std::is_trivially_copyable_v<T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <typename T>
std::string_view bytes_of_array(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Element `index` of an array of T. What lies beyond `bytes` reads as zero, so a damaged trace does no harm.
template <typename T>
T load(std::string_view bytes, std::size_t index = 0) {
  T value{};
  const std::size_t offset = index * sizeof(T);
  if (offset + sizeof(T) <= bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, sizeof(T));
  } else if (offset < bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, bytes.size() - offset);
  }
  return value;
}

}  // namespace clmimic
