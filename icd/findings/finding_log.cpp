#include "icd/findings/finding_log.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <unordered_map>

#include "icd/faults/sweep_notes.hpp"
#include "icd/file.hpp"
#include "icd/findings/host_frames.hpp"
#include "icd/findings/report_file.hpp"
#include "icd/findings/suppressions.hpp"
#include "icd/leak_checker.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/switches.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Nobody reads more, and each new one rewrites the report file.
constexpr std::size_t most_records = 500;
constexpr std::size_t most_sightings = std::size_t{1} << 16U;
// A process that is killed has had no chance to save its counts. So the first repeats are saved as they come.
constexpr unsigned repeats_saved_at_once = 64;
constexpr std::chrono::seconds between_later_saves(1);

struct Options {
  FindingDriver driver;
  Suppressions suppressions;
  std::optional<ReportFile> report = {};
  fs::path root = {};
  bool stops_at_first = false;
};

Options* options = nullptr;
std::atomic<FindingTaker> finding_taker = nullptr;
std::atomic<FindingListener> finding_listener = nullptr;

// The other checks concern several calls, even where they name a kernel.
bool lies_within_launch(const Finding& finding) {
  constexpr std::array checks{Check::bounds,   Check::alignment, Check::access,        Check::aliasing,
                              Check::barriers, Check::races,     Check::uninitialised, Check::division};
  return std::ranges::count(checks, finding.check) != 0;
}

std::uint64_t sighting_of(const Finding& finding) {
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) { hash = (hash ^ (hash >> 32U) ^ word) * 0x9e3779b97f4a7c15U + 1; };
  const auto mix_text = [&](const std::string& text) { mix(std::hash<std::string>()(text)); };
  mix(static_cast<std::uint64_t>(finding.check));
  mix(finding.source.line);
  mix(finding.source.column);
  for (const std::string* text : {&finding.title, &finding.kernel, &finding.source.file, &finding.source.text}) {
    mix_text(*text);
  }
  for (const HostPlace& place : finding.host_places) {
    mix(is_recorded_call(place.stack) ? 0 : static_cast<std::uint64_t>(place.stack));
  }
  if (finding.is_note) {
    std::ranges::for_each(finding.details, mix_text);
  }
  return hash;
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

bool has_debugger() {
  try {
    std::string status(4096, '\0');
    std::ignore = File("/proc/self/status", O_RDONLY).read_at(0, status);
    return status.find("TracerPid:") != std::string::npos && status.find("TracerPid:\t0\n") == std::string::npos;
  } catch (const SystemFailure&) {
    return false;
  }
}

void save_own_log();

class Log {
 public:
  enum class Fate : std::uint8_t { suppressed, repeated, first };

