#include "traces/call_text.hpp"

#include "icd/constants.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

bool looks_like_text(std::string_view bytes) {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  const bool could_be_number = bytes.size() == sizeof(cl_uint) || bytes.size() == sizeof(Word);
  const auto is_plain = [](unsigned char letter) { return letter >= ' ' && letter <= '~'; };
  return text.size() + 1 == bytes.size() && (!could_be_number || std::ranges::all_of(text, is_plain));
}

std::string data_text(const RecordedCall& recorded) {
  Word size = 0;
  for (const Data& data : recorded.data) {
    size += data.blob.size;
  }
  return "<" + counted(size, "byte") + ">";
}

}  // namespace

std::string call_label(const Trace& trace, std::uint32_t process, Serial serial) {
  return trace.processes().size() > 1 ? fmt::format("#{}.{}", process, serial) : fmt::format("#{}", serial);
}

void CallPrinter::number_objects(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.spec().kind == CallKind::create || call.has("platforms") || call.has("devices")) {
    print(recorded);
  } else {
    handle_text(ObjectKind::event, load<Word>(call.bytes(Role::event_out)), true);
  }
}

CallPrinter::Printed CallPrinter::print(const RecordedCall& recorded) {
  Printed printed;
  for (std::size_t index = 0; const Parameter& parameter : recorded.call.spec().parameters()) {
    if (parameter.role != Role::errcode) {
      printed.arguments.emplace_back(parameter.name, argument_text(recorded, index));
    }
    ++index;
  }
  printed.result = result_text(recorded);
  return printed;
}

std::string CallPrinter::line(const RecordedCall& recorded) {
  const Printed printed = print(recorded);
  std::string text = std::string(recorded.call.spec().name) + "(";
  for (std::string_view separator; const auto& [name, value] : printed.arguments) {
    text.append(std::exchange(separator, ", ")).append(name).append("=").append(value);
  }
  text += ")";
  if (!printed.result.empty()) {
    text.append(recorded.finished ? " = " : " ").append(printed.result);
  }
  return text;
}

std::string CallPrinter::argument_text(const RecordedCall& recorded, std::size_t index) {
  const Call& call = recorded.call;
  const Parameter& parameter = call.spec().slots[index];
  const Word value = call.arguments[index];
  const std::string_view bytes = call.bytes_at(index);
  if (parameter.role < Role::handle) {
    return number_text(value, parameter.notation);
  }
  if (value == 0) {
    return "NULL";
  }
  if (parameter.role == Role::handle) {
    return handle_text(parameter.object, value);
  }
  if (parameter.role == Role::host_memory || parameter.role == Role::svm_pointer) {
    return fmt::format("{:#x}", value);
  }
  if (parameter.role == Role::code && parameter.name != "lengths") {
    return data_text(recorded);
  }
  if (bytes.empty()) {
    return parameter.role == Role::text || parameter.role == Role::options ? "\"\"" : "...";
  }
  if (parameter.role == Role::event_out) {
    return handle_text(ObjectKind::event, load<Word>(bytes), true);
  }
  if (parameter.object != ObjectKind::none) {
    return handles_text(parameter.object, bytes, is_output(parameter.role) && call.spec().kind == CallKind::create);
  }
  if (parameter.role == Role::kernel_value && bytes.size() == sizeof(Word) && numbers_.contains(load<Word>(bytes))) {
    return handle_text(ObjectKind::none, load<Word>(bytes));
  }
  if (parameter.role == Role::properties) {
    return properties_text(bytes);
  }
  return parameter.notation == Notation::info ? answer_text(call, bytes) : pointee_text(parameter, bytes);
}

std::string CallPrinter::result_text(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (!recorded.finished) {
    return "did not return";
  }
  if (call.spec().result == ResultKind::nothing) {
    return "";
  }
  if (call.spec().result == ResultKind::object && call.returned != 0) {
    const std::string made = handle_text(call.spec().made, call.returned, true);
    return call.succeeded() ? made : error_name(call.status) + ", " + made;
  }
  if (call.spec().result == ResultKind::pointer && call.succeeded()) {
    return call.returned == 0 ? "NULL" : fmt::format("{:#x}", call.returned);
  }
  if (recorded.completion && recorded.completion->status != CL_COMPLETE) {
    return error_name(call.status) + ", then failed with " + error_name(recorded.completion->status);
  }
  return error_name(call.status);
}

std::string CallPrinter::answer_text(const Call& call, std::string_view bytes) {
  const Word query = call.value("param_name");
  if (const ObjectKind kind = object_in_answer(query); kind != ObjectKind::none) {
    return handles_text(kind, bytes, false);
  }
  switch (query) {
    case CL_DEVICE_TYPE:
      return number_text(load<Word>(bytes), Notation::device_type);
    case CL_MEM_FLAGS:
      return number_text(load<Word>(bytes), Notation::mem_flags);
    case CL_QUEUE_PROPERTIES:
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return number_text(load<Word>(bytes), Notation::queue_properties);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return number_text(load<Word>(bytes), Notation::execution_status);
    case CL_MEM_TYPE:
    case CL_EVENT_COMMAND_TYPE:
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return constant_name(load<Word>(bytes));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return list_text<Word>(bytes, [](Word size) { return std::to_string(size); });
    default:
      break;
  }
  if (looks_like_text(bytes)) {
    return quoted_text(bytes.substr(0, bytes.size() - 1));
  }
  return bytes.size() == sizeof(cl_uint) || bytes.size() == sizeof(Word) ? std::to_string(load<Word>(bytes))
                                                                         : bytes_text(bytes);
}

std::string CallPrinter::properties_text(std::string_view properties) {
  return list_text<std::array<Word, 2>>(properties, [&](const std::array<Word, 2>& property) {
    const auto [name, value] = property;
    if (name == CL_CONTEXT_PLATFORM) {
      return constant_name(name) + ": " + handle_text(ObjectKind::platform, value);
    }
    const bool names_a_mode = name == CL_SAMPLER_ADDRESSING_MODE || name == CL_SAMPLER_FILTER_MODE;
    const Notation notation = name == CL_QUEUE_PROPERTIES ? Notation::queue_properties : Notation::decimal;
    return constant_name(name) + ": " + number_text(value, names_a_mode ? Notation::constant : notation);
  });
}

std::string CallPrinter::handles_text(ObjectKind kind, std::string_view handles, bool are_new) {
  return list_text<Word>(handles, [&](Word handle) { return handle_text(kind, handle, are_new); });
}

std::string CallPrinter::handle_text(ObjectKind kind, Word handle, bool is_new) {
  if (handle == 0) {
    return "NULL";
  }
  const auto [entry, is_unseen] = numbers_.try_emplace(handle);
  if (is_unseen || is_new) {
    entry->second = {kind, ++made_[static_cast<std::size_t>(kind)]};
  }
  return fmt::format("{}#{}", name_of(entry->second.first), entry->second.second);
}

}  // namespace clmimic
