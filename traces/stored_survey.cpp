#include "traces/stored_survey.hpp"

#include <cereal/types/array.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>

#include "traces/compact_archive.hpp"

namespace clmimic {

template <typename Archive>
void serialize(Archive& archive, NamedObject& object) {
  archive(object.kind, object.number, object.made_by, object.last_used_by, object.references, object.detail);
  if (object.kind > ObjectKind::event) {
    reject_record();
  }
}

template <typename Archive>
void serialize(Archive& archive, KnownArgument& argument) {
  archive(argument.index, argument.set_by, argument.kind, argument.bytes, argument.object, argument.local_size);
}

template <typename Archive>
void serialize(Archive& archive, KnownKernel& kernel) {
  archive(kernel.name, kernel.program, kernel.built_by, kernel.arguments);
}

template <typename Archive>
void serialize(Archive& archive, LaunchName& launch) {
  archive(launch.serial, launch.call, launch.kernel, launch.number);
}

template <typename Archive>
void serialize(Archive& archive, FirstFailure::Report& report) {
  archive(report.serial, report.call, report.status);
}

template <typename Archive>
void serialize(Archive& archive, FirstFailure& failure) {
  archive(failure.process, failure.serial, failure.call, failure.kind, failure.rank, failure.status, failure.kernel,
          failure.report, failure.in_flight.count, failure.in_flight.since, failure.in_flight.latest,
          failure.explanation);
}

template <typename Archive>
void serialize(Archive& archive, Summary::Failed& failed) {
  archive(failed.times, failed.process, failed.serial);
}

template <typename Archive>
void serialize(Archive& archive, Summary::Unfinished& unfinished) {
  archive(unfinished.call, unfinished.process, unfinished.serial);
}

template <typename Archive>
void serialize(Archive& archive, Summary& summary) {
  archive(summary.calls, summary.commands, summary.failed_calls, summary.threads, summary.programs,
          summary.launches_by_kernel, summary.failures, summary.late_failures, summary.unfinished,
          summary.first_failure, summary.messages, summary.bytes_uploaded, summary.bytes_downloaded,
          summary.bytes_dropped, summary.values, summary.value_bytes, summary.driver_nanoseconds);
}

template <typename Archive>
void serialize(Archive& archive, Section& section) {
  Bookmark& start = section.start;
  archive(start.segment, start.offset, start.records_before, start.serial, start.clock, section.names_offset,
          section.calls, section.threads, section.has_trouble, section.kernels);
}

namespace {

// Changes with the encoding. A survey of another edition is ignored, so the format's version need not change.
constexpr std::uint32_t edition = 2;
// An element takes one byte here and up to 170 in memory.
constexpr std::size_t max_elements = 1U << 20U;

template <typename... Values>
std::string encode(const Values&... values) {
  fmt::memory_buffer buffer;
  ByteWriter writer(buffer);
  CompactOutput archive(writer);
  archive(edition, values...);
  return fmt::to_string(buffer);
}

template <typename... Values>
void decode(std::string_view bytes, Values&... values) {
  ByteReader reader(bytes);
  if (reader.get<std::uint32_t>() != edition) {
    reject_record();
  }
  CompactInput archive(reader);
  archive.elements_left = max_elements;
  archive(values...);
}

std::string read_index(const Trace& trace, std::uint64_t offset) {
  Segment frame;
  trace.read_segment(offset, frame);
  return std::move(frame.records);
}

std::uint64_t append_index(LockedTrace& trace, IndexPart part, std::string_view contents) {
  std::string scratch;
  Frame frame = make_frame(FrameKind::index, contents, digest_of(contents), true, scratch);
  frame.header.number = static_cast<std::uint32_t>(part);
  const std::uint64_t offset = trace.header.end;
  trace.append(frame);
  return offset;
}

bool names_only_real_calls(const Summary& summary) {
  const auto is_real = [](CallId id) { return find_call(static_cast<std::uint64_t>(id)) != nullptr; };
  const auto call_of = [](const auto& failure) { return failure.first.first; };
  const auto& first = summary.first_failure;
  return std::ranges::all_of(summary.failures, is_real, call_of) &&
         std::ranges::all_of(summary.late_failures, is_real, call_of) &&
         std::ranges::all_of(summary.unfinished, is_real, &Summary::Unfinished::call) &&
         (!first || (is_real(first->call) && (!first->report || is_real(first->report->call))));
}

// So that a listing reads no call twice.
bool are_in_order(const std::vector<Section>& sections) {
  return std::ranges::adjacent_find(sections, [](const Section& one, const Section& next) {
           return one.start.serial >= next.start.serial ||
                  std::pair(one.start.segment, one.start.offset) >= std::pair(next.start.segment, next.start.offset);
         }) == sections.end();
}

std::optional<Survey> read_stored_survey(const Trace& trace) {
  if (trace.survey_offset() == 0) {
    return std::nullopt;
  }
  Survey survey;
  try {
    decode(read_index(trace, trace.survey_offset()), survey.summary, survey.sections);
  } catch (const Failure&) {
    return std::nullopt;
  }
  const bool is_sound = survey.sections.size() == trace.processes().size() &&
                        survey.summary.calls == count_calls(trace) && names_only_real_calls(survey.summary) &&
                        std::ranges::all_of(survey.sections, are_in_order);
  return is_sound ? std::optional(std::move(survey)) : std::nullopt;
}

}  // namespace

std::string encode_names(const ObjectNames& names) { return encode(names); }

ObjectNames names_at(const Trace& trace, const Section& section) {
  ObjectNames names;
  decode(section.names.empty() ? read_index(trace, section.names_offset) : section.names, names);
  return names;
}

void store_survey(LockedTrace& trace, Survey survey) {
  for (std::vector<Section>& sections : survey.sections) {
    for (Section& section : sections) {
      section.names_offset = append_index(trace, IndexPart::names, section.names);
    }
  }
  append_index(trace, IndexPart::survey, encode(survey.summary, survey.sections));
}

Survey survey_of(const Trace& trace) {
  if (auto stored = read_stored_survey(trace)) {
    return std::move(*stored);
  }
  Progress progress("reading", count_calls(trace));
  return Surveyor().finish(trace, &progress);
}

}  // namespace clmimic
