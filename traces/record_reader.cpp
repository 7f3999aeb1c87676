#include "traces/record_reader.hpp"

#include "traces/limits.hpp"

namespace clmimic {

RecordReader::RecordReader(const Trace& trace, std::uint32_t process)
    : trace_(&trace), ancestry_{{process, UINT64_MAX}} {
  while (const auto fork = read_fork(ancestry_.back().process)) {
    if (fork->parent >= ancestry_.back().process) {
      throw Failure("the trace is damaged: a process is older than its parent");
    }
    if (ancestry_.size() == 1) {
      inherited_commands_ = fork->commands;
    }
    limits::require(ancestry_.size(), limits::fork_depth, "processes that are each forked from the last");
    ancestry_.push_back({fork->parent, fork->records});
  }
}

RecordReader::RecordReader(const Trace& trace, std::uint32_t process, const Bookmark& from)
    : trace_(&trace),
      ancestry_{{process, UINT64_MAX}},
      next_segment_(from.segment + 1),
      end_(from.offset),
      calls_begun_(from.serial),
      records_read_(from.records_before) {
  const std::vector<std::uint64_t>& segments = trace.processes()[process].segments;
  // No process makes so many calls that their numbers come near wrapping round.
  if (from.segment >= segments.size() || from.serial > INT64_MAX) {
    throw Failure("the trace is damaged: its index names a place that it does not have");
  }
  trace.read_segment(segments[from.segment], segment_);
}

void RecordReader::load_segment(std::uint32_t process, std::size_t number) {
  trace_->read_segment(trace_->processes()[process].segments[number], segment_);
  if (is_inherited()) {
    inherited_bytes_ += segment_.records.size();
    trace_->count_inherited(ancestry_.front().process, inherited_bytes_);
  }
}

// Leaves the process's first segment loaded, ready for reading if it has no parent.
std::optional<Fork> RecordReader::read_fork(std::uint32_t process) {
  const std::vector<std::uint64_t>& segments = trace_->processes()[process].segments;
  segment_.records.clear();
  next_segment_ = 1;
  if (!segments.empty()) {
    load_segment(process, 0);
  }
  std::string_view records = segment_.records;
  if (records.empty()) {
    return std::nullopt;
  }
  decode_record(take_record(records), record_);
  const Fork* fork = std::get_if<Fork>(&record_);
  return fork == nullptr ? std::nullopt : std::optional(*fork);
}

bool RecordReader::find_next_record() {
  while (true) {
    const Generation& generation = ancestry_.back();
    const std::vector<std::uint64_t>& segments = trace_->processes()[generation.process].segments;
    if (records_read_ >= generation.until && is_inherited()) {
      ancestry_.pop_back();
      segment_.records.clear();
      next_segment_ = 0;
    } else if (end_ < segment_.records.size()) {
      return true;
    } else if (next_segment_ < segments.size()) {
      load_segment(generation.process, next_segment_++);
    } else {
      return false;
    }
    end_ = 0;
  }
}

bool RecordReader::next() {
  if (!find_next_record()) {
    return false;
  }
  std::string_view rest = std::string_view(segment_.records).substr(end_);
  const std::string_view whole = take_record(rest);
  start_ = std::exchange(end_, end_ + whole.size());
  call_start_ = whole.size() - decode_record(whole, record_).size();
  ++records_read_;

  serial_.reset();
  std::visit(
      [&]<typename Type>(const Type& fields) {
        if constexpr (std::is_same_v<Type, Begin>) {
          serial_ = calls_begun_++;
        } else if constexpr (requires { fields.calls_since; }) {
          if (fields.calls_since >= calls_begun_) {
            throw Failure("the trace is damaged: a record belongs to no call");
          }
          serial_ = calls_begun_ - 1 - fields.calls_since;
        }
      },
      record_);
  return true;
}

}  // namespace clmimic
