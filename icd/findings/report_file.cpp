#include "icd/findings/report_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "icd/file.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

class LockedFile {
 public:
  // Another process may replace the file while this one waits for it.
  explicit LockedFile(const std::string& path) {
    struct stat named{};
    do {
      file_.emplace(path, O_RDWR | O_CREAT | O_NONBLOCK | O_NOCTTY);
      if (!S_ISREG(file_->status().st_mode)) {
        throw Failure(fmt::format("the report '{}' must be a plain file", path));
      }
      // A file system with no locks still serves one process at a time.
      std::ignore = TEMP_FAILURE_RETRY(flock(file_->descriptor(), LOCK_EX));
    } while (stat(path.c_str(), &named) != 0 || named.st_ino != file_->status().st_ino);
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  // Closing would not be enough if another thread had forked.
  ~LockedFile() { flock(file_->descriptor(), LOCK_UN); }

  [[nodiscard]] std::string text() const {
    std::string text(file_->size(), '\0');
    return file_->read_at(0, text) ? text : "";
  }

  void replace(std::string_view text) const {
    // The directory may be closed to this process, or the file mounted on its own in a container.
    if (!replace_at_once(text)) {
      file_->write_at(0, {text});
      std::ignore = ftruncate(file_->descriptor(), static_cast<off_t>(text.size()));
    }
  }

 private:
  [[nodiscard]] bool replace_at_once(std::string_view text) const {
    const std::string draft = fmt::format("{}.{}.new", file_->path(), getpid());
    try {
      const File file(draft, O_WRONLY | O_CREAT | O_EXCL);
      file.write_at(0, {text});
      fchmod(file.descriptor(), file_->status().st_mode);
      if (rename(draft.c_str(), file_->path().c_str()) == 0) {
        return true;
      }
    } catch (const SystemFailure& failure) {
      if (failure.error() == ENOSPC || failure.error() == EFBIG || failure.error() == EDQUOT) {
        unlink(draft.c_str());
        throw SystemFailure(fmt::format("cannot write '{}'", file_->path()), failure.error());
      }
    }
    unlink(draft.c_str());
    return false;
  }

  std::optional<File> file_;
};

void merge(std::vector<FindingRecord>& all, const std::vector<FindingRecord>& more) {
  std::map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < all.size(); ++place) {
    places.emplace(all[place].identity(), place);
  }
  for (const FindingRecord& record : more) {
    const auto [known, is_new] = places.emplace(record.identity(), all.size());
    if (is_new) {
      all.push_back(record);
      continue;
    }
    FindingRecord& earlier = all[known->second];
    earlier.count += record.count;
    for (const std::string& profile : record.profiles) {
      if (std::ranges::count(earlier.profiles, profile) == 0) {
        earlier.profiles.push_back(profile);
      }
    }
  }
}

// The program may change its directory, and a link must not be replaced.
std::string real_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : real;
}

}  // namespace

ReportFile::ReportFile(const std::string& path) : format_(report_format_of(path)), path_(real_path(path)) {}

void ReportFile::clear() const { update({}, false); }

void ReportFile::add(const std::vector<FindingRecord>& records) const { update(records, true); }

void ReportFile::update(const std::vector<FindingRecord>& records, bool keeps_earlier) const {
  const LockedFile file(path_);
  const std::string before = keeps_earlier ? file.text() : "";
  std::vector<FindingRecord> all = before.empty() ? std::vector<FindingRecord>() : records_in(format_, before);
  merge(all, records);
  if (const std::string after = report_text(format_, all); after != before) {
    file.replace(after);
  }
}

}  // namespace clmimic
