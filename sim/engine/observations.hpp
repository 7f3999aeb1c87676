// What running work-items leaves for the user. Each thread keeps its own, and the sum does not depend on who ran what.
#pragma once

#include <map>

#include "sim/engine/job.hpp"

namespace clmimic::sim {

// A global id, which sorts as work-items are numbered.
struct WorkItem {
  std::uint64_t z = 0;
  std::uint64_t y = 0;
  std::uint64_t x = 0;

  auto operator<=>(const WorkItem&) const = default;
};

struct Fault {
  WorkItem item;
  std::uint32_t site = 0;
  bool writes = false;
  bool is_in_image = false;
  // The allocation, or the image's argument.
  std::uint32_t object = 0;
  std::int64_t offset = 0;
  std::uint32_t bytes = 0;
  // Zero unless its alignment is what is wrong with it.
  std::uint32_t missed_alignment = 0;
  // How many there were at this site, for the one that stands for them all.
  std::uint64_t count = 1;
};

class Observations {
 public:
  explicit Observations(std::uint64_t printf_limit) : printf_limit_(printf_limit) {}

  void add_fault(const Fault& fault);
  void add_device_fault(std::uint64_t address);
  void add_text(const WorkItem& item, std::string text);
  void absorb(const Observations& other);

  LaunchResult conclude(const LaunchContext& context);

  std::uint64_t work = 0;

 private:
  void keep_first_text();

  // By site, by whether it writes, and by whether it is misaligned.
  std::map<std::tuple<std::uint32_t, bool, bool>, Fault> faults_;
  std::optional<std::uint64_t> device_fault_;
  std::vector<std::pair<WorkItem, std::string>> texts_;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t printf_limit_;
};

}  // namespace clmimic::sim
