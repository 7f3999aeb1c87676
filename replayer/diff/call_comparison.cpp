#include "replayer/diff/call_comparison.hpp"

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/diff/call_arguments.hpp"
#include "replayer/diff/program_comparison.hpp"
#include "replayer/diff/step_contents.hpp"

namespace clmimic::diff {
namespace {

std::string result_text(const Step& step) {
  if (!step.finished) {
    return "never returned";
  }
  if (!step.call.succeeded()) {
    return "failed with " + error_name(step.call.status);
  }
  return step.completion == CL_COMPLETE ? "succeeded"
                                        : "was enqueued and then failed with " + error_name(step.completion);
}

std::uint64_t result_of(const Step& step) { return mix(step.finished, step.call.status, step.completion); }

void add_circumstances(const Side& side, const Step& step, Finding& finding) {
  if (const std::string arguments = arguments_text(step); !arguments.empty()) {
    finding.details.push_back(fmt::format("{}: {}", side.name, arguments));
  }
  if (!step.driver_message.empty()) {
    finding.details.push_back(fmt::format("the driver of {} said: {}", side.name, quoted_text(step.driver_message)));
  }
}

}  // namespace

void CallComparison::on_pair(const Step& a, const Step& b) {
  cause_ = nullptr;
  compare_results(a, b);
  if (!a.has_same_inputs(b)) {
    if (a.build && b.build) {
      compare_builds(session_, a, b);
    }
    if (a.code && b.code && a.code != b.code) {
      blame(mix(a.key(Likeness::same_call), Sort::program), [&] {
        return fmt::format("kernel '{}' was built from another source or with other options", printable(a.kernel));
      });
    }
    for (std::size_t index = 0; index < std::min(a.arguments.size(), b.arguments.size()); ++index) {
      if (a.arguments[index].identity != b.arguments[index].identity) {
        blame(mix(a.key(Likeness::same_call), index, Sort::device), [&] {
          return fmt::format("{} of {} was made in another way", parameter_text(*a.arguments[index].parameter),
                             title_of(a));
        });
      }
    }
    if (a.key(Likeness::same_arguments) != b.key(Likeness::same_arguments)) {
      compare_arguments(a, b);
    }
  }
  // A command that was refused has no memory, but that of its counterpart now differs.
  if (a.has_failed() != b.has_failed()) {
    const Step& done = a.has_failed() ? b : a;
    data_.taint_outputs(done, [&] { return cause_; });
  }
  data_.take_pair(a, b, cause_);
}

void CallComparison::compare_results(const Step& a, const Step& b) {
  if (a.finished == b.finished && a.call.status == b.call.status && a.completion == b.completion) {
    return;
  }
  const std::uint64_t subject = mix(a.key(Likeness::same_call), result_of(a), result_of(b));
  session_.findings.add(Sort::status, subject, [&] {
    Finding finding = finding_about(a, b,
                                    fmt::format("{} {} {} in A, and {} in B", title_of(a.launch != 0 ? a : b),
                                                session_.labels(a, b), result_text(a), result_text(b)));
    for (const auto& [side, step] : {std::pair(&session_.a, &a), std::pair(&session_.b, &b)}) {
      if (step->has_failed()) {
        add_circumstances(*side, *step, finding);
      }
    }
    finding.builds = {a.build, b.build};
    return finding;
  });
  blame(subject, [&] { return fmt::format("{} {} had another result", title_of(a), session_.labels(a, b)); });
}

void CallComparison::compare_arguments(const Step& a, const Step& b) {
  const CallSpec& spec = a.call.spec();
  for (std::size_t index = 0; index < spec.parameter_count && a.call.id() == b.call.id(); ++index) {
    if (comparable_value(a.call, index) != comparable_value(b.call, index)) {
      add_argument(a, b, index, [&] {
        return fmt::format("{} is {} in A and {} in B", spec.slots[index].name, argument_text(a.call, index),
                           argument_text(b.call, index));
      });
    }
  }
  const LaunchArgument unset;
  for (std::size_t index = 0; index < std::max(a.arguments.size(), b.arguments.size()); ++index) {
    const LaunchArgument& in_a = index < a.arguments.size() ? a.arguments[index] : unset;
    const LaunchArgument& in_b = index < b.arguments.size() ? b.arguments[index] : unset;
    if (!are_alike(in_a, in_b)) {
      add_argument(a, b, max_parameters + index, [&] {
        return fmt::format("{} is {} in A and {} in B", parameter_text(*(in_a.parameter ? in_a : in_b).parameter),
                           argument_text(in_a), argument_text(in_b));
      });
    }
  }
}

bool CallComparison::are_alike(const LaunchArgument& a, const LaunchArgument& b) const {
  if (a.kind != b.kind || a.size != b.size || a.offset != b.offset || a.bytes.size() != b.bytes.size()) {
    return false;
  }
  if (a.bytes == b.bytes) {
    return true;
  }
  const values::Type& type = (a.parameter->type->is_known() ? a : b).parameter->type;
  const values::Runs runs =
      values::one_run(a.bytes.size(), type->size == a.bytes.size() ? type : values::unknown_type());
  return !session_.compare(std::string_view(a.bytes), std::string_view(b.bytes), runs);
}

void CallComparison::add_argument(const Step& a, const Step& b, std::size_t which,
                                  const std::function<std::string()>& describe) {
  const std::uint64_t subject = mix(a.key(Likeness::same_call), which);
  session_.findings.add(Sort::argument, subject, [&] {
    return finding_about(a, b,
                         fmt::format("{} {}: {}", title_of(a.launch != 0 ? a : b), session_.labels(a, b), describe()));
  });
  blame(subject, [&] { return fmt::format("in {}, {}", title_of(a), describe()); });
}

// A cause is worded once for each subject, since a loop may repeat it a million times.
void CallComparison::blame(std::uint64_t subject, const std::function<std::string()>& describe) {
  constexpr std::size_t max_causes = 4096;
  if (causes_.size() == max_causes) {
    causes_.clear();
  }
  Cause& known = causes_[subject];
  if (!known) {
    known = std::make_shared<std::string>(describe());
  }
  cause_ = cause_ ? cause_ : known;
}

void CallComparison::on_single(const Side& side, const Step& step) {
  const bool is_a = &side == &session_.a;
  const std::uint64_t subject = mix(step.key(Likeness::same_call), is_a, result_of(step));
  session_.findings.add(step.has_failed() ? Sort::status : Sort::single_call, subject, [&] {
    Finding finding{.summary =
                        fmt::format("{} ({}) {}", title_of(step), side.label(step),
                                    step.has_failed() ? fmt::format("{} only in {}", result_text(step), side.name)
                                                      : fmt::format("is only in {}", side.name))};
    (is_a ? finding.in_a : finding.in_b) = CallPlace{step.process, step.serial};
    if (step.has_failed()) {
      add_circumstances(side, step, finding);
      finding.builds[is_a ? 0 : 1] = step.build;
    }
    return finding;
  });
  data_.taint_outputs(step, [&] {
    cause_ = nullptr;
    blame(subject, [&] { return fmt::format("{} ({}) is only in {}", title_of(step), side.label(step), side.name); });
    return cause_;
  });
}

}  // namespace clmimic::diff
