// Reduces what decides a call's result to one digest, and can also spell it out to explain a mismatch.
#pragma once

#include <fmt/format.h>

#include <string>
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
    append(bytes_of(static_cast<std::uint32_t>(value.size())));
    append(value);
    return spell_out(name, value);
  }
  Field* add(std::string_view name, Word value) {
    append(bytes_of(value));
    return spell_out(name, bytes_of(value));
  }
  Field* add(std::string_view name, const Digest& value) {
    append(bytes_of(value));
    return spell_out(name, bytes_of(value));
  }

  [[nodiscard]] Digest digest() const { return digest_of({bytes_.data(), bytes_.size()}); }

 private:
  void append(std::string_view bytes) {
    const std::size_t size = bytes_.size();
    bytes_.resize(size + bytes.size());
    std::copy_n(bytes.data(), bytes.size(), bytes_.data() + size);
  }
  Field* spell_out(std::string_view name, std::string_view value) {
    if (fields_ == nullptr) {
      return nullptr;
    }
    Field& field = fields_->emplace_back();
    field.name = name;
    field.value = value;
    return &field;
  }

  fmt::basic_memory_buffer<char, 384> bytes_;
  Fields* fields_;
};

}  // namespace clmimic
