// Where an export goes. It is made under another name, so that a failure leaves nothing and replaces nothing.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <vector>

#include "icd/file.hpp"

namespace clmimic::exporting {

// Writes a file from its start to its end. Whatever has not been flushed when it goes is lost.
class FileWriter {
 public:
  explicit FileWriter(const std::filesystem::path& path);

  void write(std::string_view text) {
    buffer_.append(text.data(), text.data() + text.size());
    if (buffer_.size() >= buffer_size) {
      flush();
    }
  }
  void flush();

  [[nodiscard]] std::uint64_t size() const { return flushed_ + buffer_.size(); }

 private:
  static constexpr std::size_t buffer_size = 1U << 18U;

  File file_;
  fmt::memory_buffer buffer_;
  std::uint64_t flushed_ = 0;
};

class StagedOutput {
 public:
  enum class Kind : std::uint8_t { file, folder };

  // Refuses a path that has something to lose, unless `replace` is set, and the input in any case.
  StagedOutput(Kind kind, const std::filesystem::path& path, std::filesystem::path input, bool replace);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  // Where to write. For a pipe or a device, that is the path itself.
  [[nodiscard]] const std::filesystem::path& place() const { return staged_.empty() ? path_ : staged_; }

  // A folder that exists keeps the files that the export does not replace, apart from those that are `outdated`.
  void publish(const std::vector<std::filesystem::path>& outdated = {});

 private:
  void check_existing(Kind kind, bool replace) const;
  void refuse_input(const std::filesystem::path& path) const;

  std::filesystem::path path_;
  std::filesystem::path input_;
  std::filesystem::path staged_;
};

}  // namespace clmimic::exporting
