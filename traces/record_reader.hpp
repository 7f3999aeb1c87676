// Reads one process's records in order, starting with those that it inherited through fork.
#pragma once

#include "traces/records.hpp"
#include "traces/trace.hpp"

namespace clmimic {

// Where one of a process's own calls begins, and what a reader must know to start there.
struct Bookmark {
  std::uint64_t segment = 0;
  std::uint64_t offset = 0;
  std::uint64_t records_before = 0;
  Serial serial = 0;
  // When the call before it began.
  std::uint64_t clock = 0;
};

// A copy goes on from the same place by itself.
class RecordReader {
 public:
  RecordReader(const Trace& trace, std::uint32_t process);
  RecordReader(const Trace& trace, std::uint32_t process, const Bookmark& from);

  // False at the end. Otherwise the accessors describe the next record, until the call after.
  bool next();

  [[nodiscard]] Record& record() { return record_; }
  // The whole record, and the part of it that holds a Begin's or an End's call.
  [[nodiscard]] std::string_view bytes() const {
    return std::string_view(segment_.records).substr(start_, end_ - start_);
  }
  [[nodiscard]] std::string_view call_bytes() const { return bytes().substr(call_start_); }
  // The call that the record begins or is about, if any.
  [[nodiscard]] std::optional<Serial> serial() const { return serial_; }
  [[nodiscard]] Serial calls_begun() const { return calls_begun_; }
  [[nodiscard]] std::uint64_t records_read() const { return records_read_; }
  // For a Begin. The clock is the caller's to keep.
  [[nodiscard]] Bookmark bookmark(std::uint64_t clock) const {
    return {next_segment_ - 1, start_, records_read_ - 1, calls_begun_ - 1, clock};
  }
  [[nodiscard]] bool is_inherited() const { return ancestry_.size() > 1; }

  [[nodiscard]] std::uint64_t inherited_commands() const { return inherited_commands_; }

 private:
  struct Generation {
    std::uint32_t process;
    // The number of records after which the next generation takes over.
    std::uint64_t until;
  };

  std::optional<Fork> read_fork(std::uint32_t process);
  void load_segment(std::uint32_t process, std::size_t number);
  bool find_next_record();

  const Trace* trace_;
  // The process itself first, and the ancestor that is being read last.
  std::vector<Generation> ancestry_;
  std::uint64_t inherited_commands_ = 0;
  std::uint64_t inherited_bytes_ = 0;

  Segment segment_;
  std::size_t next_segment_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t call_start_ = 0;

  Record record_;
  std::optional<Serial> serial_;
  Serial calls_begun_ = 0;
  std::uint64_t records_read_ = 0;
};

}  // namespace clmimic
