// `rerun` issues a wait of its own for some recorded calls. Messages name the call that the program made.
#pragma once

#include <atomic>

#include "sim/runtime/core/current_call.hpp"

namespace clmimic::sim {

// CallId::extension_function, unless a rerun has said what the call under way stands for.
inline std::atomic<CallId> recorded_call = CallId::extension_function;

inline std::string_view name_of_current_call() {
  const CallId recorded = recorded_call.load(std::memory_order_relaxed);
  return spec_of(recorded == CallId::extension_function ? current_call : recorded).name;
}

}  // namespace clmimic::sim
