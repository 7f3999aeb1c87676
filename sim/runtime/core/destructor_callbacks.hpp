#pragma once

#include <utility>
#include <vector>

#include "sim/runtime/core/callback_thread.hpp"

namespace clmimic::sim {

// Its object is gone, but a callback that asks about it makes no mistake.
inline thread_local const void* handle_in_destructor_callback = nullptr;

template <typename Handle>
class DestructorCallbacks {
 public:
  using Function = void (*)(Handle, void*);

  void add(Function function, void* user_data) {
    const StateLock lock;
    callbacks_.emplace_back(function, user_data);
  }

  [[nodiscard]] bool is_empty() const { return callbacks_.empty(); }

  // For the object's destructor. The last to be added is called first.
  void call(Handle handle) {
    for (; !callbacks_.empty(); callbacks_.pop_back()) {
      const void* outer = std::exchange(handle_in_destructor_callback, handle);
      callbacks_.back().first(handle, callbacks_.back().second);
      handle_in_destructor_callback = outer;
    }
  }

  // The same, on the callbacks' thread.
  void post(Handle handle, Lateness lateness = 0) {
    if (!callbacks_.empty()) {
      post_callback(StateLock(), [handle, taken = std::move(*this)]() mutable { taken.call(handle); }, lateness);
      settle_prompt_callbacks();
    }
  }

  // True if the seed has chosen to leave them for later.
  [[nodiscard]] bool post_if_late(Handle handle) {
    const Lateness lateness = is_empty() ? 0 : choose_lateness();
    if (lateness != 0) {
      post(handle, lateness);
    }
    return lateness != 0;
  }

 private:
  std::vector<std::pair<Function, void*>> callbacks_;
};

}  // namespace clmimic::sim