  Fate add(const Finding& finding) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t sighting = sighting_of(finding);
    if (const auto seen = sightings_.find(sighting); seen != sightings_.end()) {
      return repeat(seen->second);
    }
    if (sightings_.size() == most_sightings) {
      sightings_.clear();
    }
    if (options->suppressions.cover(finding)) {
      return repeat(sightings_[sighting] = nullptr);
    }
    if (give_finding_to_sweep(finding)) {
      return repeat(sightings_[sighting] = &unlisted_);
    }
    FindingRecord record = resolve(finding);
    const std::string identity = record.identity();
    if (const auto earlier = records_.find(identity); earlier != records_.end()) {
      return repeat(sightings_[sighting] = &earlier->second);
    }
    if (++(finding.is_note ? notes_ : findings_) > most_records) {
      if (unlisted_.count == 0) {
        report(fmt::format("this process has more than {} {}, and the rest are left out", most_records,
                           finding.is_note ? "notes" : "findings"));
      }
      return repeat(sightings_[sighting] = &unlisted_);
    }
    if (record.vendors.empty() && options->driver.vendor_reactions != nullptr) {
      record.vendors = options->driver.vendor_reactions(finding);
    }
    if (std::string line = options->driver.circumstances != nullptr ? options->driver.circumstances() : "";
        !line.empty() && !finding.is_note) {
      record.details.push_back(std::move(line));
    }
    if (const FindingTaker takes = finding_taker;
        finding.is_note || takes == nullptr || !takes(exit_finding, record.text())) {
      if (!finding.is_note) {
        options->driver.on_finding(record.heading());
      }
      report(record.text(wants_colour()));
    }
    if (const FindingListener listener = finding_listener; listener != nullptr && !finding.is_note) {
      listener(lies_within_launch(finding) ? finding.kernel : "", record.text());
    }
    sightings_[sighting] = &(records_[identity] = std::move(record));
    save_counts();
    return Fate::first;
  }

  bool add_if_repeat(const Finding& outline) {
    const std::lock_guard lock(mutex_);
    const auto seen = sightings_.find(sighting_of(outline));
    if (seen != sightings_.end()) {
      repeat(seen->second);
    }
    return seen != sightings_.end();
  }

  void forget() {
    const std::lock_guard lock(mutex_);
    save_counts();
    sightings_.clear();
    records_.clear();
    unlisted_.count = findings_ = notes_ = 0;
  }

  void save_before_exit() {
    const std::lock_guard lock(mutex_);
    will_save_at_exit_ = false;
    save_counts();
  }

 private:
  // `record` is null for what is suppressed.
  Fate repeat(FindingRecord* record) {
    if (record == nullptr) {
      return Fate::suppressed;
    }
    ++record->count;
    if (!options->report) {
      return Fate::repeated;
    }
    if (++repeats_ <= repeats_saved_at_once || Clock::now() - last_save_ > between_later_saves) {
      save_counts();
    } else if (!std::exchange(will_save_at_exit_, true)) {
      // Only now, so that it runs even if the program is already exiting.
      std::ignore = std::atexit(save_own_log);
      std::ignore = std::at_quick_exit(save_own_log);
    }
    return Fate::repeated;
  }

  FindingRecord resolve(const Finding& finding) {
    std::error_code no_file;
    const bool is_on_disk = finding.source.line != 0 && fs::is_regular_file(finding.source.file, no_file);
    FindingRecord record{
        .check = std::string(spec_of(finding.check).name),
        .is_note = finding.is_note,
        .title = finding.title,
        .kernel = finding.kernel,
        .source = finding.source,
        .source_path = is_on_disk ? symboliser_.shown_path(fs::absolute(finding.source.file, no_file)) : "",
        .details = finding.details,
        .host_places = {},
        .vendors = finding.vendors,
        .profiles = {options->driver.profile},
        .count = 1};
    for (const HostPlace& place : finding.host_places) {
      if (std::vector frames = symboliser_.telling_frames(place.stack); !frames.empty()) {
        record.host_places.push_back({place.event, std::move(frames)});
      }
    }
    return record;
  }

  void save_counts() {
    if (!options->report) {
      return;
    }
    std::vector<FindingRecord> unsaved;
    for (auto& [identity, record] : records_) {
      if (record.count != 0) {
        unsaved.push_back(record);
        record.count = 0;
      }
    }
    try {
      if (!unsaved.empty()) {
        options->report->add(unsaved);
      }
    } catch (const Failure& failure) {
      if (!std::exchange(has_failed_to_save_, true)) {
        options->driver.on_failure(failure.what());
      }
    }
    last_save_ = Clock::now();
  }

  std::mutex mutex_;
  Symboliser symboliser_{options->root};
  // By identity. A count is of what the report file has yet to get.
  std::map<std::string, FindingRecord> records_;
  FindingRecord unlisted_;
  std::size_t findings_ = 0;
  std::size_t notes_ = 0;
  // What became of each finding as the check gave it, which spares a repeat the symboliser.
  std::unordered_map<std::uint64_t, FindingRecord*> sightings_;
  std::uint64_t repeats_ = 0;
  Clock::time_point last_save_;
  bool will_save_at_exit_ = false;
  bool has_failed_to_save_ = false;
};

// Never destroyed, since findings come during exit.
std::atomic<Log*> process_log = nullptr;

Log& own_log() {
  if (process_log == nullptr) {
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { abandon(process_log.exchange(nullptr)); });
    auto* made = new Log;
    if (Log* none = nullptr; !process_log.compare_exchange_strong(none, made)) {
      delete made;
    }
  }
  return *process_log;
}

void save_own_log() { own_log().save_before_exit(); }

}  // namespace

void open_finding_log(FindingDriver driver) {
  auto* chosen = new Options{std::move(driver), Suppressions(std::string(settings::suppressions.value()))};
  if (const std::string_view path = settings::report.value(); !path.empty()) {
    chosen->report.emplace(std::string(path));
    if (settings::begun_report.value() != path) {
      chosen->report->add({});
    }
  }
  std::error_code no_directory;
  chosen->root = settings::report_root.value().empty() ? fs::current_path(no_directory) : settings::report_root.value();
  chosen->stops_at_first = is_switched_on(settings::stop_at_first.value());
  options = chosen;
}

void listen_to_findings(FindingListener listener) { finding_listener = listener; }

void offer_findings_to(FindingTaker taker) { finding_taker = taker; }

void name_profile_of_findings(std::string profile) { options->driver.profile = std::move(profile); }

void forget_findings() { own_log().forget(); }

bool log_finding(const Finding& finding) {
  if (!is_enabled(finding.check)) {
    return false;
  }
  const Log::Fate fate = own_log().add(finding);
  if (fate == Log::Fate::first && !finding.is_note && options->stops_at_first) {
    if (!has_debugger()) {
      end_process_with_findings();
    }
    std::ignore = std::raise(SIGTRAP);
  }
  return fate != Log::Fate::suppressed;
}

bool log_if_repeat(const Finding& outline) { return own_log().add_if_repeat(outline); }

void end_process_with_findings() {
  save_own_log();
  // A thread that will never go on may hold a stream.
  for (std::FILE* stream : {stdout, stderr}) {
    if (ftrylockfile(stream) == 0) {
      std::ignore = std::fflush(stream);
    }
  }
  _exit(exit_finding);
}

}  // namespace clmimic
