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

void append_number(std::string& out, std::uint64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

void append_label(std::string& out, const NamedObject& object) {
  out.append(name_of(object.kind)).push_back('#');
  append_number(out, object.number);
}

// Of an answer that holds no handles.
std::string answer_text(Word query, std::string_view bytes) {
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

// One that no call made is shown as its address.
std::string handle_text(Word handle, const NamedObject* object) {
  return object != nullptr ? object_label(*object) : handle == 0 ? "NULL" : fmt::format("{:#x}", handle);
}

}  // namespace

std::string call_label(const Trace& trace, std::uint32_t process, Serial serial) {
  std::string label = "#";
  if (trace.processes().size() > 1) {
    append_number(label, process);
    label += '.';
  }
  append_number(label, serial);
  return label;
}

std::string object_label(const NamedObject& object) {
  std::string label;
  append_label(label, object);
  return label;
}

std::string launch_label(std::string_view kernel, std::uint64_t number) {
  std::string label = printable(kernel);
  if (number != 0) {
    label += '@';
    append_number(label, number);
  }
  return label;
}

void CallText::add_line() {
  out_.append(call_.spec().name).push_back('(');
  std::string_view separator;
  for (std::size_t index = 0; const Parameter& parameter : call_.spec().parameters()) {
    if (parameter.role != Role::errcode) {
      out_.append(std::exchange(separator, ", ")).append(parameter.name).push_back('=');
      add_argument(index);
    }
    ++index;
  }
  out_ += ')';
  if (!recorded_.finished || call_.spec().result != ResultKind::nothing) {
    out_ += recorded_.finished ? " = " : " ";
    add_result();
  }
}

void CallText::add_argument(std::size_t index) {
  const Parameter& parameter = call_.spec().slots[index];
  const Word value = call_.arguments[index];
  if (parameter.role < Role::handle && parameter.notation == Notation::decimal) {
    append_number(out_, value);
  } else if (parameter.role < Role::handle) {
    out_ += number_text(value, parameter.notation);
  } else if (value == 0) {
    out_ += "NULL";
  } else if (parameter.role == Role::handle) {
    add_handle(value);
    if (const KnownKernel* kernel = parameter.object == ObjectKind::kernel ? names_.find_kernel(value) : nullptr) {
      out_.append(" ").append(launch_label(kernel->name, launch_));
    }
  } else if (parameter.role == Role::host_memory || parameter.role == Role::svm_pointer) {
    fmt::format_to(std::back_inserter(out_), "{:#x}", value);
  } else if (parameter.role == Role::code && parameter.name != "lengths") {
    out_ += data_text(recorded_);
  } else {
    add_pointee(parameter, call_.bytes_at(index));
  }
}

void CallText::add_pointee(const Parameter& parameter, std::string_view bytes) {
  const bool is_handle =
      parameter.role == Role::kernel_value && bytes.size() == sizeof(Word) && names_.find(load<Word>(bytes)) != nullptr;
  if (bytes.empty()) {
    out_ += parameter.role == Role::text || parameter.role == Role::options ? "\"\"" : "...";
  } else if (parameter.role == Role::event_out || is_handle) {
    add_handle(load<Word>(bytes), !is_handle);
  } else if (parameter.object != ObjectKind::none) {
    add_handles(bytes, is_output(parameter.role) && call_.spec().kind == CallKind::create);
  } else if (parameter.role == Role::properties) {
    add_properties(bytes);
  } else if (parameter.notation == Notation::info) {
    add_answer(bytes);
  } else {
    out_ += pointee_text(parameter, bytes);
  }
}

void CallText::add_result() {
  const ResultKind kind = call_.spec().result;
  if (!recorded_.finished) {
    out_ += "did not return";
    return;
  }
  if (kind == ResultKind::object && call_.returned != 0) {
    out_ += call_.succeeded() ? "" : error_name(call_.status) + ", ";
    add_handle(call_.returned, true);
  } else if (kind == ResultKind::pointer && call_.succeeded()) {
    out_ += handle_text(call_.returned, nullptr);
  } else if (kind != ResultKind::nothing) {
    out_ += error_name(call_.status);
  }
  if (recorded_.completion && recorded_.completion->status != CL_COMPLETE) {
    out_.append(", then failed with ").append(error_name(recorded_.completion->status));
  } else if (recorded_.callback_status.value_or(CL_COMPLETE) < CL_COMPLETE) {
    out_.append(", then called back with ").append(error_name(*recorded_.callback_status));
  }
}

void CallText::add_answer(std::string_view bytes) {
  const Word query = call_.value("param_name");
  if (object_in_answer(query) != ObjectKind::none) {
    add_handles(bytes, false);
  } else {
    out_ += answer_text(query, bytes);
  }
}

void CallText::add_properties(std::string_view properties) {
  out_ += list_text<std::array<Word, 2>>(properties, [&](const std::array<Word, 2>& property) {
    const auto [name, value] = property;
    if (name == CL_CONTEXT_PLATFORM) {
      return constant_name(name) + ": " + handle_text(value, names_.find(value));
    }
    const bool names_a_mode = name == CL_SAMPLER_ADDRESSING_MODE || name == CL_SAMPLER_FILTER_MODE;
    const Notation notation = name == CL_QUEUE_PROPERTIES ? Notation::queue_properties : Notation::decimal;
    return constant_name(name) + ": " + number_text(value, names_a_mode ? Notation::constant : notation);
  });
}

void CallText::add_handles(std::string_view handles, bool are_new) {
  out_ += list_text<Word>(handles, [&](Word handle) {
    return handle_text(handle, are_new ? names_.find_made(handle) : names_.find(handle));
  });
}

void CallText::add_handle(Word handle, bool is_new) {
  if (const NamedObject* object = is_new ? names_.find_made(handle) : names_.find(handle)) {
    append_label(out_, *object);
  } else {
    out_ += handle_text(handle, nullptr);
  }
}

CallPrinter::Printed CallPrinter::print(const RecordedCall& recorded) {
  names_.add(recorded);
  Printed printed;
  for (std::size_t index = 0; const Parameter& parameter : recorded.call.spec().parameters()) {
    if (parameter.role != Role::errcode) {
      CallText(printed.arguments.emplace_back(parameter.name, "").second, names_, recorded).add_argument(index);
    }
    ++index;
  }
  CallText(printed.result, names_, recorded).add_result();
  return printed;
}

std::string CallPrinter::line(const RecordedCall& recorded) {
  names_.add(recorded);
  std::string text;
  CallText(text, names_, recorded).add_line();
  return text;
}

}  // namespace clmimic
