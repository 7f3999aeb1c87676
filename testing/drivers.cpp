#include "testing/drivers.hpp"

#include <list>
#include <mutex>

#include "icd/settings.hpp"
#include "testing/cassettes.hpp"
#include "testing/holdings.hpp"
#include "testing/loader.hpp"
#include "testing/own_libraries.hpp"
#include "testing/platforms.hpp"
#include "testing/problems.hpp"
#include "testing/routing.hpp"
#include "testing/stand_ins.hpp"

namespace clmimic::testing {
namespace {

enum class Use : std::uint8_t { none, default_profile, profile, replay, recording };

// A driver that is starting or ending may make calls, itself or through the program's callbacks.
constinit std::recursive_mutex driver_mutex;
// Whether a call can go to the driver with no lock.
std::atomic<bool> is_ready = false;

// Under the mutex.
Use the_use = Use::none;
// As in "the profile 'pocl'".
std::string& use_text = *new std::string;
ActiveDriver& the_driver = *new ActiveDriver;
std::list<clmimic_fault>& added_faults = *new std::list<clmimic_fault>;

bool is_tests_own() { return the_use != Use::none && the_use != Use::default_profile; }
bool is_cassette(Use kind) { return kind == Use::replay || kind == Use::recording; }

const TestControl& load_control(Use kind) {
  const char* file = !is_cassette(kind)    ? "libclmimic-sim.so"
                     : kind == Use::replay ? "libclmimic-replay.so"
                                           : "libclmimic-record.so";
  void* find_function = symbol_in(own_directory() / file, "clGetExtensionFunctionAddress");
  const void* control = reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(find_function)(TestControl::name);
  if (control == nullptr) {
    throw Failure(fmt::format("{} is not of the testing library's version", file));
  }
  return *static_cast<const TestControl*>(control);
}

void withdraw(clmimic_fault& fault) {
  if (fault.number != 0) {
    fault.firings = the_driver.control->faults().remove(std::exchange(fault.number, 0));
  }
}

void end_driver() {
  if (the_driver.control != nullptr) {
    the_driver.control->end_test();
    std::ranges::for_each(added_faults, withdraw);
    the_driver.control->end(is_tests_own());
  }
  is_ready = false;
  leave_holdings_behind(use_text, the_driver.control);
  the_driver = {};
  the_use = Use::none;
}

void begin_driver(Use kind, const std::string& subject, RealPlatform real_platform = {}) {
  the_driver.control = &load_control(kind);
  the_use = kind;
  DriverStart start =
      the_driver.control->begin({.subject = subject,
                                 .real_platform = real_platform,
                                 .handles = &handles_table(),
                                 .loader = behind_layer() == nullptr ? nullptr : &table_behind_drivers_layer(),
                                 // Only the simulator can make a run fail by itself.
                                 .takes_problem = is_cassette(kind) ? report_problem : offer_problem,
                                 .has_stand_in = has_stand_in,
                                 .run_stand_in = run_stand_in});
  if (!start.problem.empty()) {
    the_driver = {};
    the_use = Use::none;
    throw Failure(start.problem);
  }
  start.platforms.resize(std::min(start.platforms.size(), most_platforms));
  the_driver.start = std::move(start);
  use_text = kind == Use::default_profile ? "the default profile"
                                          : fmt::format("the {} '{}'", is_cassette(kind) ? "cassette" : "profile",
                                                        subject.empty() ? "generic" : printable(subject));
  is_ready = true;
}

void begin_default_driver() {
  if (the_use == Use::none) {
    begin_driver(Use::default_profile, std::string(settings::profile.value()));
  }
}

void make_way_for_use() {
  if (is_tests_own()) {
    throw Failure(fmt::format("{} is still in use, and a process has one profile or cassette at a time", use_text));
  }
  if (std::ranges::any_of(added_faults, [](const clmimic_fault& fault) { return fault.number != 0; })) {
    throw Failure(
        "a fault belongs to the driver that was in use when it was added, so choose the profile or the cassette first");
  }
  end_driver();
}

[[noreturn]] void refuse_stand_in() {
  throw Failure("a stand-in for a kernel needs the simulator, and can't be used with a cassette");
}

}  // namespace

ActiveDriver& active_driver() {
  if (!is_ready.load(std::memory_order_acquire)) [[unlikely]] {
    const std::lock_guard lock(driver_mutex);
    try {
      begin_default_driver();
    } catch (const Failure& failure) {
      report_problem(exit_failure, failure.what());
      the_use = Use::default_profile;
      is_ready = true;
    }
  }
  return the_driver;
}

void use_profile(const std::string& profile) {
  connect_to_loader();
  const std::lock_guard lock(driver_mutex);
  make_way_for_use();
  begin_driver(Use::profile, profile);
}

void use_cassette(const std::string& path) {
  connect_to_loader();
  const std::lock_guard lock(driver_mutex);
  if (has_any_stand_in()) {
    refuse_stand_in();
  }
  make_way_for_use();
  const std::optional<RealPlatform> platform = platform_to_record(path);
  begin_driver(platform ? Use::recording : Use::replay, path, platform.value_or(RealPlatform()));
}

bool is_recording() {
  const std::lock_guard lock(driver_mutex);
  return the_use == Use::recording;
}

void end_use() {
  const std::lock_guard lock(driver_mutex);
  if (is_tests_own()) {
    end_driver();
  }
}

void end_test() {
  const std::lock_guard lock(driver_mutex);
  if (the_driver.control != nullptr) {
    the_driver.control->end_test();
  } else {
    // So that the next test that needs the default driver is told too.
    end_driver();
  }
  forget_reported_leftovers();
}

void catch_up() {
  const std::lock_guard lock(driver_mutex);
  if (the_driver.control != nullptr) {
    the_driver.control->catch_up();
  }
}

void expect_simulator() {
  connect_to_loader();
  const std::lock_guard lock(driver_mutex);
  if (is_cassette(the_use)) {
    refuse_stand_in();
  }
}

clmimic_fault* add_fault(const char* rule) {
  connect_to_loader();
  const std::lock_guard lock(driver_mutex);
  if (the_driver.control == nullptr) {
    end_driver();
    begin_default_driver();
  }
  std::array<char, 1024> problem{};
  const std::uint64_t number = the_driver.control->faults().add(rule, problem.data(), problem.size());
  if (number == 0) {
    throw Failure(problem.data());
  }
  return &added_faults.emplace_back(clmimic_fault{number});
}

std::uint64_t remove_fault(clmimic_fault* fault) {
  const std::lock_guard lock(driver_mutex);
  withdraw(*fault);
  const std::uint64_t firings = fault->firings;
  added_faults.remove_if([&](const clmimic_fault& each) { return &each == fault; });
  return firings;
}

}  // namespace clmimic::testing
