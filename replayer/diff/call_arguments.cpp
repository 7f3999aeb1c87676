#include "replayer/diff/call_arguments.hpp"

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/report.hpp"

namespace clmimic::diff {
namespace {

// Those of a context name a platform or a graphics API's objects.
std::string properties_without_handles(const Call& call, std::string_view properties) {
  return call.spec().made == ObjectKind::context ? "" : std::string(properties.substr(0, properties.size() / 16 * 16));
}

}  // namespace

std::optional<std::string> comparable_value(const Call& call, std::size_t index) {
  const Parameter& parameter = call.spec().slots[index];
  const std::string_view bytes = call.bytes_at(index);
  if (parameter.role == Role::properties) {
    return properties_without_handles(call, bytes);
  }
  if (parameter.notation == Notation::image_desc) {
    return pointee_text(parameter, bytes_of(image_description(call)));
  }
  if (parameter.key == "global_work_offset" && bytes.find_first_not_of('\0') == std::string_view::npos) {
    return "";
  }
  // Options are compared with the source, and a module's length with the module.
  if (parameter.role == Role::options || parameter.key == "length") {
    return std::nullopt;
  }
  if (parameter.role == Role::array || parameter.role == Role::colour || parameter.role == Role::partition ||
      parameter.role == Role::text) {
    return std::string(bytes);
  }
  return is_plain(parameter) ? std::optional(std::string(bytes_of(call.arguments[index]))) : std::nullopt;
}

std::string argument_text(const Call& call, std::size_t index) {
  const Parameter& parameter = call.spec().slots[index];
  if (!is_input_pointer(parameter.role)) {
    return number_text(call.arguments[index], parameter.notation);
  }
  if (call.arguments[index] == 0) {
    return "NULL";
  }
  return parameter.notation == Notation::image_desc ? *comparable_value(call, index)
                                                    : pointee_text(parameter, call.bytes_at(index));
}

std::string argument_text(const LaunchArgument& argument) {
  switch (argument.kind) {
    case Argument::Kind::value:
      return printable(
          values::value_text(*argument.parameter->type, argument.bytes).value_or(bytes_text(argument.bytes)));
    case Argument::Kind::local:
      return argument.size == sizeof(Word) ? "NULL, or 8 bytes of local memory"
                                           : counted(argument.size, "byte") + " of local memory";
    case Argument::Kind::memory:
      return "a memory object of " + counted(argument.size, "byte");
    case Argument::Kind::svm:
      return fmt::format("byte {} of {} of SVM", argument.offset, argument.size);
    case Argument::Kind::object:
      return "a sampler or a queue";
    default:
      return "not set";
  }
}

std::string title_of(const Step& step) {
  const std::string kernel = fmt::format("kernel '{}'", printable(step.kernel));
  if (step.launch != 0) {
    return fmt::format("launch {} of {}", step.launch, kernel);
  }
  return std::string(step.call.spec().name) + (step.kernel.empty() ? "" : " for " + kernel);
}

std::string arguments_text(const Step& step) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; const Parameter& parameter : step.call.spec().parameters()) {
    const bool is_given = step.call.arguments[index] != 0 || parameter.key == "arg_index";
    if (is_plain(parameter) && is_given && parameter.key != "kernel_name") {
      parts.push_back(fmt::format("{}={}", parameter.name, argument_text(step.call, index)));
    }
    ++index;
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace clmimic::diff
