#include "testing/call_log.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/faults/fault_rule.hpp"
#include "icd/report.hpp"
#include "icd/spelling.hpp"

namespace clmimic::testing {
namespace {

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the call table's names are whole string literals.
const char* terminated(std::string_view name_in_table) { return name_in_table.data(); }

}  // namespace
}  // namespace clmimic::testing

// `described` points into the rest.
struct clmimic_log::Entry {
  Entry(const clmimic::Call& call, const clmimic::testing::CallEffects& effects);
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;

  clmimic::CallId id;
  std::string kernel;
  std::string text;
  std::vector<std::string> bytes;
  std::vector<clmimic_argument> arguments;
  clmimic_call described;
};

clmimic_log::Entry::Entry(const clmimic::Call& call, const clmimic::testing::CallEffects& effects)
    : id(call.id()), kernel(effects.kernel), bytes(call.spec().parameter_count) {
  using namespace clmimic;
  const std::string subject = call.has("kernel_name") ? "" : printable(kernel);
  text = fmt::format("{} = {}", plain_call_text(id, call.arguments, subject), error_name(call.status));
  arguments.reserve(bytes.size());
  for (const Parameter& parameter : call.spec().parameters()) {
    const std::size_t index = arguments.size();
    bytes[index] = call.bytes_at(index);
    arguments.push_back(
        {testing::terminated(parameter.name), call.arguments[index], bytes[index].data(), bytes[index].size()});
  }
  described = {.name = testing::terminated(call.spec().name),
               .text = text.c_str(),
               .kernel = kernel.c_str(),
               .status = call.status,
               .bytes_to_device = effects.bytes_to_device,
               .bytes_from_device = effects.bytes_from_device,
               .bytes_within_device = effects.bytes_within_device,
               .arguments = arguments.data(),
               .argument_count = arguments.size()};
}

namespace clmimic::testing {
namespace {

constinit std::mutex logs_mutex;
std::list<clmimic_log>& logs = *new std::list<clmimic_log>;
std::atomic<bool> has_logs = false;

}  // namespace

clmimic_log* open_log() {
  References references = count_references();
  const std::lock_guard lock(logs_mutex);
  has_logs = true;
  return &logs.emplace_back(clmimic_log{{}, std::move(references)});
}

void close_log(const clmimic_log* log) {
  const std::lock_guard lock(logs_mutex);
  logs.remove_if([&](const clmimic_log& each) { return &each == log; });
  has_logs = !logs.empty();
}

bool is_any_log_open() { return has_logs.load(std::memory_order_relaxed); }

void log_call(const Call& call, const CallEffects& effects) {
  const auto entry = std::make_shared<const clmimic_log::Entry>(call, effects);
  const std::lock_guard lock(logs_mutex);
  for (clmimic_log& log : logs) {
    log.entries.push_back(entry);
  }
}

std::vector<const clmimic_call*> find_calls(const clmimic_log& log, std::string_view pattern) {
  const auto is_wanted = calls_matching(pattern);
  const std::lock_guard lock(logs_mutex);
  std::vector<const clmimic_call*> found;
  for (const auto& entry : log.entries) {
    if (is_wanted[static_cast<std::size_t>(entry->id)]) {
      found.push_back(&entry->described);
    }
  }
  return found;
}

void expect_parameter(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CallSpec& spec : all_calls()) {
    std::ranges::transform(spec.parameters(), std::back_inserter(names), &Parameter::name);
  }
  if (std::ranges::count(names, name) == 0) {
    throw Failure(
        fmt::format("no OpenCL call has a parameter '{}'{}", printable(name), nearest_name_hint(name, names)));
  }
}

const clmimic_argument& find_argument(const clmimic_call& call, std::string_view name) {
  const std::span arguments(call.arguments, call.argument_count);
  const auto found = std::ranges::find(arguments, name, &clmimic_argument::name);
  if (found == arguments.end()) {
    throw Failure(fmt::format("{} has no parameter '{}'; it has {}", call.name, printable(name),
                              fmt::join(std::views::transform(arguments, &clmimic_argument::name), ", ")));
  }
  return *found;
}

}  // namespace clmimic::testing
