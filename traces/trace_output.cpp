#include "traces/trace_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "icd/report.hpp"
#include "traces/locked_trace.hpp"
#include "traces/trace.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

fs::path neighbour_of(const fs::path& path) { return path.parent_path() / fmt::format(".clmimic-{}.tmp", getpid()); }

void remove_quietly(const fs::path& path) {
  std::error_code nothing_to_be_done;
  fs::remove(path, nothing_to_be_done);
}

void create_empty_trace(const fs::path& path) {
  const File file(path, O_WRONLY | O_CREAT | O_EXCL);
  try {
    write_file_header(file, {});
  } catch (const Failure&) {
    remove_quietly(path);
    throw;
  }
}

// Copies the trace with each journal turned into a segment, and all else compressed.
void write_compact_copy(const Trace& trace, const File& copy) {
  FileHeader header = trace.header();
  header.end = sizeof(FileHeader);
  std::string scratch;
  const auto append = [&](FrameHeader from, std::string_view contents) {
    Frame frame = make_frame(from.kind, contents, digest_of(contents), true, scratch);
    frame.header.process = from.process;
    frame.header.number = from.number;
    frame.header.calls = from.calls;
    frame.header.commands = from.commands;
    write_frame(copy, header.end, frame);
    header.end += frame.header.length_in_file();
  };

  std::string contents;
  for (std::uint64_t offset = sizeof(FileHeader); offset < trace.header().end;) {
    const auto frame = read_frame_header(trace.file(), offset, trace.header().end);
    const bool is_wanted = frame && (frame->kind == FrameKind::chunk || frame->kind == FrameKind::note);
    contents.resize(is_wanted ? frame->size : 0);
    if (!frame || (is_wanted && !read_frame_contents(trace.file(), offset, *frame, contents))) {
      throw Failure("the trace is damaged");
    }
    if (is_wanted) {
      append(*frame, contents);
    }
    offset += frame->length_in_file();
  }
  Segment segment;
  for (const RecordedProcess& process : trace.processes()) {
    for (const std::uint64_t offset : process.segments) {
      trace.read_segment(offset, segment);
      segment.header.kind = FrameKind::segment;
      append(segment.header, segment.records);
    }
  }
  write_file_header(copy, header);
}

// Journals are mostly empty room. Where that is much of the file, the file is small enough to copy without them.
void compact_if_worthwhile(const fs::path& path, const LockedTrace& locked) {
  constexpr std::uint64_t worthwhile_share = 4;
  if (locked.header.end > worthwhile_share * journal_capacity * locked.header.processes) {
    return;
  }
  const fs::path copy = neighbour_of(path);
  try {
    const Trace trace(path);
    write_compact_copy(trace, File(copy, O_WRONLY | O_CREAT | O_EXCL));
    fs::permissions(copy, fs::status(path).permissions());
    fs::rename(copy, path);
  } catch (const std::runtime_error&) {
    // On a full disk, say. The trace is just as good with its journals.
    remove_quietly(copy);
  }
}

// A GPU's kernel driver can keep a process's mappings for a moment after the process has ended.
void wait_for_release(const fs::path& path) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (LockedTrace(path).is_in_use() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool close_recording(const fs::path& path, Ending ending) {
  LockedTrace trace(path);
  trace.header.ending = ending;
  trace.commit();
  if (trace.is_in_use()) {
    return false;
  }
  // A write that failed or was killed may have left part of a frame.
  fs::resize_file(path, trace.header.end);
  compact_if_worthwhile(path, trace);
  return true;
}

}  // namespace

TraceOutput::TraceOutput(const fs::path& path, bool replace) : path_(fs::weakly_canonical(fs::absolute(path))) {
  if (!fs::exists(path_)) {
    create_empty_trace(path_);
  } else if (!fs::is_regular_file(path_)) {
    throw Failure(fmt::format("cannot record to '{}': it is not a regular file", path.string()));
  } else if (!replace) {
    throw Failure(fmt::format("'{}' exists; --force replaces it", path.string()));
  } else {
    staged_ = neighbour_of(path_);
    create_empty_trace(staged_);
    fs::permissions(staged_, fs::status(path_).permissions() | fs::perms::owner_read | fs::perms::owner_write);
  }
  indexer_.emplace([this] { return current_path().string(); });
}

TraceOutput::~TraceOutput() {
  indexer_.reset();
  if (!is_kept_) {
    remove_quietly(staged_.empty() ? path_ : staged_);
  }
}

const fs::path& TraceOutput::current_path() const { return !staged_.empty() && fs::exists(staged_) ? staged_ : path_; }

FileHeader TraceOutput::header() {
  // Whatever is there if this fails is not the empty trace that was begun here.
  const bool was_kept = std::exchange(is_kept_, true);
  const FileHeader header = LockedTrace(current_path()).header;
  is_kept_ = was_kept;
  return header;
}

bool TraceOutput::finish(Ending ending) {
  is_kept_ = true;
  indexer_->stop();
  // Still staged if the driver crashed as it was loaded.
  fs::rename(current_path(), path_);
  wait_for_release(path_);
  if (!close_recording(path_, ending)) {
    return false;
  }
  indexer_->finish(path_);
  return true;
}

}  // namespace clmimic
