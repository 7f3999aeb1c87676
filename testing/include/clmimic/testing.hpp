// clmimic inside a GoogleTest program. It needs C++17, and is all inline over <clmimic/testing.h>.
//
// Including it anywhere in the program makes each finding fail the test that is running. Misuse throws a
// clmimic::Error, which GoogleTest shows as that test's failure.
#ifndef CLMIMIC_TESTING_HPP
#define CLMIMIC_TESTING_HPP

#include <clmimic/testing.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cctype>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clmimic {

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error("clmimic: " + message) {}
};

namespace detail {

inline void check(int status) {
  if (status != 0) {
    throw Error(clmimic_error());
  }
}

template <typename T>
T* check(T* made) {
  check(made == nullptr ? -1 : 0);
  return made;
}

inline void add_text(const char* text, void* list) { static_cast<std::vector<std::string>*>(list)->emplace_back(text); }

inline void fail_test(const char* text, void* /*user_data*/ = nullptr) {
  const ::testing::TestInfo* test = ::testing::UnitTest::GetInstance()->current_test_info();
  ADD_FAILURE_AT(test == nullptr ? nullptr : test->file(), test == nullptr ? -1 : test->line()) << "clmimic: " << text;
}

// Something that was never used is no news in a test that has been cut short.
inline void fail_unless_cut_short(const std::string& text) {
  if (std::uncaught_exceptions() == 0 && !::testing::Test::HasFatalFailure() && !::testing::Test::IsSkipped()) {
    fail_test(text.c_str());
  }
}

// Ends a test after `work`, and keeps the findings of both from the test that is running.
inline void collect_findings(std::vector<std::string>& texts, const std::function<void()>& work) {
  struct Diversion {
    ~Diversion() {
      clmimic_end_test();
      clmimic_handle_findings(fail_test, nullptr);
    }
  } const diversion;
  clmimic_handle_findings(add_text, &texts);
  work();
}

// What a suite's or an environment's own code causes is brought out before the next test can be blamed for it.
class Listener : public ::testing::EmptyTestEventListener {
  void OnTestProgramStart(const ::testing::UnitTest& /*all*/) override { clmimic_handle_findings(fail_test, nullptr); }
  void OnEnvironmentsSetUpEnd(const ::testing::UnitTest& /*all*/) override { clmimic_end_test(); }
  void OnTestStart(const ::testing::TestInfo& /*test*/) override {
    collect_findings(suites_findings_, [] {});
  }
  void OnTestEnd(const ::testing::TestInfo& /*test*/) override { clmimic_end_test(); }
  void OnTestSuiteEnd(const ::testing::TestSuite& /*suite*/) override {
    for (const std::string& text : std::exchange(suites_findings_, {})) {
      fail_test(text.c_str());
    }
    clmimic_end_test();
  }
  void OnTestProgramEnd(const ::testing::UnitTest& /*all*/) override { clmimic_handle_findings(nullptr, nullptr); }

  std::vector<std::string> suites_findings_;
};

inline const bool is_listening = (::testing::UnitTest::GetInstance()->listeners().Append(new Listener), true);

class Scope {
 public:
  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
};

template <typename T>
T value_in(const void* bytes, std::size_t size, const std::string& what) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (size != sizeof(T)) {
    throw Error(what + " has " + std::to_string(size) + " bytes, and was read as " + std::to_string(sizeof(T)));
  }
  T value;
  std::memcpy(&value, bytes, size);
  return value;
}

}  // namespace detail

// A simulated driver, fresh for this scope.
class Profile : detail::Scope {
 public:
  // The one that CLMIMIC_AS or `clmimic run --as` names, or else `generic`.
  Profile() { detail::check(clmimic_use_profile(nullptr)); }
  // A profile's name, or the path of a profile or a trace.
  explicit Profile(const std::string& profile) { detail::check(clmimic_use_profile(profile.c_str())); }
  ~Profile() { clmimic_end_use(); }
};

// The base of a fixture whose tests each run under every profile that CLMIMIC_INSTANTIATE_PROFILES lists. The profile
// is in use before the fixture's own members are made, and until they have gone.
class ProfileTest : public ::testing::TestWithParam<std::string> {
 private:
  Profile profile_{GetParam()};
};

