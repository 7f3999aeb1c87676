// A directory of entries, which any number of threads and processes may use at once with no lock. An entry appears
// whole or not at all. Whatever goes wrong with the disk only makes an entry absent.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "icd/digest.hpp"

namespace clmimic::sim {

class DiskCache {
 public:
  // The one that the environment names. Throws a Failure if the limit is not a number.
  DiskCache();

  [[nodiscard]] std::optional<std::string> find(const Digest& key) const;
  // Drops the entries that were used longest ago, if the cache has outgrown its limit.
  void store(const Digest& key, std::string_view contents) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const Digest& key) const;
  void write(const Digest& key, std::string_view sealed) const;
  void account_for(std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t shrink() const;

  // Empty if there is no cache.
  std::filesystem::path directory_;
  std::uint64_t limit_in_blocks_;
};

}  // namespace clmimic::sim
