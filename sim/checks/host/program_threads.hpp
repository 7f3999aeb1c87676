// Telling the threads of the process apart, and letting the others catch up with this one.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace clmimic::sim {

// Never zero, and never reused.
enum class ThreadNumber : std::uint32_t { none };

ThreadNumber this_thread_number();
bool has_ended(ThreadNumber thread);

// Sleeps for `least`, and then while another thread is running or waiting for a core, up to `most` in all. It ends
// early once `is_over` is set. Returns the time that it took.
std::chrono::microseconds wait_for_other_threads(std::chrono::microseconds least, std::chrono::microseconds most,
                                                 const std::atomic<bool>& is_over);

}  // namespace clmimic::sim
