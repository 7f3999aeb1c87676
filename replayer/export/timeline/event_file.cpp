#include "replayer/export/timeline/event_file.hpp"

#include "replayer/inspect/json.hpp"

namespace clmimic::exporting {

EventFile::EventFile(const std::filesystem::path& path) : file_(path) {
  file_.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
}

std::uint64_t EventFile::add_group(std::string_view name) {
  const std::uint64_t group = ++last_track_;
  begin_event("M", {{group, 0}, 0}, "__metadata", "process_name");
  end_event({{"name", std::string(name)}});
  return group;
}

Track EventFile::add_track(std::uint64_t group, std::string_view name) {
  const Track track{group, ++last_track_};
  begin_event("M", {track, 0}, "__metadata", "thread_name");
  end_event({{"name", std::string(name)}});
  return track;
}

void EventFile::slice(Moment start, Nanoseconds duration, std::string_view category, std::string_view name,
                      const Details& details) {
  begin_event("X", start, category, name);
  add(",\"dur\":");
  add_time(duration);
  end_event(details);
}

void EventFile::endless_slice(Moment start, std::string_view category, std::string_view name, const Details& details) {
  begin_event("B", start, category, name);
  end_event(details);
}

void EventFile::instant(Moment moment, std::string_view category, std::string_view name, const Details& details) {
  begin_event("i", moment, category, name);
  add(R"(,"s":"t")");
  end_event(details);
}

void EventFile::arrow(Moment from, Moment to, std::string_view category) {
  ++last_arrow_;
  begin_event("s", from, category, category);
  add(",\"id\":");
  add_number(last_arrow_);
  end_event();
  begin_event("f", to, category, category);
  // Otherwise the arrow would end at the next slice to begin.
  add(R"(,"bp":"e","id":)");
  add_number(last_arrow_);
  end_event();
}

void EventFile::finish() {
  file_.write("\n]}\n");
  file_.flush();
}

void EventFile::begin_event(std::string_view phase, Moment moment, std::string_view category, std::string_view name) {
  event_.clear();
  add(std::exchange(separator_, ",\n"));
  add(R"({"ph":")");
  add(phase);
  add(R"(","cat":")");
  add(category);
  add(R"(","name":)");
  inspect::add_json_string(event_, name);
  add(",\"pid\":");
  add_number(moment.track.group);
  add(",\"tid\":");
  add_number(moment.track.row);
  add(",\"ts\":");
  add_time(moment.time);
}

void EventFile::end_event(const Details& details) {
  for (std::string_view separator = R"(,"args":{")"; const auto& [name, value] : details) {
    add(std::exchange(separator, ",\""));
    add(name);
    add("\":");
    inspect::add_json_string(event_, value);
  }
  add(details.empty() ? "}" : "}}");
  file_.write(event_);
}

void EventFile::add_number(std::uint64_t number) {
  const fmt::format_int digits(number);
  add({digits.data(), digits.size()});
}

// The format counts in microseconds.
void EventFile::add_time(Nanoseconds time) {
  add_number(time / 1000);
  const fmt::format_int padded_fraction(1000 + time % 1000);
  add(".");
  add({padded_fraction.data() + 1, 3});
}

}  // namespace clmimic::exporting
