// The type and the last writer of each part of one allocation.
#pragma once

#include <map>

#include "replayer/values/program_types.hpp"
#include "traces/records.hpp"

namespace clmimic::values {

// A copy on the device is no writer: it passes on that of its source.
struct Writer {
  CallId call{};
  Serial serial = 0;
  // For a launch: which of its kernel's it was, from 1, and the parameter that it wrote through.
  std::uint64_t launch = 0;
  std::shared_ptr<const TypedParameter> parameter;
  // Nothing had been written there before the launch, so any bytes that it skipped hold what they happened to.
  bool may_have_left_junk = false;

  bool operator==(const Writer&) const = default;
};

struct Run {
  Range range;
  // Never null.
  Type type = unknown_type();
  // The range's first byte is this many bytes after the start of element 0.
  Word lead = 0;
  // Absent if the bytes were never written, and may hold anything.
  std::optional<Writer> writer;
};

using Runs = std::vector<Run>;

// "argument 1 ('out')".
std::string parameter_text(const TypedParameter& parameter);
// "launch 3 of kernel 'blur' (#45), through argument 1 ('out')", "clEnqueueWriteBuffer (#7)". `label` is the call's.
std::string writer_text(const Writer& writer, std::string_view label);

// Its size is bounded: in memory that is written in very many pieces, neighbours come to share the later writer.
class History {
 public:
  // Appends runs that cover `range`, with their ranges moved to start at `new_offset`.
  void read(Range range, Word new_offset, Runs& runs) const;
  void write(Run run);

  // Calls change(run) for each part of `range`, and keeps the result.
  template <typename Change>
  void update(Range range, Change&& change) {
    // Most commands use exactly what the last one did.
    if (const auto same = runs_.find(range.offset); same != runs_.end() && same->second.range == range) {
      change(same->second);
      return;
    }
    Runs parts;
    read(range, range.offset, parts);
    for (Run& part : parts) {
      change(part);
      write(std::move(part));
    }
  }

  // The same for only those parts that it knows of, in place. An input that was written in many pieces may be read
  // often.
  template <typename Change>
  void update_known(Range range, Change&& change) {
    split_at(range.offset);
    split_at(range.end());
    for (auto entry = runs_.lower_bound(range.offset); entry != runs_.end() && entry->first < range.end(); ++entry) {
      change(entry->second);
    }
    thin_out_if_full();
  }

  // An image's, which no command changes.
  Type fixed_type;

 private:
  void split_at(Word position);
  void thin_out_if_full();

  std::map<Word, Run> runs_;
};

}  // namespace clmimic::values
