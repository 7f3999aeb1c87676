// A file in the JSON Trace Event Format, as Perfetto and chrome://tracing read it.
#pragma once

#include <vector>

#include "replayer/export/output.hpp"

namespace clmimic::exporting {

using Nanoseconds = std::int64_t;
using Details = std::vector<std::pair<std::string_view, std::string>>;

// The format's processes and threads, which serve here as any group and any row in it.
struct Track {
  std::uint64_t group = 0;
  std::uint64_t row = 0;
};

struct Moment {
  Track track;
  Nanoseconds time = 0;
};

// A track's slices must nest or be apart. They may be written in any order.
class EventFile {
 public:
  explicit EventFile(const std::filesystem::path& path);

  std::uint64_t add_group(std::string_view name);
  Track add_track(std::uint64_t group, std::string_view name);

  void slice(Moment start, Nanoseconds duration, std::string_view category, std::string_view name,
             const Details& details);
  void endless_slice(Moment start, std::string_view category, std::string_view name, const Details& details);
  void instant(Moment moment, std::string_view category, std::string_view name, const Details& details);
  // From the slice that is open at one moment to the slice that is open at a later one.
  void arrow(Moment from, Moment to, std::string_view category);

  void finish();

 private:
  void begin_event(std::string_view phase, Moment moment, std::string_view category, std::string_view name);
  void end_event(const Details& details = {});
  void add(std::string_view text) { event_ += text; }
  void add_number(std::uint64_t number);
  void add_time(Nanoseconds time);

  FileWriter file_;
  std::string event_;
  std::string_view separator_;
  // Groups and rows are numbered together, since a row with its group's number would be shown as a main thread.
  std::uint64_t last_track_ = 0;
  std::uint64_t last_arrow_ = 0;
};

}  // namespace clmimic::exporting
