// Under a seed, a build that has a callback may seem to go on after its call has returned.
#pragma once

#include "sim/runtime/core/callback_thread.hpp"
#include "sim/runtime/programs/builds.hpp"

namespace clmimic::sim {

// For builds that are over. True if they are now in progress again, until just before the callback is called.
inline bool calls_back_late(Program& program, const std::vector<Ref<Device>>& devices, BuildCallback callback,
                            void* user_data) {
  const Lateness lateness = choose_lateness();
  if (lateness == 0) {
    return false;
  }
  std::vector<std::pair<std::size_t, Build>> finished;
  for (const std::size_t place : program.places_of(devices)) {
    const Build& build = finished.emplace_back(place, *program.build(place)).second;
    program.set_build(place, {.status = CL_BUILD_IN_PROGRESS, .options = build.options});
  }
  post_callback(
      StateLock(),
      [held = Ref(program), finished = std::move(finished), callback, user_data] {
        for (const auto& [place, build] : finished) {
          held->set_build(place, build);
        }
        lend(held->handle());
        callback(held->handle(), user_data);
      },
      lateness);
  return true;
}

}  // namespace clmimic::sim
