// The functions of <clmimic/testing.h>. No exception leaves them.

#include <clmimic/testing.h>

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "testing/call_log.hpp"
#include "testing/drivers.hpp"
#include "testing/loader.hpp"
#include "testing/problems.hpp"
#include "testing/stand_ins.hpp"

namespace clmimic::testing {
namespace {

thread_local std::string last_error;

template <typename Work>
int status_of(const Work& work) {
  try {
    work();
    return 0;
  } catch (const std::exception& failure) {
    last_error = failure.what();
    return -1;
  }
}

template <typename Make>
auto made_or_null(const Make& make) {
  decltype(make()) made = nullptr;
  status_of([&] { made = make(); });
  return made;
}

template <typename Pointer>
Pointer given(Pointer pointer, std::string_view what) {
  if (pointer == nullptr) {
    throw Failure(fmt::format("the {} is null", what));
  }
  return pointer;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* clmimic_error() { return last_error.c_str(); }

int clmimic_use_profile(const char* profile) {
  return status_of([&] { use_profile(std::string(profile != nullptr ? profile : settings::profile.value())); });
}

int clmimic_use_cassette(const char* path) {
  return status_of([&] { use_cassette(given(path, "cassette's path")); });
}

int clmimic_is_recording() { return is_recording() ? 1 : 0; }

void clmimic_end_use() { end_use(); }

void clmimic_handle_findings(void (*handler)(const char* text, void* user_data), void* user_data) {
  set_problem_handler(handler, user_data);
}

void clmimic_catch_up() { catch_up(); }

void clmimic_end_test() { end_test(); }

clmimic_fault* clmimic_add_fault(const char* rule) {
  return made_or_null([&] { return add_fault(given(rule, "fault rule")); });
}

std::uint64_t clmimic_remove_fault(clmimic_fault* fault) { return fault == nullptr ? 0 : remove_fault(fault); }

clmimic_log* clmimic_open_log() {
  return made_or_null([] {
    connect_to_loader();
    return open_log();
  });
}

void clmimic_close_log(clmimic_log* log) { close_log(log); }

int clmimic_visit_calls(clmimic_log* log, const char* pattern, void (*visit)(const clmimic_call* call, void* user_data),
                        void* user_data) {
  return status_of([&] {
    for (const clmimic_call* call : find_calls(*given(log, "log"), given(pattern, "pattern"))) {
      given(visit, "function")(call, user_data);
    }
  });
}

const clmimic_argument* clmimic_find_argument(const clmimic_call* call, const char* name) {
  return made_or_null([&] { return &find_argument(*given(call, "call"), given(name, "parameter's name")); });
}

int clmimic_check_parameter(const char* name) {
  return status_of([&] { expect_parameter(given(name, "parameter's name")); });
}

int clmimic_visit_leaks(clmimic_log* log, void (*visit)(const char* text, void* user_data), void* user_data) {
  return status_of([&] {
    // A callback may have yet to release something.
    catch_up();
    for (const std::string& leak : describe_leaks_since(given(log, "log")->references_at_start)) {
      given(visit, "function")(leak.c_str(), user_data);
    }
  });
}

// A launch that lags belongs to the time when it was enqueued, so each of these two first lets the driver catch up.

clmimic_stand_in* clmimic_add_stand_in(const char* kernel,
                                       std::int32_t (*run)(const clmimic_launch* launch, void* user_data),
                                       void* user_data) {
  return made_or_null([&] {
    expect_simulator();
    catch_up();
    const auto stand_in =
        std::make_shared<clmimic_stand_in>(given(kernel, "kernel's name"), given(run, "function"), user_data);
    add_stand_in(stand_in);
    return stand_in.get();
  });
}

std::uint64_t clmimic_remove_stand_in(clmimic_stand_in* stand_in) {
  catch_up();
  return stand_in == nullptr ? 0 : remove_stand_in(stand_in);
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace clmimic::testing
