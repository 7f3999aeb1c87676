#include "replayer/inspect/folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "icd/report.hpp"

namespace clmimic::inspect {

namespace fs = std::filesystem;

Folder::Folder(const Trace& trace, std::string path, bool replace)
    : trace_(trace), path_(std::move(path)), replaces_(replace) {
  while (path_.size() > 1 && path_.ends_with('/')) {
    path_.pop_back();
  }
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path_, error);
  if (!fs::exists(status)) {
    was_made_ = fs::create_directories(path_, error);
    if (error) {
      throw SystemFailure(fmt::format("cannot create '{}'", path_), error.value());
    }
  } else if (!fs::is_directory(status)) {
    throw Failure(fmt::format("cannot extract to '{}': it is {}", path_,
                              fs::is_symlink(status) ? "a symbolic link" : "not a directory"));
  } else if (!replace && !fs::is_empty(path_, error)) {
    throw Failure(fmt::format("'{}' is not empty; --force writes there, and replaces files of the same names", path_));
  }
}

Folder::~Folder() {
  if (is_kept_) {
    return;
  }
  for (const Extracted& file : files_) {
    unlink(path_of(file.name).c_str());
  }
  if (was_made_) {
    rmdir(path_.c_str());
  }
}

std::string Folder::unused_name(std::string_view stem, std::string_view suffix) {
  const std::uint64_t use = ++uses_of_names_[fmt::format("{}{}", stem, suffix)];
  return use == 1 ? fmt::format("{}{}", stem, suffix) : fmt::format("{}.{}{}", stem, use, suffix);
}

// A few bytes of a trace can name the same chunk any number of times.
void Folder::require_room(const std::string& name, std::uint64_t size) const {
  std::error_code unknown;
  if (size > chunk_size && size > fs::space(path_, unknown).available) {
    throw SystemFailure(fmt::format("cannot write the {} of '{}'", counted(size, "byte"), path_of(name)), ENOSPC);
  }
}

void Folder::write(std::string_view stem, std::string_view suffix, Extracted about, std::string_view lead,
                   const Blob& blob) {
  about.name = unused_name(stem, suffix);
  about.size = lead.size() + blob.size;
  require_room(about.name, blob.size);
  const std::string path = path_of(about.name);
  if (replaces_) {
    if (std::error_code absent; !fs::is_symlink(path, absent) && fs::equivalent(path, trace_.file().path(), absent)) {
      throw SystemFailure(fmt::format("cannot replace '{}', which is the trace", path), EEXIST);
    }
    unlink(path.c_str());
  }
  const File file(path, O_WRONLY | O_CREAT | O_EXCL);
  try {
    file.write_at(0, {lead});
    for (Word offset = 0; offset < blob.size; offset += chunk_size) {
      file.write_at(lead.size() + offset, {blob.read({offset, chunk_size}, trace_)});
    }
  } catch (const Failure&) {
    unlink(path.c_str());
    throw;
  }
  files_.push_back(std::move(about));
}

}  // namespace clmimic::inspect
