// An open trace: where its frames are. Opening reads only their headers. Any thread may read from it.
#pragma once

#include <atomic>
#include <vector>

#include "traces/blob.hpp"
#include "traces/format.hpp"

namespace clmimic {

struct RecordedProcess {
  // Where its segments are, in order. The last may be a journal.
  std::vector<std::uint64_t> segments;
  // Its own, apart from any that it inherited.
  std::uint64_t calls = 0;
  std::uint64_t commands = 0;
};

// What the frames' headers say of one segment, and its records.
struct Segment {
  FrameHeader header;
  std::string records;
};

class Trace final : public ChunkSource {
 public:
  // The journals of a trace that is being written change under a reader.
  enum class Journals : std::uint8_t { read, ignore };

  explicit Trace(const std::string& path, Journals with_journals = Journals::read);

  [[nodiscard]] const File& file() const { return file_; }
  // Of the part of the file that holds the trace.
  [[nodiscard]] std::uint64_t size() const { return end_; }
  [[nodiscard]] const FileHeader& header() const { return header_; }
  [[nodiscard]] const std::vector<RecordedProcess>& processes() const { return processes_; }
  // Each once, in the order in which they were first made.
  [[nodiscard]] std::vector<std::string> notes(Topic topic) const;
  // Why the trace holds less than was recorded, or less than the program did. Empty if it is whole.
  [[nodiscard]] std::string shortfall() const;
  [[nodiscard]] bool is_damaged() const { return !damage_.empty(); }
  // Where the stored survey of its calls is. Zero if there is none, or calls were added after it.
  [[nodiscard]] std::uint64_t survey_offset() const { return survey_offset_; }

  // Reads a segment, or a journal as the segment that it would become.
  void read_segment(std::uint64_t offset, Segment& segment) const;

  // Each forked process reads its ancestors' records again. Throws a Failure if all of them together read too much.
  void count_inherited(std::uint32_t process, std::uint64_t bytes_so_far) const;

  [[nodiscard]] bool has_chunk(const Digest& name) const;
  void load(const Digest& name, std::span<char> into) const override;

 private:
  struct ChunkPlace {
    std::uint64_t low_digest;
    std::uint64_t offset;
    auto operator<=>(const ChunkPlace&) const = default;
  };

  struct ListedFrame {
    std::uint64_t offset;
    std::uint32_t size;
    auto operator<=>(const ListedFrame&) const = default;
  };

  void note_damage(std::uint64_t offset);
  void index_frame(std::uint64_t offset, const FrameHeader& frame, std::vector<std::uint64_t>& journals);
  void add_segment(std::uint64_t offset, const FrameHeader& segment);
  void read_journal(std::uint64_t offset, Segment& segment) const;
  [[noreturn]] void reject(std::uint64_t offset) const;

  File file_;
  FileHeader header_;
  std::uint64_t end_;
  std::uint64_t survey_offset_ = 0;
  std::string damage_;
  std::vector<RecordedProcess> processes_;
  std::vector<ChunkPlace> chunks_;
  // Those that read_segment may read. Limits were judged by their headers, which may have come from the directory.
  std::vector<ListedFrame> listed_;
  std::uint64_t listed_bytes_ = 0;
  // For each process, and last for all.
  mutable std::vector<std::atomic<std::uint64_t>> inherited_bytes_;
  std::vector<std::pair<Topic, std::string>> notes_;
};

// The programs that were loaded from a binary that nothing in the trace made.
std::size_t count_binaries_without_source(const Trace& trace);

}  // namespace clmimic
