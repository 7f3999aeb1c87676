#include "icd/call.hpp"

#include "icd/host_memory.hpp"

namespace clmimic {
namespace {

// Far more than any driver knows; it only ends the search in a list that lacks its terminator.
constexpr std::size_t max_list_words = 4096;

std::optional<Word> word_at(Word address, std::size_t index) {
  const std::string_view bytes = readable_bytes(address + index * sizeof(Word), sizeof(Word));
  return bytes.empty() ? std::nullopt : std::optional(load<Word>(bytes));
}

// Names and values in turn, up to a name of zero, which is kept.
std::string_view property_list_at(Word address) {
  std::size_t words = 0;
  while (words < max_list_words && word_at(address, words).value_or(0) != 0) {
    words += 2;
  }
  return readable_bytes(address, (words + 1) * sizeof(Word));
}

// A scheme, then its one value or its list of values, then a zero, which is kept.
std::string_view partition_list_at(Word address) {
  const Word scheme = word_at(address, 0).value_or(0);
  std::size_t words = scheme == 0 ? 1 : 3;
  const bool by_names = scheme == CL_DEVICE_PARTITION_BY_NAMES_INTEL;
  if (by_names || scheme == CL_DEVICE_PARTITION_BY_COUNTS || scheme == CL_DEVICE_PARTITION_BY_COUNTS_EXT) {
    const Word list_end = by_names ? to_word(CL_PARTITION_BY_NAMES_LIST_END_INTEL) : 0;
    words = 1;
    while (words < max_list_words && word_at(address, words).value_or(list_end) != list_end) {
      ++words;
    }
    ++words;
  }
  return readable_bytes(address, words * sizeof(Word));
}

std::string_view array_at(const Call& call, const Parameter& parameter, Word address) {
  const Word elements = parameter.counted_by == no_parameter ? 1 : call.arguments[parameter.counted_by];
  return elements > parameter.max_elements ? "" : readable_bytes(address, elements * parameter.element_size);
}

void capture_input(Call& call, std::size_t index) {
  const Parameter& parameter = call.spec().slots[index];
  const Word address = call.arguments[index];
  switch (parameter.role) {
    case Role::text:
    case Role::options:
      call.append_bytes(index, readable_text(address));
      break;
    case Role::texts:
      for (const Word text : words_in(array_at(call, parameter, address))) {
        call.append_bytes(index, readable_text(text));
        call.append_bytes(index, bytes_of('\0'));
      }
      break;
    case Role::properties:
      call.append_bytes(index, property_list_at(address));
      break;
    case Role::partition:
      call.append_bytes(index, partition_list_at(address));
      break;
    case Role::colour: {
      const std::string_view all_components = array_at(call, parameter, address);
      call.append_bytes(index, all_components.empty() ? readable_bytes(address, sizeof(float)) : all_components);
      break;
    }
    default:
      call.append_bytes(index, array_at(call, parameter, address));
  }
}

Word elements_written(const CallSpec& spec, const Parameter& parameter, const Arguments& passed) {
  if (parameter.counted_by == no_parameter) {
    return 1;
  }
  const Word room = passed[parameter.counted_by];
  if (parameter.role != Role::array_out) {
    return room;
  }
  const std::uint8_t needed = spec.index_of(Role::count_out);
  return std::min(room, load<Word>(readable_bytes(passed[needed], spec.slots[needed].element_size)));
}

}  // namespace

std::optional<Word> find_property(std::string_view properties, Word name) {
  for (std::size_t index = 0; load<Word>(properties, index) != 0; index += 2) {
    if (load<Word>(properties, index) == name) {
      return load<Word>(properties, index + 1);
    }
  }
  return std::nullopt;
}

void capture_inputs(Call& call) {
  const std::span parameters = call.spec().parameters();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (is_input_pointer(parameters[index].role) && call.arguments[index] != 0) {
      capture_input(call, index);
    }
  }
}

void capture_outputs(Call& call, const Arguments& passed) {
  const std::span parameters = call.spec().parameters();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    if (!is_output(parameter.role) || passed[index] == 0) {
      continue;
    }
    // A failed call still says which of several binaries was bad.
    const bool written =
        call.succeeded() || (parameter.notation == Notation::statuses && call.status == CL_INVALID_BINARY);
    if (written) {
      const Word size = elements_written(call.spec(), parameter, passed) * parameter.element_size;
      call.append_bytes(index, readable_bytes(passed[index], size));
    }
  }
}

Word dispatching_handle(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  if (spec.slots[0].role == Role::handle) {
    return arguments[0];
  }
  if (spec.slots[0].role == Role::properties && arguments[0] != 0) {
    if (const auto platform = find_property(property_list_at(arguments[0]), CL_CONTEXT_PLATFORM)) {
      return *platform;
    }
  }
  const std::uint8_t list = std::min(spec.index_of(Role::handles), spec.index_of(Role::wait_list));
  return list == no_parameter ? 0 : word_at(arguments[list], 0).value_or(0);
}

}  // namespace clmimic
