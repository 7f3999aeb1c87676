#include "replayer/inspect/filter.hpp"

#include <fnmatch.h>

#include <charconv>
#include <set>

#include "icd/report.hpp"
#include "icd/spelling.hpp"
#include "icd/transfers.hpp"

namespace clmimic::inspect {
namespace {

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::bitset<256> calls_matching(const std::vector<std::string>& patterns) {
  std::bitset<256> calls;
  for (const std::string& pattern : patterns) {
    std::bitset<256> matches;
    for (const CallSpec& spec : all_calls()) {
      matches[static_cast<std::size_t>(spec.id)] =
          fnmatch(pattern.c_str(), std::string(spec.name).c_str(), FNM_CASEFOLD) == 0;
    }
    if (matches.none()) {
      throw Failure(fmt::format("no OpenCL call is named '{}'{}", printable(pattern),
                                nearest_name_hint(pattern, all_calls(), &CallSpec::name)));
    }
    calls |= matches;
  }
  return calls;
}

void require_kernel(const std::string& name, const Survey& survey) {
  // These include the names that clCreateKernel refused.
  std::set<std::string> shown;
  for (const std::vector<Section>& sections : survey.sections) {
    for (const Section& section : sections) {
      if (section.kernels.contains(name)) {
        return;
      }
      for (const auto& [known, launches] : section.kernels) {
        shown.insert(printable(known));
      }
    }
  }
  throw Failure(fmt::format("the trace has no kernel named '{}'{}", printable(name),
                            nearest_name_hint(name, shown, std::identity())));
}

void parse_kernel(std::string_view text, const Survey& survey, Filter& filter) {
  const std::size_t at = text.rfind('@');
  filter.kernel = text.substr(0, at);
  require_kernel(*filter.kernel, survey);
  if (at == std::string_view::npos) {
    return;
  }
  filter.launch = number_in(text.substr(at + 1)).value_or(0);
  if (filter.launch == 0) {
    throw Failure(fmt::format("'{}' names no launch; the form is NAME@N, where N counts from 1", printable(text)));
  }
  const auto total = survey.summary.launches_by_kernel.find(*filter.kernel);
  const std::uint64_t launches = total == survey.summary.launches_by_kernel.end() ? 0 : total->second;
  if (filter.launch > launches) {
    throw Failure(
        fmt::format("there is no {}: that kernel was launched {}", printable(text), counted(launches, "time")));
  }
}

// A call's number as it is printed: "12", "#12" or "#3.12".
std::optional<Serial> parse_label(std::string_view label, Filter& filter) {
  label.remove_prefix(label.starts_with('#') ? 1 : 0);
  if (const std::size_t dot = label.find('.'); dot != std::string_view::npos) {
    const auto process = number_in(label.substr(0, dot));
    if (!process || filter.process.value_or(*process) != *process) {
      return std::nullopt;
    }
    filter.process = process;
    label.remove_prefix(dot + 1);
  }
  return number_in(label);
}

void parse_range(std::string_view text, Filter& filter) {
  const std::string_view divider = text.find("..") != std::string_view::npos ? ".." : "-";
  const std::size_t middle = text.find(divider);
  const std::string_view from = text.substr(0, middle);
  const std::string_view to = middle == std::string_view::npos ? text : text.substr(middle + divider.size());
  const std::optional<Serial> first = from.empty() ? filter.first : parse_label(from, filter);
  const std::optional<Serial> last = to.empty() ? filter.last : parse_label(to, filter);
  if (!first || !last || *first > *last) {
    throw Failure(fmt::format("'{}' is not a range of one process's calls; the forms are 120, 120-150, 120- and -150",
                              printable(text)));
  }
  filter.first = *first;
  filter.last = *last;
}

bool makes_sets_or_launches(const Call& call) {
  return call.spec().kind == CallKind::create || is_launch(call.id()) || call.id() == CallId::clSetKernelArg ||
         call.id() == CallId::clSetKernelArgSVMPointer || call.id() == CallId::clSetKernelExecInfo;
}

}  // namespace

std::uint64_t parse_count(std::string_view option, std::string_view text) {
  if (const auto number = number_in(text)) {
    return *number;
  }
  throw Failure(fmt::format("{} takes a number, not '{}'", option, printable(text)));
}

Filter Filter::parse(const FilterOptions& options, const Survey& survey) {
  Filter filter;
  filter.failed = options.failed;
  if (!options.calls.empty()) {
    filter.calls = calls_matching(options.calls);
  }
  if (!options.kernel.empty()) {
    parse_kernel(options.kernel, survey, filter);
  }
  if (!options.thread.empty()) {
    filter.thread = parse_count("--thread", options.thread);
  }
  if (!options.process.empty()) {
    filter.process = parse_count("--process", options.process);
  }
  if (!options.range.empty()) {
    parse_range(options.range, filter);
  }
  if (filter.process && *filter.process >= survey.sections.size()) {
    throw Failure(fmt::format("there is no process {}: the trace has {}, numbered from 0", *filter.process,
                              survey.sections.size()));
  }
  return filter;
}

Filter Filter::of_calls(std::initializer_list<CallId> ids) {
  Filter filter;
  filter.calls.emplace();
  for (const CallId id : ids) {
    filter.calls->set(static_cast<std::size_t>(id));
  }
  return filter;
}

bool Filter::may_pass(std::uint32_t of_process, const Section& section, Serial end) const {
  const auto is_wanted_here = [&](const CallSpec& spec) {
    return (*calls)[static_cast<std::size_t>(spec.id)] && section.has_call(spec.id);
  };
  // With `failed`, a kernel's calls include the wait at which its fault was reported.
  return process.value_or(of_process) == of_process && section.start.serial <= last && first < end &&
         (!thread || section.may_have_thread(*thread)) &&
         (!calls || std::ranges::any_of(all_calls(), is_wanted_here)) &&
         (failed ? section.has_trouble : !kernel || section.kernels.contains(*kernel));
}

bool Filter::passes_place(std::uint32_t of_process, const RecordedCall& recorded) const {
  return process.value_or(of_process) == of_process && recorded.serial >= first && recorded.serial <= last &&
         thread.value_or(recorded.thread) == recorded.thread &&
         (!calls || (*calls)[static_cast<std::size_t>(recorded.call.id())]);
}

bool Filter::passes_kernel(const RecordedCall& recorded, const ObjectNames& names) const {
  if (!kernel) {
    return true;
  }
  const Call& call = recorded.call;
  bool names_it = call.id() == CallId::clCreateKernel && call.bytes("kernel_name") == *kernel;
  names.for_each_kernel(recorded, [&](const KnownKernel& known) { names_it = names_it || known.name == *kernel; });
  // Its queries and references are noise, unless another filter picks among them.
  return names_it && (calls || failed || makes_sets_or_launches(call));
}

}  // namespace clmimic::inspect
