#include "sim/runtime/calls/journaling.hpp"

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/digest.hpp"
#include "icd/report.hpp"
#include "sim/runtime/calls/facts.hpp"
#include "sim/vendor/reasons.hpp"

namespace clmimic::sim {
namespace {

// What tells one use of a call from another, whatever the sizes that the program takes from the device.
constexpr std::array<ParameterName, 4> telling_parameters{"param_name", "arg_index", "device_type", "image_type"};

constexpr std::array<cl_uint, 8> name_queries{CL_PLATFORM_NAME,  CL_PLATFORM_VENDOR,        CL_PLATFORM_VERSION,
                                              CL_DEVICE_NAME,    CL_DEVICE_VENDOR,          CL_DEVICE_VERSION,
                                              CL_DRIVER_VERSION, CL_DEVICE_OPENCL_C_VERSION};

std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

std::uint16_t number_of(std::optional<Rule> rule) { return rule ? static_cast<int>(*rule) + 1 : 0; }

}  // namespace

void journal_influences(const Journal& journal, const Conduct& conduct) {
  for (Influence& influence : influences_in(conduct)) {
    journal.add({.kind = Journal::Entry::Kind::influence,
                 .rule = number_of(influence.rule),
                 .text = std::move(influence.setting),
                 .reason = std::move(influence.reason)});
  }
}

JournaledCall::JournaledCall(const Journal& journal, const CallSpec& spec, const Arguments& arguments, CallNotes& notes)
    : journal_(journal), spec_(spec), arguments_(arguments), notes_(notes) {
  Call call(spec.id, arguments);
  capture_inputs(call);
  std::string question(spec.name);
  if (call.has("kernel") && spec.kind != CallKind::retain && spec.kind != CallKind::release) {
    if (const auto name = ask(CallId::clGetKernelInfo, call.value("kernel"), CL_KERNEL_FUNCTION_NAME)) {
      subject_ = fmt::format("kernel '{}'", printable(up_to_nul(*name)));
      question += subject_;
    }
  }
  for (const ParameterName name : telling_parameters) {
    question += bytes_of(call.value(name));
  }
  question += call.bytes(Role::text);
  question_.loose = digest_of(question).low;

  if (call.has("program") && (spec.kind == CallKind::create || spec.index_of(Role::options) != no_parameter)) {
    question += ask(CallId::clGetProgramInfo, call.value("program"), CL_PROGRAM_SOURCE).value_or("");
  }
  for (std::size_t index = 0; index < spec.parameter_count; ++index) {
    if (is_plain(spec.slots[index])) {
      // An image's description ends with a handle.
      const std::size_t length =
          spec.slots[index].notation == Notation::image_desc ? offsetof(cl_image_desc, buffer) : std::string_view::npos;
      question += is_input_pointer(spec.slots[index].role) ? call.bytes_at(index).substr(0, length)
                                                           : bytes_of(arguments[index]);
    }
    question += '|';
  }
  question_.exact = digest_of(question).low;
  notes.on_end = [this](Journal::Entry::Kind kind, std::string_view answer) { add(kind, answer); };
}

void JournaledCall::add(Journal::Entry::Kind kind, std::string_view answer) const {
  journal_.add({.kind = kind,
                .call = spec_.id,
                .question = question_,
                .rule = number_of(notes_.broken_rule),
                .text = plain_call_text(spec_.id, arguments_, subject_),
                .answer = std::string(answer),
                .reason = notes_.reason});
}

void JournaledCall::add_name() const {
  const Call call(spec_.id, arguments_);
  if (spec_.kind == CallKind::query && std::ranges::count(name_queries, call.value("param_name")) != 0) {
    const std::string name = ask(spec_.id, arguments_[0], call.value("param_name")).value_or("");
    journal_.add({.kind = Journal::Entry::Kind::name, .text = std::string(up_to_nul(name))});
  }
}

void JournaledCall::finish(CallOutcome outcome) const {
  if (outcome.status != CL_SUCCESS) {
    add(Journal::Entry::Kind::answer, error_name(outcome.status));
  } else if (spec_.id == CallId::clSVMAlloc && outcome.made == 0) {
    add(Journal::Entry::Kind::answer, "NULL");
  } else {
    journal_.add_success(question_);
    add_name();
    if (!notes_.reason.empty()) {
      add(Journal::Entry::Kind::answer, error_name(CL_SUCCESS));
    }
  }
}

}  // namespace clmimic::sim
