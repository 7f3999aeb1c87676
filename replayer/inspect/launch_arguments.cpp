#include "replayer/inspect/launch_arguments.hpp"

#include "icd/report.hpp"
#include "replayer/values/provenance.hpp"
#include "traces/call_text.hpp"

namespace clmimic::inspect {
namespace {

using Parameters = std::vector<std::shared_ptr<const values::TypedParameter>>;

std::string value_text(const KnownArgument& argument, const values::TypedParameter& parameter) {
  switch (argument.kind) {
    case KnownArgument::Kind::object:
      return argument.object.kind == ObjectKind::memory && argument.object.detail != 0
                 ? fmt::format("{}, of {}", object_label(argument.object), counted(argument.object.detail, "byte"))
                 : object_label(argument.object);
    case KnownArgument::Kind::local:
      // A null buffer is set in the same way as that much local memory.
      if (argument.local_size == sizeof(Word) && !parameter.is_local) {
        return parameter.is_pointer ? "NULL" : "NULL, or 8 bytes of local memory";
      }
      return counted(argument.local_size, "byte") + " of local memory";
    case KnownArgument::Kind::svm:
      return fmt::format("SVM at {:#x}", load<Word>(argument.bytes));
    default:
      if (parameter.is_pointer) {
        return argument.bytes == bytes_of(Word{0}) ? "NULL" : bytes_text(argument.bytes) + ", which is no live buffer";
      }
      return values::value_text(*parameter.type, argument.bytes).value_or(bytes_text(argument.bytes));
  }
}

ArgumentText argument_text(Word index, const values::TypedParameter& parameter, const KnownArgument* argument) {
  const bool is_pointer = parameter.is_pointer || (argument != nullptr && argument->kind != KnownArgument::Kind::value);
  return {index, printable(parameter.name),
          parameter.type->is_known() ? printable(parameter.type->name) + (is_pointer ? "*" : "") : "",
          argument != nullptr ? value_text(*argument, parameter) : "not set"};
}

}  // namespace

class LaunchArguments::Signatures final : private FollowerListener {
 public:
  Signatures(const Trace& trace, std::uint32_t of_process, std::string kernel)
      : process(of_process),
        name_(std::move(kernel)),
        knowledge_(trace, Exemptions("", "")),
        follower_(knowledge_, of_process),
        provenance_(follower_) {}

  // Empty if nothing is known of them.
  Parameters find(const KnownKernel& kernel, Serial made_by) {
    while (!found_.contains(kernel.built_by) && reached_ <= made_by && follower_.step(*this)) {
    }
    const auto found = found_.find(kernel.built_by);
    if (found == found_.end()) {
      return {};
    }
    while (reached_ < found->second.is_described_by && follower_.step(*this)) {
    }
    Kernel like_it;
    like_it.name = kernel.name;
    like_it.build = found->second.build;
    Parameters parameters;
    if (const auto& types = like_it.build->types; types && types->kernels.contains(kernel.name)) {
      while (parameters.size() < std::min(types->kernels[kernel.name].size(), values::max_parameters_typed)) {
        parameters.push_back(values::parameter_of(like_it, parameters.size()));
      }
    }
    return parameters;
  }

  const std::uint32_t process;

 private:
  struct Found {
    std::shared_ptr<const Build> build;
    // The recorder asks the driver about a kernel's parameters before the creating call returns.
    Serial is_described_by = 0;
  };

  void on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& /*code*/) override {
    names_.add(recorded);
    reached_ = recorded.serial;
  }

  void on_object(const RecordedCall& recorded, const Made& made) override {
    const NamedObject* program = names_.find(recorded.call.value("program"));
    if (made.object->kind != ObjectKind::kernel || program == nullptr) {
      return;
    }
    const auto& kernel = static_cast<const Kernel&>(*made.object);
    if (kernel.build && kernel.name == name_) {
      found_.try_emplace(program->detail, Found{kernel.build, recorded.finished_before});
    }
  }

  const std::string name_;
  Knowledge knowledge_;
  Follower follower_;
  values::Provenance provenance_;
  ObjectNames names_;
  Serial reached_ = 0;
  // By the call that built its program.
  std::map<Serial, Found> found_;
};

LaunchArguments::LaunchArguments(const Trace& trace) : trace_(trace) {}
LaunchArguments::~LaunchArguments() = default;

std::vector<ArgumentText> LaunchArguments::of(const Selected& selected) {
  const Call& call = selected.recorded.call;
  const KnownKernel* kernel = is_launch(call.id()) ? selected.names.find_kernel(call.value("kernel")) : nullptr;
  const NamedObject* object = selected.names.find(call.value("kernel"));
  if (kernel == nullptr || object == nullptr) {
    return {};
  }
  if (!signatures_ || signatures_->process != selected.process) {
    signatures_ = std::make_unique<Signatures>(trace_, selected.process, kernel->name);
  }
  const Parameters parameters = signatures_->find(*kernel, object->made_by);
  std::vector<ArgumentText> texts;
  texts.reserve(parameters.size());
  for (const auto& parameter : parameters) {
    texts.push_back(argument_text(texts.size(), *parameter, nullptr));
  }
  for (const KnownArgument& argument : kernel->arguments) {
    if (argument.index < parameters.size()) {
      texts[argument.index] = argument_text(argument.index, *parameters[argument.index], &argument);
    } else {
      texts.push_back(argument_text(argument.index, {}, &argument));
    }
  }
  return texts;
}

}  // namespace clmimic::inspect
