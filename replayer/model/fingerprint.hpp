// Reduces what decides a call's result to one digest, and can also spell it out to explain a mismatch.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "replayer/model/content.hpp"

namespace clmimic {

struct Field {
  std::string name;
  // What is compared.
  std::string value;
  // What the user is shown: one of these, or else only the name.
  std::string text;
  std::optional<std::string> source_code;
  std::optional<Content> content;
  Mask mask;
  // The value is the program's own bytes.
  bool is_raw = false;
};

using Fields = std::vector<Field>;

class Fingerprint {
 public:
  explicit Fingerprint(Fields* fields = nullptr) : fields_(fields) {}

  // Returns the new field for the caller to describe, or null when nothing is being spelt out.
  Field* add_bytes(std::string_view name, std::string_view value) {
    constexpr std::size_t longest_in_place = 64;
    const Word size = value.size();
    std::memcpy(extend(sizeof(size)), &size, sizeof(size));
    if (size > longest_in_place) {
      const Digest digest = digest_of(value);
      std::memcpy(extend(sizeof(digest)), &digest, sizeof(digest));
    } else {
      std::ranges::copy(value, extend(size));
    }
    return fields_ == nullptr ? nullptr : spell_out(name, value);
  }
  Field* add(std::string_view name, Word value) { return add_fixed(name, value); }
  Field* add(std::string_view name, const Digest& value) { return add_fixed(name, value); }

  [[nodiscard]] Digest digest() const { return digest_of({bytes_.data(), size_}); }

 private:
  template <typename Value>
  Field* add_fixed(std::string_view name, const Value& value) {
    std::memcpy(extend(sizeof(Value)), &value, sizeof(Value));
    return fields_ == nullptr ? nullptr : spell_out(name, bytes_of(value));
  }

  // When the buffer is full, what it holds gives way to its digest.
  char* extend(std::size_t size) {
    if (size_ + size > bytes_.size()) [[unlikely]] {
      const Digest so_far = digest();
      std::memcpy(bytes_.data(), &so_far, size_ = sizeof(so_far));
    }
    return bytes_.data() + std::exchange(size_, size_ + size);
  }

  [[gnu::cold]] Field* spell_out(std::string_view name, std::string_view value) {
    Field& field = fields_->emplace_back();
    field.name = name;
    field.value = value;
    return &field;
  }

  // XXH3 is quickest up to this length.
  std::array<char, 240> bytes_;
  std::size_t size_ = 0;
  Fields* fields_;
};

}  // namespace clmimic