// "nvidia-h100" becomes "nvidia_h100", which GoogleTest accepts.
inline std::string profile_test_name(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param.substr(info.param.rfind('/') + 1);
  for (char& letter : name) {
    letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  }
  return name;
}

#define CLMIMIC_INSTANTIATE_PROFILES(suite, ...)                                                        \
  INSTANTIATE_TEST_SUITE_P(Profiles, suite, ::testing::ValuesIn(std::vector<std::string>{__VA_ARGS__}), \
                           ::clmimic::profile_test_name)

// A trace as the driver for this scope. With CLMIMIC_RECORD_CASSETTES=1 and a GPU, it is recorded anew instead.
class Cassette : detail::Scope {
 public:
  explicit Cassette(const std::string& path) { detail::check(clmimic_use_cassette(path.c_str())); }
  ~Cassette() { clmimic_end_use(); }

  [[nodiscard]] bool is_recording() const { return clmimic_is_recording() != 0; }
};

// A rule as --fail takes it, for this scope. The test fails if it never fires.
class Fault : detail::Scope {
 public:
  explicit Fault(std::string rule) : rule_(std::move(rule)), fault_(detail::check(clmimic_add_fault(rule_.c_str()))) {}
  ~Fault() {
    if (fault_ != nullptr && end() == 0) {
      detail::fail_unless_cut_short("the fault rule '" + rule_ + "' never fired");
    }
  }

  // Ends it early, and returns how often it fired. Zero is then no failure.
  std::uint64_t end() { return firings_ += clmimic_remove_fault(std::exchange(fault_, nullptr)); }

 private:
  std::string rule_;
  clmimic_fault* fault_;
  std::uint64_t firings_ = 0;
};

// Runs `work` and returns the texts of its findings, which then fail no test. It ends as a test does.
inline std::vector<std::string> findings_of(const std::function<void()>& work) {
  // The findings of earlier work that lags are the test's.
  clmimic_catch_up();
  std::vector<std::string> texts;
  detail::collect_findings(texts, work);
  return texts;
}

// One call, for as long as its log lives. Parameters have the names that `clmimic show` prints.
class Call {
 public:
  explicit Call(const clmimic_call& call) : call_(&call) {}

  [[nodiscard]] std::string name() const { return call_->name; }
  // Empty for a call that is about no kernel.
  [[nodiscard]] std::string kernel() const { return call_->kernel; }
  [[nodiscard]] std::int32_t status() const { return call_->status; }
  [[nodiscard]] std::uint64_t bytes_to_device() const { return call_->bytes_to_device; }
  [[nodiscard]] std::uint64_t bytes_from_device() const { return call_->bytes_from_device; }
  [[nodiscard]] std::uint64_t bytes_within_device() const { return call_->bytes_within_device; }

  [[nodiscard]] bool has(const std::string& parameter) const {
    return clmimic_find_argument(call_, parameter.c_str()) != nullptr;
  }
  // A number, flags, or a handle or an address as a number.
  [[nodiscard]] std::uint64_t number(const std::string& parameter) const { return find(parameter).value; }
  [[nodiscard]] std::string text(const std::string& parameter) const {
    const clmimic_argument& found = find(parameter);
    return {static_cast<const char*>(found.bytes), found.size};
  }
  // What it pointed to, as for clSetKernelArg's `arg_value`.
  template <typename T>
  [[nodiscard]] T value(const std::string& parameter) const {
    const clmimic_argument& found = find(parameter);
    return detail::value_in<T>(found.bytes, found.size, name() + "'s '" + parameter + "'");
  }
  // Such as `global_work_size`. Empty for a null pointer.
  [[nodiscard]] std::vector<std::size_t> sizes(const std::string& parameter) const {
    const std::string bytes = text(parameter);
    std::vector<std::size_t> sizes(bytes.size() / sizeof(std::size_t));
    bytes.copy(reinterpret_cast<char*>(sizes.data()), sizes.size() * sizeof(std::size_t));
    return sizes;
  }

  friend std::ostream& operator<<(std::ostream& stream, const Call& call) { return stream << call.call_->text; }

 private:
  [[nodiscard]] const clmimic_argument& find(const std::string& parameter) const {
    return *detail::check(clmimic_find_argument(call_, parameter.c_str()));
  }

  const clmimic_call* call_;
};

