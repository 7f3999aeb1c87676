// Files and mappings that close themselves. Every failure is a SystemFailure that names the file.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace clmimic {

class File {
 public:
  // `flags` are those of open(2). The descriptor is never passed on to other programs.
  File(std::string path, int flags);
  // A file with no name, which is gone once it is closed.
  static File temporary();
  // The same, in memory.
  static File in_memory(const char* label);

  File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  // What other processes can open it by, for as long as this one lives, even if it has no name.
  [[nodiscard]] std::string path_for_others() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] struct stat status() const;
  [[nodiscard]] std::uint64_t size() const { return static_cast<std::uint64_t>(status().st_size); }

  // False if the file ends first.
  [[nodiscard]] bool read_at(std::uint64_t offset, std::span<char> into) const;
  template <typename T>
  [[nodiscard]] bool read_value_at(std::uint64_t offset, T& value) const {
    return read_at(offset, {reinterpret_cast<char*>(&value), sizeof(T)});
  }

  void write_at(std::uint64_t offset, std::initializer_list<std::string_view> pieces) const;
  // Claims disk space, so that writing there through a mapping can't fail.
  void reserve(std::uint64_t offset, std::uint64_t length) const;

 private:
  File(int descriptor, std::string path);
  void check_size_limit(std::uint64_t end) const;

  std::string path_;
  int descriptor_;
};

class Mapping {
 public:
  // Writes reach the file, and every process that maps it. `offset` needs no alignment.
  Mapping(const File& file, std::uint64_t offset, std::uint64_t length);
  // Zeroed memory, committed only when it is touched.
  explicit Mapping(std::uint64_t length);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] char* data() const { return pages_ + lead_; }

 private:
  std::uint64_t lead_ = 0;
  std::uint64_t length_;
  char* pages_;
};

}  // namespace clmimic
