// cereal archives over memory, with integers as LEB128 (zigzag if signed) and strings as a length and bytes.
#pragma once

#include <fmt/format.h>

#include <cereal/cereal.hpp>
#include <cereal/types/common.hpp>
#include <concepts>

#include "icd/report.hpp"

namespace clmimic {

[[noreturn]] inline void reject_record() { throw Failure("the trace is damaged: a record is malformed"); }

// The encoding alone. An archive carries five hash tables, which calls, being most of a trace, can do without.
class ByteWriter {
 public:
  explicit ByteWriter(fmt::memory_buffer& buffer) : buffer_(buffer) {}

  template <std::integral T>
  void put(T value) {
    auto bits = static_cast<std::uint64_t>(value);
    if constexpr (std::is_signed_v<T>) {
      bits = value < 0 ? ~(bits << 1U) : bits << 1U;
    }
    for (; bits >= 0x80; bits >>= 7U) {
      buffer_.push_back(static_cast<char>(bits | 0x80U));
    }
    buffer_.push_back(static_cast<char>(bits));
  }

  void put_bytes(std::string_view bytes) {
    put(bytes.size());
    buffer_.append(bytes.data(), bytes.data() + bytes.size());
  }

 private:
  fmt::memory_buffer& buffer_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <std::integral T>
  T get() {
    std::uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (rest_.empty() || shift >= 64) {
        reject_record();
      }
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        break;
      }
    }
    if constexpr (std::is_signed_v<T>) {
      bits = (bits & 1U) != 0 ? ~(bits >> 1U) : bits >> 1U;
    }
    return static_cast<T>(bits);
  }

  // Every element takes at least a byte, so a longer list is refused before room is made for it.
  std::size_t get_length() {
    const auto length = get<std::size_t>();
    if (length > rest_.size()) {
      reject_record();
    }
    return length;
  }

  std::string_view get_bytes() {
    const std::size_t length = get_length();
    const std::string_view bytes = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return bytes;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

class CompactOutput : public cereal::OutputArchive<CompactOutput, cereal::AllowEmptyClassElision> {
 public:
  explicit CompactOutput(ByteWriter& to) : OutputArchive(this), writer(to) {}
  ByteWriter& writer;
};

class CompactInput : public cereal::InputArchive<CompactInput, cereal::AllowEmptyClassElision> {
 public:
  explicit CompactInput(ByteReader& from) : InputArchive(this), reader(from) {}
  ByteReader& reader;
  // In all its lists together, for those whose elements take far more room than their encodings.
  std::size_t elements_left = SIZE_MAX;
};

template <std::integral T>
void save(CompactOutput& archive, const T& value) {
  archive.writer.put(value);
}

template <std::integral T>
void load(CompactInput& archive, T& value) {
  value = archive.reader.get<T>();
}

inline void save(CompactOutput& archive, const std::string& bytes) { archive.writer.put_bytes(bytes); }
inline void load(CompactInput& archive, std::string& bytes) { bytes = archive.reader.get_bytes(); }

// cereal names the parts of pairs and maps, for archives that are text.
template <typename Archive, typename T>
  requires std::same_as<Archive, CompactOutput> || std::same_as<Archive, CompactInput>
void serialize(Archive& archive, cereal::NameValuePair<T>& named) {
  archive(named.value);
}

template <typename T>
void save(CompactOutput& archive, const cereal::SizeTag<T>& length) {
  archive.writer.put(length.size);
}

template <typename T>
void load(CompactInput& archive, cereal::SizeTag<T>& length) {
  length.size = archive.reader.get_length();
  if (length.size > archive.elements_left) {
    reject_record();
  }
  archive.elements_left -= length.size;
}

}  // namespace clmimic

CEREAL_SETUP_ARCHIVE_TRAITS(clmimic::CompactInput, clmimic::CompactOutput)
