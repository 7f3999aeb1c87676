#include "sim/runtime/programs/disk_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <vector>

#include "icd/file.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/programs/envelope.hpp"

namespace clmimic::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t block_size = 4096;
constexpr std::uint32_t default_megabytes = 512;
// The user may have named a directory that holds other things, so nothing without this in its name is ever removed.
constexpr std::string_view entry_suffix = ".clmimic-kernels";
// A hit marks its entry as used, but not so often that hits have to write.
constexpr std::time_t seconds_between_marks = 3600;

std::uint64_t blocks_for(std::uint64_t bytes) { return bytes / block_size + 1; }

fs::path chosen_directory() {
  if (const std::string_view given = settings::cache_dir.value(); !given.empty()) {
    return given;
  }
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && caches[0] == '/') {
    return fs::path(caches) / "clmimic";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/' ? fs::path(home) / ".cache/clmimic" : fs::path();
}

std::uint64_t chosen_limit() {
  const std::string_view text = settings::cache_size.value();
  std::uint32_t megabytes = default_megabytes;
  if (!text.empty()) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), megabytes);
    if (error != std::errc() || end != text.end()) {
      throw Failure(fmt::format("{} must be a number of megabytes, not '{}'", settings::cache_size.variable, text));
    }
  }
  return (std::uint64_t{megabytes} << 20U) / block_size;
}

}  // namespace

DiskCache::DiskCache() : limit_in_blocks_(chosen_limit()) {
  if (limit_in_blocks_ != 0) {
    directory_ = chosen_directory();
  }
}

fs::path DiskCache::path_of(const Digest& key) const {
  return directory_ / fmt::format("{:016x}{:016x}{}", key.high, key.low, entry_suffix);
}

std::optional<std::string> DiskCache::find(const Digest& key) const {
  // A miss is common, and the first exception that a process throws is slow.
  struct stat status{};
  const fs::path path = path_of(key);
  if (directory_.empty() || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      blocks_for(status.st_size) > limit_in_blocks_) {
    return std::nullopt;
  }
  try {
    const File file(path, O_RDONLY);
    std::string sealed(file.size(), '\0');
    const std::optional<std::string_view> contents = file.read_at(0, sealed) ? unseal(key, sealed) : std::nullopt;
    if (contents && std::time(nullptr) - status.st_mtime > seconds_between_marks) {
      futimens(file.descriptor(), nullptr);
    }
    return std::optional<std::string>(contents);
  } catch (const SystemFailure&) {
    return std::nullopt;
  }
}

void DiskCache::store(const Digest& key, std::string_view contents) const {
  if (directory_.empty()) {
    return;
  }
  const std::string sealed = seal(key, contents);
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error || blocks_for(sealed.size()) > limit_in_blocks_) {
    return;
  }
  try {
    write(key, sealed);
    account_for(sealed.size());
  } catch (const std::runtime_error&) {
    // A read-only or full disk only means that the next run compiles again.
    return;
  }
}

void DiskCache::write(const Digest& key, std::string_view sealed) const {
  // Containers that share a cache have thread ids in common.
  const fs::path path = path_of(key);
  const std::string draft =
      fmt::format("{}.{}-{}", path.native(), gettid(), std::chrono::steady_clock::now().time_since_epoch().count());
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
  try {
    file.write_at(0, {sealed});
    fs::rename(draft, path);
  } catch (const std::runtime_error&) {
    unlink(draft.c_str());
    throw;
  }
}

// The ledger has a byte for each block that was stored. Appending is atomic, so its length tells every process when
// the directory is worth listing.
void DiskCache::account_for(std::uint64_t bytes) const {
  const File ledger(directory_ / "clmimic-ledger", O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  const std::uint64_t before = ledger.size();
  ledger.write_at(before, {std::string(blocks_for(bytes), '.')});
  if (before + blocks_for(bytes) > limit_in_blocks_) {
    fs::resize_file(ledger.path(), shrink());
  }
}

// Returns the blocks that are left. Drafts that a killed process left behind go the same way as entries.
std::uint64_t DiskCache::shrink() const {
  struct Entry {
    std::pair<std::time_t, long> used;
    std::uint64_t blocks;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  for (const fs::path& path : fs::directory_iterator(directory_)) {
    struct stat status{};
    if (path.filename().native().find(entry_suffix) != std::string::npos && stat(path.c_str(), &status) == 0) {
      entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, blocks_for(status.st_size), path});
      total += entries.back().blocks;
    }
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (auto oldest = entries.begin(); total > limit_in_blocks_ / 4 * 3; ++oldest) {
    unlink(oldest->path.c_str());
    total -= oldest->blocks;
  }
  return total;
}

}  // namespace clmimic::sim
