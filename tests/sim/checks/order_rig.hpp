// Small host programs for the checks of time and order. Each runs in a process of its own.
#pragma once

#include <atomic>
#include <functional>
#include <numeric>

#include "tests/sim/support/commands.hpp"

namespace simtest {

struct OrderRig : Rig {
  using WaitList = std::vector<cl_event>;
  using Values = std::vector<cl_int>;

  static constexpr std::size_t count = 256;

  static Values counting(std::size_t size = count) {
    Values values(size);
    std::iota(values.begin(), values.end(), 1);
    return values;
  }

  // These are not blocking. Offsets and sizes count values.
  static Event write(cl_command_queue on, cl_mem to, const Values& from, const WaitList& after = {}) {
    Event event;
    CALL(clEnqueueWriteBuffer, on, to, CL_FALSE, 0, from.size() * 4, from.data(), after.size(), list(after),
         event.receive());
    return event;
  }

  static Event fetch(cl_command_queue on, cl_mem from, Values& to, const WaitList& after = {}) {
    Event event;
    CALL(clEnqueueReadBuffer, on, from, CL_FALSE, 0, to.size() * 4, to.data(), after.size(), list(after),
         event.receive());
    return event;
  }

  static Event fill(cl_command_queue on, cl_mem to, const WaitList& after = {}, std::size_t offset = 0,
                    std::size_t size = count) {
    const cl_int value = 7;
    Event event;
    CALL(clEnqueueFillBuffer, on, to, &value, 4, offset * 4, size * 4, after.size(), list(after), event.receive());
    return event;
  }

  // `body` has the buffer as `a`, and the work-item's index as `i`.
  Event start(cl_command_queue on, const std::string& body, cl_mem memory, const WaitList& after = {},
              std::size_t items = count) const {
    const Kernel code = kernel("kernel void k(global int* a) { int i = get_global_id(0); " + body + " }", "k");
    set_argument(code, 0, memory);
    Event event;
    CALL(clEnqueueNDRangeKernel, on, code, 1, nullptr, &items, nullptr, after.size(), list(after), event.receive());
    return event;
  }

  static void wait(const Event& event) { CALL(clWaitForEvents, 1, event.address()); }
  static const cl_event* list(const WaitList& events) { return events.empty() ? nullptr : events.data(); }
  [[nodiscard]] Event user_event() const { return CREATE(clCreateUserEvent, context); }

  // The callback is kept for ever.
  static void on_completion(cl_event event, std::function<void()> callback) {
    const auto call = [](cl_event /*event*/, cl_int /*status*/, void* data) {
      (*static_cast<std::function<void()>*>(data))();
    };
    CALL(clSetEventCallback, event, CL_COMPLETE, +call, new auto(std::move(callback)));
  }

  Mem data = buffer_of(counting());
  Values host = Values(count);
};

struct Circumstances {
  const char* profile = "generic";
  const char* checks = "default";
  const char* wait_limit = "60";
};

using HostProgram = std::function<void(OrderRig&)>;

[[noreturn]] inline void run_and_exit(const HostProgram& program, const Circumstances& circumstances) {
  if (std::string_view(circumstances.profile).find('=') == std::string_view::npos) {
    setenv("CLMIMIC_AS", circumstances.profile, 1);
  } else {
    use_profile(circumstances.profile);
  }
  setenv("CLMIMIC_CHECK", circumstances.checks, 1);
  setenv("CLMIMIC_WAIT_LIMIT", circumstances.wait_limit, 1);
  GTEST_FLAG_SET(throw_on_failure, true);
  {
    OrderRig rig;
    program(rig);
  }
  std::exit(0);
}

inline void expect_mistake(const char* pattern, const HostProgram& program, const Circumstances& circumstances = {}) {
  EXPECT_EXIT(run_and_exit(program, circumstances), testing::ExitedWithCode(86), pattern);
}

inline void expect_correct(const HostProgram& program, const Circumstances& circumstances = {}) {
  EXPECT_EXIT(run_and_exit(program, circumstances), testing::ExitedWithCode(0), "^$");
}

// A program with a mistake and its corrected twin, where work runs at once and where it lags.
inline void expect_twins(const char* pattern, const std::function<void(OrderRig&, bool is_correct)>& program,
                         const std::vector<const char*>& profiles = {"generic", "nvidia-h100"}) {
  for (const char* profile : profiles) {
    SCOPED_TRACE(profile);
    expect_mistake(pattern, [&](OrderRig& rig) { program(rig, false); }, {profile});
    expect_correct([&](OrderRig& rig) { program(rig, true); }, {profile});
  }
}

inline void expect_always_correct(const HostProgram& program) {
  expect_correct(program);
  expect_correct(program, {"nvidia-h100"});
  expect_correct(program, {.checks = "all,-leaks"});
}

}  // namespace simtest
