#include "replayer/export/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "icd/report.hpp"

namespace clmimic::exporting {

namespace fs = std::filesystem;

namespace {

bool create_file(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return descriptor >= 0 && close(descriptor) == 0;
}

}  // namespace

FileWriter::FileWriter(const fs::path& path) : file_(path, O_WRONLY | O_CREAT) {}

void FileWriter::flush() {
  for (std::string_view rest(buffer_.data(), buffer_.size()); !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.descriptor(), rest.data(), rest.size()));
    if (written <= 0) {
      throw SystemFailure("cannot write the export", written == 0 ? ENOSPC : errno);
    }
    rest.remove_prefix(written);
  }
  flushed_ += buffer_.size();
  buffer_.clear();
}

StagedOutput::StagedOutput(Kind kind, const fs::path& path, fs::path input, bool replace)
    : path_(path.has_filename() || kind == Kind::file ? path : path.parent_path()), input_(std::move(input)) {
  if (path_.empty()) {
    throw Failure("the output's path is empty");
  }
  if (kind == Kind::file && (fs::is_character_file(path_) || fs::is_fifo(path_))) {
    return;
  }
  if (fs::exists(path_)) {
    check_existing(kind, replace);
    path_ = fs::canonical(path_);
  }
  // Inside a folder that exists, since its parent may be closed to the user or on another file system.
  const fs::path staged =
      (fs::is_directory(path_) ? path_ : path_.parent_path()) / fmt::format(".clmimic-{}.tmp", getpid());
  if (!(kind == Kind::folder ? mkdir(staged.c_str(), 0777) == 0 : create_file(staged))) {
    const int error = errno;
    throw SystemFailure(fmt::format("cannot create '{}'", path.string()), error);
  }
  staged_ = staged;
}

StagedOutput::~StagedOutput() {
  if (!staged_.empty()) {
    std::error_code nothing_to_be_done;
    fs::remove_all(staged_, nothing_to_be_done);
  }
}

void StagedOutput::check_existing(Kind kind, bool replace) const {
  refuse_input(path_);
  if (kind == Kind::folder ? !fs::is_directory(path_) : !fs::is_regular_file(path_)) {
    throw Failure(
        fmt::format("'{}' exists, and is not a {}", path_.string(), kind == Kind::folder ? "folder" : "file"));
  }
  if (!replace && (kind == Kind::file || !fs::is_empty(path_))) {
    throw Failure(fmt::format("'{}' exists; --force replaces {}", path_.string(),
                              kind == Kind::file ? "it" : "the export's files in it"));
  }
}

void StagedOutput::refuse_input(const fs::path& path) const {
  std::error_code is_absent;
  if (fs::equivalent(path, input_, is_absent)) {
    throw Failure(fmt::format("'{}' is the trace itself; choose another output", path.string()));
  }
}

void StagedOutput::publish(const std::vector<fs::path>& outdated) {
  if (staged_.empty()) {
    return;
  }
  if (!fs::is_directory(path_)) {
    fs::rename(staged_, path_);
    return;
  }
  const std::vector<fs::path> files(fs::directory_iterator(staged_), {});
  for (const fs::path& file : files) {
    const fs::path target = path_ / file.filename();
    refuse_input(target);
    if (fs::is_directory(fs::symlink_status(target))) {
      throw Failure(fmt::format("'{}' exists, and is not a file", target.string()));
    }
  }
  for (const fs::path& file : outdated) {
    refuse_input(file);
  }
  for (const fs::path& file : outdated) {
    fs::remove(file);
  }
  for (const fs::path& file : files) {
    fs::rename(file, path_ / file.filename());
  }
}

}  // namespace clmimic::exporting
