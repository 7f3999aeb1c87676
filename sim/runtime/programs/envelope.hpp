// How bytes are wrapped when they leave the process, as a binary or as an entry of the cache: a signature, a stamp that
// says what they are good for, a digest, and the bytes.
#pragma once

#include <optional>
#include <string>

#include "icd/bytes.hpp"
#include "icd/digest.hpp"

namespace clmimic::sim {

inline std::string envelope_header(const Digest& stamp, std::string_view contents) {
  // No real driver takes this for ELF, bitcode, SPIR-V or text.
  return std::string("\177clmimic").append(bytes_of(stamp)).append(bytes_of(digest_of(contents)));
}

inline std::string seal(const Digest& stamp, std::string_view contents) {
  return envelope_header(stamp, contents).append(contents);
}

// Nothing if it is foreign, has another stamp or is damaged.
inline std::optional<std::string_view> unseal(const Digest& stamp, std::string_view sealed) {
  const std::string_view contents = sealed.substr(std::min(envelope_header(stamp, "").size(), sealed.size()));
  return sealed.starts_with(envelope_header(stamp, contents)) ? std::optional(contents) : std::nullopt;
}

// Whether it is whole, whatever its stamp.
inline bool is_sealed(std::string_view bytes) {
  const std::size_t stamp_place = envelope_header({}, "").size() - (2 * sizeof(Digest));
  return unseal(load<Digest>(bytes.substr(std::min(stamp_place, bytes.size()))), bytes).has_value();
}

}  // namespace clmimic::sim