// The calls that any thread makes in this scope. A pattern is a call's name, or such as "clEnqueue*".
class CallLog : detail::Scope {
 public:
  CallLog() : log_(detail::check(clmimic_open_log())) {}
  ~CallLog() { clmimic_close_log(log_); }

  [[nodiscard]] std::vector<Call> calls(const std::string& pattern = "*") const {
    std::vector<Call> found;
    const auto add = [](const clmimic_call* call, void* list) {
      static_cast<std::vector<Call>*>(list)->emplace_back(*call);
    };
    detail::check(clmimic_visit_calls(log_, pattern.c_str(), add, &found));
    return found;
  }
  [[nodiscard]] std::size_t count(const std::string& pattern) const { return calls(pattern).size(); }

  [[nodiscard]] std::uint64_t bytes_to_device() const { return sum(&Call::bytes_to_device); }
  [[nodiscard]] std::uint64_t bytes_from_device() const { return sum(&Call::bytes_from_device); }
  [[nodiscard]] std::uint64_t bytes_within_device() const { return sum(&Call::bytes_within_device); }

  // What has been taken in this scope and is still held, as in "1 kernel from clCreateKernel at blur.cpp:41".
  [[nodiscard]] std::vector<std::string> leaks() const {
    std::vector<std::string> found;
    detail::check(clmimic_visit_leaks(log_, detail::add_text, &found));
    return found;
  }

 private:
  [[nodiscard]] std::uint64_t sum(std::uint64_t (Call::*bytes)() const) const {
    std::uint64_t total = 0;
    for (const Call& call : calls()) {
      total += (call.*bytes)();
    }
    return total;
  }

  clmimic_log* log_;
};

// Matchers of a Call. Each takes a value, or a matcher of one.

inline ::testing::Matcher<const Call&> Named(const ::testing::Matcher<std::string>& name) {
  return ::testing::Property("name", &Call::name, name);
}

inline ::testing::Matcher<const Call&> OfKernel(const ::testing::Matcher<std::string>& kernel) {
  return ::testing::Property("kernel", &Call::kernel, kernel);
}

inline ::testing::Matcher<const Call&> Returned(const ::testing::Matcher<std::int32_t>& status) {
  return ::testing::Property("status", &Call::status, status);
}

namespace detail {

template <typename Value>
class ParameterMatcher {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): GoogleMock looks for this name.
  using is_gtest_matcher = void;
  using Read = Value (Call::*)(const std::string&) const;

  ParameterMatcher(std::string parameter, Read read, ::testing::Matcher<Value> inner)
      : parameter_(std::move(parameter)), read_(read), inner_(std::move(inner)) {
    check(clmimic_check_parameter(parameter_.c_str()));
  }

  bool MatchAndExplain(const Call& call, ::testing::MatchResultListener* listener) const {
    if (!call.has(parameter_)) {
      *listener << "which has no " << parameter_;
      return false;
    }
    const Value value = (call.*read_)(parameter_);
    *listener << "whose " << parameter_ << " is " << ::testing::PrintToString(value);
    return inner_.Matches(value);
  }
  void DescribeTo(std::ostream* stream) const { inner_.DescribeTo(&(*stream << "has a " << parameter_ << " that ")); }
  void DescribeNegationTo(std::ostream* stream) const {
    inner_.DescribeNegationTo(&(*stream << "has no " << parameter_ << ", or a " << parameter_ << " that "));
  }

 private:
  std::string parameter_;
  Read read_;
  ::testing::Matcher<Value> inner_;
};

}  // namespace detail

inline ::testing::Matcher<const Call&> WithNumber(const std::string& parameter,
                                                  const ::testing::Matcher<std::uint64_t>& number) {
  return detail::ParameterMatcher<std::uint64_t>(parameter, &Call::number, number);
}

inline ::testing::Matcher<const Call&> WithText(const std::string& parameter,
                                                const ::testing::Matcher<std::string>& text) {
  return detail::ParameterMatcher<std::string>(parameter, &Call::text, text);
}

inline ::testing::Matcher<const Call&> WithSizes(const std::string& parameter,
                                                 const ::testing::Matcher<std::vector<std::size_t>>& sizes) {
  return detail::ParameterMatcher<std::vector<std::size_t>>(parameter, &Call::sizes, sizes);
}

