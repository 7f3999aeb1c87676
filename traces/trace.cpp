#include "traces/trace.hpp"

#include <fcntl.h>

#include <unordered_set>

#include "icd/report.hpp"
#include "traces/frame_directory.hpp"
#include "traces/limits.hpp"
#include "traces/records.hpp"

namespace clmimic {

// Without O_NONBLOCK, being given a named pipe would hang rather than fail.
Trace::Trace(const std::string& path, Journals with_journals)
    : file_(path, O_RDONLY | O_NONBLOCK), header_(read_file_header(file_)), end_(std::min(header_.end, file_.size())) {
  std::vector<std::uint64_t> journals;
  std::uint64_t offset = sizeof(FileHeader);
  for (const FrameHeader& frame : read_frame_directory(file_, header_.end)) {
    index_frame(offset, frame, journals);
    offset += frame.length_in_file();
  }
  while (offset < header_.end) {
    const auto frame = read_frame_header(file_, offset, end_);
    if (!frame) {
      damage_ = end_ < header_.end
                    ? fmt::format("it is truncated, to {} of {}", fmt::group_digits(end_), counted(header_.end, "byte"))
                    : fmt::format("it is damaged at byte {}", offset);
      break;
    }
    index_frame(offset, *frame, journals);
    offset += frame->length_in_file();
  }
  if (with_journals == Journals::ignore) {
    journals.clear();
  }
  Segment journal;
  for (const std::uint64_t place : journals) {
    try {
      read_segment(place, journal);
      add_segment(place, journal.header);
    } catch (const SystemFailure&) {
      throw;
    } catch (const Failure&) {
      note_damage(place);
    }
  }
  std::ranges::sort(chunks_);
  inherited_bytes_ = std::vector<std::atomic<std::uint64_t>>(processes_.size() + 1);
}

void Trace::note_damage(std::uint64_t offset) {
  if (damage_.empty()) {
    damage_ = fmt::format("it is damaged in the frame at byte {}", offset);
  }
}

void Trace::index_frame(std::uint64_t offset, const FrameHeader& frame, std::vector<std::uint64_t>& journals) {
  if (frame.kind == FrameKind::chunk) {
    chunks_.push_back({frame.digest.low, offset});
    return;
  }
  listed_bytes_ += frame.size;
  limits::require(listed_bytes_, limits::record_bytes.for_file(end_), "bytes of records once they are decompressed");
  if (frame.kind == FrameKind::note) {
    limits::require(frame.size, limits::note_bytes, "bytes in one note");
    std::string text(frame.size, '\0');
    if (read_frame_contents(file_, offset, frame, text)) {
      notes_.emplace_back(static_cast<Topic>(frame.number), std::move(text));
    } else {
      note_damage(offset);
    }
    return;
  }
  listed_.push_back({offset, frame.size});
  if (frame.kind == FrameKind::index) {
    survey_offset_ = frame.number == static_cast<std::uint32_t>(IndexPart::survey) ? offset : survey_offset_;
    return;
  }
  survey_offset_ = 0;
  // Processes are numbered as their first frames are written.
  if (frame.process > processes_.size() || (frame.kind != FrameKind::journal && frame.kind != FrameKind::segment)) {
    note_damage(offset);
    return;
  }
  limits::require(frame.process + 1, limits::processes, "processes");
  processes_.resize(std::max<std::size_t>(processes_.size(), frame.process + 1));
  if (frame.kind == FrameKind::journal) {
    journals.push_back(offset);
  } else {
    add_segment(offset, frame);
  }
}

void Trace::add_segment(std::uint64_t offset, const FrameHeader& segment) {
  RecordedProcess& process = processes_[segment.process];
  // A journal's number is lower if it was sealed just before a kill, and higher if segments before it are lost.
  if (segment.number == process.segments.size()) {
    process.segments.push_back(offset);
    process.calls += segment.calls;
    process.commands += segment.commands;
  } else if (segment.kind == FrameKind::segment && header_.stopped_by == 0) {
    note_damage(offset);
  }
}

std::vector<std::string> Trace::notes(Topic topic) const {
  std::vector<std::string> texts;
  std::unordered_set<std::string_view> seen;
  for (const auto& [about, text] : notes_) {
    if (about == topic && seen.insert(text).second) {
      texts.push_back(text);
    }
  }
  return texts;
}

std::string Trace::shortfall() const {
  if (is_damaged() || header_.stopped_by == 0) {
    return damage_;
  }
  return fmt::format("recording stopped early ({})", std::strerror(static_cast<int>(header_.stopped_by)));
}

void Trace::read_segment(std::uint64_t offset, Segment& segment) const {
  const auto frame = read_frame_header(file_, offset, end_);
  if (!frame || !std::ranges::binary_search(listed_, ListedFrame{offset, frame->size})) {
    reject(offset);
  }
  segment.header = *frame;
  if (frame->kind == FrameKind::journal) {
    read_journal(offset, segment);
    return;
  }
  segment.records.resize(frame->size);
  if (!read_frame_contents(file_, offset, *frame, segment.records)) {
    reject(offset);
  }
}

void Trace::read_journal(std::uint64_t offset, Segment& segment) const {
  JournalState state;
  const std::uint64_t contents = offset + sizeof(FrameHeader);
  if (!file_.read_value_at(contents, state) ||
      static_cast<std::uint32_t>(state.fill) + sizeof(state) > segment.header.stored_size) {
    reject(offset);
  }
  segment.header.number = static_cast<std::uint32_t>(state.segment);
  segment.records.resize(static_cast<std::uint32_t>(state.fill));
  if (!file_.read_at(contents + sizeof(state), segment.records)) {
    reject(offset);
  }

  std::uint32_t checksum = 0;
  Record record;
  Call call;
  for (std::string_view rest = segment.records; !rest.empty();) {
    const std::string_view bytes = take_record(rest);
    checksum = checksum_of(bytes, checksum);
    const std::string_view of_call = decode_record(bytes, record);
    if (const Begin* begin = std::get_if<Begin>(&record)) {
      segment.header.calls += begin->by_recorder ? 0 : 1;
    } else if (std::holds_alternative<End>(record)) {
      decode_outputs(of_call, call);
      segment.header.commands += call.spec().kind == CallKind::command && call.succeeded() ? 1 : 0;
    }
  }
  if (checksum != state.fill >> 32U) {
    reject(offset);
  }
}

void Trace::count_inherited(std::uint32_t process, std::uint64_t bytes_so_far) const {
  // A process may be read many times, and counts once.
  std::uint64_t counted_before = inherited_bytes_[process];
  if (bytes_so_far > counted_before &&
      inherited_bytes_[process].compare_exchange_strong(counted_before, bytes_so_far)) {
    inherited_bytes_.back() += bytes_so_far - counted_before;
  }
  limits::require(inherited_bytes_.back(), limits::inherited_bytes.for_file(end_),
                  "bytes of records that forked processes inherit");
}

bool Trace::has_chunk(const Digest& name) const {
  return std::ranges::binary_search(chunks_, name.low, {}, &ChunkPlace::low_digest);
}

void Trace::load(const Digest& name, std::span<char> into) const {
  // Digests that share their low half by chance are very few.
  constexpr int most_candidates = 8;
  for (const ChunkPlace& place :
       std::ranges::equal_range(chunks_, name.low, {}, &ChunkPlace::low_digest) | std::views::take(most_candidates)) {
    const auto frame = read_frame_header(file_, place.offset, end_);
    if (frame && frame->digest != name) {
      continue;
    }
    if (!frame || frame->size != into.size() || !read_frame_contents(file_, place.offset, *frame, into)) {
      reject(place.offset);
    }
    return;
  }
  throw Failure(
      fmt::format("'{}' lacks data that a call refers to: {}", file_.path(), is_damaged() ? damage_ : "it is damaged"));
}

void Trace::reject(std::uint64_t offset) const {
  throw Failure(fmt::format("'{}' is damaged in the frame at byte {}", file_.path(), offset));
}

std::size_t count_binaries_without_source(const Trace& trace) {
  const std::vector<std::string> made = trace.notes(Topic::binary_made);
  const std::unordered_set<std::string_view> known(made.begin(), made.end());
  return std::ranges::count_if(trace.notes(Topic::binary_loaded),
                               [&](const auto& name) { return !known.contains(name); });
}

}  // namespace clmimic
