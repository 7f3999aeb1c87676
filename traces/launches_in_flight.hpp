// The launches that a process has not yet seen finish. A device's fault is reported at a later call, and is one of
// theirs.
#pragma once

#include "traces/object_names.hpp"

namespace clmimic {

struct LaunchName {
  Serial serial = 0;
  CallId call{};
  std::string kernel;
  // Among the launches of that kernel, from 1.
  std::uint64_t number = 0;
};

struct InFlight {
  static constexpr std::size_t max_listed = 256;

  std::uint64_t count = 0;
  // None of them is before this call.
  Serial since = 0;
  // The last `max_listed` of them, oldest first.
  std::vector<LaunchName> latest;
};

class LaunchesInFlight {
 public:
  // `names` has just been shown the call.
  void add(const RecordedCall& recorded, const ObjectNames& names);
  // On all queues, since one fault fails them all.
  [[nodiscard]] InFlight now() const;

 private:
  struct OnQueue {
    bool is_in_order = true;
    std::deque<LaunchName> latest;
    std::uint64_t earlier = 0;
    Serial first_earlier = 0;
    Serial last_earlier = 0;
  };

  void add_command(const RecordedCall& recorded, const ObjectNames& names);
  void finish_event(const NamedObject* event);
  void finish_command(std::uint64_t queue, Serial serial);

  // By the queue's number. Only those with launches are here.
  std::map<std::uint64_t, OnQueue> queues_;
};

}  // namespace clmimic
