#include "traces/locked_trace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "icd/report.hpp"

namespace clmimic {
namespace {

// Locks are taken on single bytes, which stand for these.
constexpr off_t right_to_append = 0;
constexpr off_t still_recording = 1;

flock lock_byte(const File& file, int command, short type, off_t byte) {
  flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
  if (TEMP_FAILURE_RETRY(fcntl(file.descriptor(), command, &lock)) != 0) {
    const int error = errno;
    throw SystemFailure(fmt::format("cannot lock '{}'", file.path()), error);
  }
  return lock;
}

}  // namespace

LockedTrace::LockedTrace(const std::string& path) : file_(path, O_RDWR) {
  lock_byte(file_, F_SETLKW, F_WRLCK, right_to_append);
  header = read_file_header(file_);
}

void LockedTrace::append(const Frame& frame) {
  write_frame(file_, header.end, frame);
  header.end += frame.header.length_in_file();
  commit();
}

std::uint64_t LockedTrace::append_journal(std::uint32_t process) {
  constexpr std::uint32_t size = sizeof(JournalState) + journal_capacity;
  const FrameHeader journal{
      .kind = FrameKind::journal, .stored_size = size, .size = size, .process = process, .digest = {}};
  const std::uint64_t contents = header.end + sizeof(FrameHeader);
  file_.reserve(header.end, journal.length_in_file());
  const JournalState empty;
  append({journal, {reinterpret_cast<const char*>(&empty), sizeof(empty)}});
  return contents;
}

void LockedTrace::mark_in_use() const { lock_byte(file_, F_OFD_SETLK, F_RDLCK, still_recording); }

bool LockedTrace::is_in_use() const {
  return lock_byte(file_, F_OFD_GETLK, F_WRLCK, still_recording).l_type != F_UNLCK;
}

}  // namespace clmimic
