// What running work-items leaves for the user. Each thread keeps its own, and the sum does not depend on who ran what.
#pragma once

#include <map>

#include "sim/checks/kernel/unset_sightings.hpp"
#include "sim/engine/fault.hpp"

namespace clmimic::sim {

// Throws the Failure for a sub-group function that only part of a wave runs.
[[noreturn]] void refuse_parted_wave();

class Observations {
 public:
  explicit Observations(std::uint64_t printf_limit) : printf_limit_(printf_limit) {}

  void add_fault(const Fault& fault);
  void add_device_fault(std::uint64_t address);
  void add_text(const WorkItem& item, std::string text);
  TouchedBytes& touched();
  void absorb(Observations&& other);

  LaunchResult conclude(const LaunchContext& context);

  void spend(std::uint64_t effort) { effort_left -= static_cast<std::int64_t>(effort); }

  std::uint64_t work = 0;
  // Of this thread's allowance from the WorkMeter.
  std::int64_t effort_left = 0;
  // Whether it is that of the thread which the launch came from. Only that one waits for machine code.
  bool is_launchers = false;
  // The site that a thread had come to when it met the work limit.
  std::optional<std::uint32_t> stopped_at;
  // The launch then fails, unless a barrier was divergent.
  bool has_parted_wave = false;
  UnsetSightings unset;

 private:
  void keep_first_text();

  // By site, by kind, and by what else tells two findings there apart.
  std::map<std::tuple<std::uint32_t, Fault::Kind, std::uint64_t>, Fault> faults_;
  std::unique_ptr<TouchedBytes> touched_;
  std::optional<std::uint64_t> device_fault_;
  std::vector<std::pair<WorkItem, std::string>> texts_;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t printf_limit_;
};

}  // namespace clmimic::sim
