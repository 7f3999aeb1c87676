#include "traces/survey.hpp"

#include "icd/report.hpp"
#include "traces/build_report.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic {
namespace {

constexpr Serial calls_in_section = 1U << 15U;
// A section is longer where there are many objects, so that their names take no more than this for each call.
constexpr std::size_t bytes_of_names_per_call = 4;

// A message may have come before its call began, so a reader that started at that call would miss it.
bool can_start_at(const RecordedCall& recorded) { return !recorded.by_recorder && recorded.notifications.empty(); }

}  // namespace

void Surveyor::Process::add(const Trace& trace, RecordedCall& recorded) {
  if (sections.empty() ? !recorded.inherited : recorded.serial >= section_end && can_start_at(recorded)) {
    Section& section = sections.emplace_back();
    section.start = recorded.bookmark;
    section.names = encode_names(names);
    section_end = recorded.serial + std::max<Serial>(calls_in_section, section.names.size() / bytes_of_names_per_call);
  }
  names.add(recorded);
  if (!recorded.inherited && !recorded.by_recorder) {
    note_late_build_failure(trace, number, recorded);
    tally.add(trace, recorded, names);
    add_to_section(recorded);
  }
}

void Surveyor::Process::add_to_section(const RecordedCall& recorded) {
  Section& section = sections.back();
  const auto id = static_cast<unsigned>(recorded.call.id());
  section.calls[id / 64] |= std::uint64_t{1} << (id % 64);
  section.threads |= std::uint64_t{1} << (recorded.thread % 64);
  section.has_trouble = section.has_trouble || has_gone_wrong(recorded);
  names.for_each_kernel(
      recorded, [&](const KnownKernel& kernel) { section.kernels[kernel.name] += names.launch_number() != 0 ? 1 : 0; });
  if (recorded.call.id() == CallId::clCreateKernel) {
    section.kernels.try_emplace(std::string(recorded.call.bytes("kernel_name")));
  }
}

CallReader Surveyor::Process::resume(const Trace& trace) const {
  return next ? CallReader(trace, number, *next) : CallReader(trace, number);
}

void Surveyor::add_new_processes(const Trace& trace) {
  while (processes_.size() < trace.processes().size()) {
    processes_.emplace_back(static_cast<std::uint32_t>(processes_.size()));
  }
}

bool Surveyor::Process::advance(const Trace& trace, const std::atomic<bool>& stop) {
  // The last segments are left, since what they hold may be completed by those that are still to come.
  constexpr std::size_t margin = 2;
  const std::size_t segments = trace.processes()[number].segments.size();
  if ((next ? next->segment : 0) + margin >= segments) {
    return false;
  }
  CallReader reader = resume(trace);
  for (bool has_advanced = false; RecordedCall* recorded = reader.next(); has_advanced = true) {
    // A forked process is left for the end, when its parent's records are all there.
    if (recorded->inherited) {
      return false;
    }
    const bool should_pause = recorded->bookmark.segment + margin >= segments || stop.load(std::memory_order_relaxed);
    if (reader.has_met_end() || (should_pause && can_start_at(*recorded))) {
      next = recorded->bookmark;
      return has_advanced;
    }
    add(trace, *recorded);
  }
  // There was no call to pause at.
  *this = Process(number);
  return false;
}

bool Surveyor::advance(const Trace& trace, const std::atomic<bool>& stop) {
  add_new_processes(trace);
  bool has_advanced = false;
  for (std::size_t process = 0; process < trace.processes().size() && !stop; ++process) {
    has_advanced = processes_[process].advance(trace, stop) || has_advanced;
  }
  return has_advanced;
}

Survey Surveyor::finish(const Trace& trace, Progress* progress) {
  add_new_processes(trace);
  processes_.erase(processes_.begin() + std::ssize(trace.processes()), processes_.end());
  Survey survey;
  for (Process& process : processes_) {
    ProcessEnd end = ProcessEnd::unknown;
    std::size_t last_words = 0;
    try {
      CallReader reader = process.resume(trace);
      while (RecordedCall* recorded = reader.next()) {
        process.add(trace, *recorded);
        if (progress != nullptr && !recorded->inherited && !recorded->by_recorder) {
          progress->advance();
        }
      }
      if (reader.exit_status()) {
        end = ProcessEnd::called_exit;
      } else if (trace.header().ending.kind == Ending::Kind::signalled && trace.shortfall().empty()) {
        end = ProcessEnd::signalled;
      }
      last_words = reader.last_notifications().size();
    } catch (const Failure& failure) {
      survey.damage = survey.damage.empty() ? failure.what() : survey.damage;
    }
    if (last_words != 0 && !process.sections.empty()) {
      process.sections.back().has_trouble = true;
    }
    survey.summary.add(process.tally.result(process.names, end));
    survey.summary.messages += last_words;
    survey.sections.push_back(std::move(process.sections));
    process = Process(process.number);
  }
  return survey;
}

std::uint64_t count_calls(const Trace& trace) {
  std::uint64_t calls = 0;
  for (const RecordedProcess& process : trace.processes()) {
    calls += process.calls;
  }
  return calls;
}

}  // namespace clmimic