// The device's memory, as a stand-in is lent it.
template <typename T>
class Elements {
 public:
  Elements(T* data, std::size_t size) : data_(data), size_(size) {}

  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const {
    if (index >= size_) {
      throw Error("a stand-in used element " + std::to_string(index) + " of " + std::to_string(size_));
    }
    return data_[index];
  }

 private:
  T* data_;
  std::size_t size_;
};

// One launch, for as long as its stand-in runs.
class Launch {
 public:
  explicit Launch(const clmimic_launch& launch) : launch_(&launch) {}

  [[nodiscard]] std::size_t dimensions() const { return launch_->dimensions; }
  [[nodiscard]] std::size_t global_offset(std::size_t dimension = 0) const {
    return at(launch_->global_offset, dimension, 0);
  }
  [[nodiscard]] std::size_t global_size(std::size_t dimension = 0) const {
    return at(launch_->global_size, dimension, 1);
  }
  [[nodiscard]] std::size_t local_size(std::size_t dimension = 0) const {
    return at(launch_->local_size, dimension, 1);
  }

  [[nodiscard]] const clmimic_kernel_argument& argument(std::size_t index) const {
    if (index >= launch_->argument_count) {
      throw Error(std::string("kernel '") + launch_->kernel + "' has no argument " + std::to_string(index));
    }
    return launch_->arguments[index];
  }
  template <typename T>
  [[nodiscard]] T value(std::size_t index) const {
    const clmimic_kernel_argument& found = argument(index);
    if (found.kind != CLMIMIC_VALUE) {
      throw Error(describe(found) + " is memory, and not a value");
    }
    return detail::value_in<T>(found.data, found.size, describe(found));
  }
  // A buffer, SVM, or an image's pixels.
  template <typename T>
  [[nodiscard]] Elements<T> memory(std::size_t index) const {
    const clmimic_kernel_argument& found = argument(index);
    if (found.kind != CLMIMIC_BUFFER && found.kind != CLMIMIC_IMAGE) {
      throw Error(describe(found) + " is neither a buffer nor an image");
    }
    return {static_cast<T*>(found.data), found.size / sizeof(T)};
  }

  friend std::ostream& operator<<(std::ostream& stream, const Launch& launch) {
    return stream << "a launch of '" << launch.launch_->kernel << "'";
  }

 private:
  static std::size_t at(const std::size_t* sizes, std::size_t dimension, std::size_t beyond) {
    return dimension < 3 ? sizes[dimension] : beyond;
  }
  [[nodiscard]] std::string describe(const clmimic_kernel_argument& found) const {
    return std::string("argument '") + found.name + "' of kernel '" + launch_->kernel + "'";
  }

  const clmimic_launch* launch_;
};

// Runs in place of each launch of a kernel in this scope, on any thread, and must not call OpenCL. If it throws, the
// test and the command fail. The test also fails if it never runs.
class StandIn : detail::Scope {
 public:
  StandIn(std::string kernel, std::function<void(const Launch&)> function)
      : kernel_(std::move(kernel)),
        function_(std::move(function)),
        stand_in_(detail::check(clmimic_add_stand_in(kernel_.c_str(), run, this))) {}
  ~StandIn() {
    if (stand_in_ != nullptr && end() == 0) {
      detail::fail_unless_cut_short("the stand-in for kernel '" + kernel_ + "' never ran");
    }
  }

  // Ends it early, and returns how often it ran. Zero is then no failure.
  std::uint64_t end() { return runs_ += clmimic_remove_stand_in(std::exchange(stand_in_, nullptr)); }

 private:
  static std::int32_t run(const clmimic_launch* launch, void* self) {
    constexpr std::int32_t out_of_resources = -5;
    const StandIn& stand_in = *static_cast<StandIn*>(self);
    std::string thrown = "something that is no std::exception";
    try {
      stand_in.function_(Launch(*launch));
      return 0;
    } catch (const std::exception& error) {
      thrown = error.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch): `thrown` says so.
    }
    detail::fail_test(("the stand-in for kernel '" + stand_in.kernel_ + "' threw: " + thrown).c_str());
    return out_of_resources;
  }

  std::string kernel_;
  std::function<void(const Launch&)> function_;
  clmimic_stand_in* stand_in_;
  std::uint64_t runs_ = 0;
};

}  // namespace clmimic

#endif
