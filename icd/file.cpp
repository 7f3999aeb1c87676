#include "icd/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <vector>

#include "icd/report.hpp"

namespace clmimic {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::string& path, int error) {
  throw SystemFailure(fmt::format("cannot {} '{}'", verb, path), error);
}

char* map_pages(std::uint64_t length, int flags, int descriptor, std::uint64_t offset) {
  void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE, flags, descriptor, static_cast<off_t>(offset));
  if (pages == MAP_FAILED) {
    const int error = errno;
    throw SystemFailure(fmt::format("cannot map {}", counted(length, "byte")), error);
  }
  return static_cast<char*>(pages);
}

}  // namespace

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    fail((flags & O_CREAT) != 0 ? "create" : "open", path_, errno);
  }
}

File::File(int descriptor, std::string path) : path_(std::move(path)), descriptor_(descriptor) {
  if (descriptor_ < 0) {
    fail("create", path_, errno);
  }
}

File File::temporary() {
  std::string path = std::filesystem::temp_directory_path() / "clmimic-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  File file(descriptor, path);
  unlink(path.c_str());
  return file;
}

File File::in_memory(const char* label) { return {memfd_create(label, MFD_CLOEXEC), label}; }

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::string File::path_for_others() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_); }

struct stat File::status() const {
  struct stat result{};
  if (fstat(descriptor_, &result) != 0) {
    fail("examine", path_, errno);
  }
  return result;
}

bool File::read_at(std::uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
    if (got < 0) {
      fail("read", path_, errno);
    }
    if (got == 0) {
      return false;
    }
    into = into.subspan(got);
    offset += got;
  }
  return true;
}

void File::write_at(std::uint64_t offset, std::initializer_list<std::string_view> pieces) const {
  std::vector<iovec> vectors;
  std::uint64_t end = offset;
  for (const std::string_view piece : pieces) {
    vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
    end += piece.size();
  }
  check_size_limit(end);
  while (offset < end) {
    const ssize_t written = TEMP_FAILURE_RETRY(
        pwritev(descriptor_, vectors.data(), static_cast<int>(vectors.size()), static_cast<off_t>(offset)));
    if (written <= 0) {
      fail("write", path_, written == 0 ? ENOSPC : errno);
    }
    offset += written;
    std::size_t done = written;
    for (iovec& vector : vectors) {
      const std::size_t part = std::min(done, vector.iov_len);
      vector = {static_cast<char*>(vector.iov_base) + part, vector.iov_len - part};
      done -= part;
    }
  }
}

void File::reserve(std::uint64_t offset, std::uint64_t length) const {
  check_size_limit(offset + length);
  int error = EINTR;
  while (error == EINTR) {
    error = posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(length));
  }
  if (error != 0) {
    fail("write", path_, error);
  }
}

// Passing the limit would send SIGXFSZ to the program that this code is a guest in.
void File::check_size_limit(std::uint64_t end) const {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) {
    fail("write", path_, EFBIG);
  }
}

Mapping::Mapping(const File& file, std::uint64_t offset, std::uint64_t length)
    : lead_(offset % static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE))),
      length_(lead_ + length),
      pages_(map_pages(length_, MAP_SHARED, file.descriptor(), offset - lead_)) {}

Mapping::Mapping(std::uint64_t length)
    : length_(length), pages_(map_pages(length, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {}

Mapping::~Mapping() { munmap(pages_, length_); }

}  // namespace clmimic
