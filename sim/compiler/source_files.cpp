#include "sim/compiler/source_files.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clmimic::sim {
namespace {

namespace vfs = llvm::vfs;

// No real file is on this device.
constexpr std::uint64_t embedded_device = ~std::uint64_t{0} - 8;

std::string without_dots(llvm::StringRef path) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain, true);
  return std::string(plain);
}

vfs::Status status_of(const llvm::Twine& path, const FileAnswer& file) {
  using llvm::sys::fs::file_type;
  const file_type type = file.kind == FileAnswer::Kind::file ? file_type::regular_file : file_type::directory_file;
  return {path, {file.device, file.inode}, {}, 0, 0, file.text.size(), type, llvm::sys::fs::all_read};
}

class OpenFile : public vfs::File {
 public:
  OpenFile(const llvm::Twine& path, const FileAnswer& file) : status_(status_of(path, file)), text_(file.text) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, status_.getName());
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  llvm::StringRef text_;
};

class SourceFiles : public vfs::FileSystem {
 public:
  SourceFiles(std::span<const SourceFile> headers, FileFinder find) : find_(std::move(find)) {
    embed("", FileAnswer::Kind::directory, "");
    for (const SourceFile& header : headers) {
      const std::string name = without_dots(header.name);
      embed(name, FileAnswer::Kind::file, header.text);
      for (llvm::StringRef path = name; !path.empty();) {
        path = llvm::sys::path::parent_path(path);
        embed(path, FileAnswer::Kind::directory, "");
      }
    }
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    const FileAnswer& file = look_up(path.str());
    if (file.kind == FileAnswer::Kind::missing) {
      return std::errc::no_such_file_or_directory;
    }
    return status_of(path, file);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const FileAnswer& file = look_up(path.str());
    if (file.kind != FileAnswer::Kind::file) {
      return std::errc::no_such_file_or_directory;
    }
    return std::make_unique<OpenFile>(path, file);
  }

  vfs::directory_iterator dir_begin(const llvm::Twine&, std::error_code& error) override {
    error = std::make_error_code(std::errc::not_supported);
    return {};
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine&) override {
    return std::make_error_code(std::errc::not_supported);
  }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::errc::not_supported; }

 private:
  // Of two headers with one name, the first counts.
  void embed(llvm::StringRef name, FileAnswer::Kind kind, const std::string& text) {
    embedded_.try_emplace(name, FileAnswer{kind, text, embedded_device, embedded_.size()});
  }

  const FileAnswer& look_up(const std::string& path) {
    if (const auto header = embedded_.find(without_dots(path)); header != embedded_.end()) {
      return header->second;
    }
    const auto [entry, is_new] = found_.try_emplace(path);
    if (is_new) {
      entry->second = find_(path);
    }
    return entry->second;
  }

  FileFinder find_;
  llvm::StringMap<FileAnswer> embedded_;
  llvm::StringMap<FileAnswer> found_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_source_files(std::span<const SourceFile> headers, FileFinder find) {
  return llvm::makeIntrusiveRefCnt<SourceFiles>(headers, std::move(find));
}

}  // namespace clmimic::sim
