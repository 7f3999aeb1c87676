// translate: a recorded call's arguments as operands, by their roles.

#include "replayer/script/stage.hpp"

namespace clmimic::script {
namespace {

// Of an array whose elements the trace lacks, and of an output.
constexpr Word max_room = Word{1} << 20U;

// Any other property may hold an address, a descriptor or another API's handle.
bool is_plain_property(Word name) {
  constexpr std::array<Word, 11> plain{
      CL_CONTEXT_INTEROP_USER_SYNC, CL_QUEUE_PROPERTIES,    CL_QUEUE_SIZE,
      CL_QUEUE_PRIORITY_KHR,        CL_QUEUE_THROTTLE_KHR,  CL_SAMPLER_NORMALIZED_COORDS,
      CL_SAMPLER_ADDRESSING_MODE,   CL_SAMPLER_FILTER_MODE, CL_SAMPLER_MIP_FILTER_MODE_KHR,
      CL_SAMPLER_LOD_MIN_KHR,       CL_SAMPLER_LOD_MAX_KHR};
  return std::ranges::count(plain, name) != 0;
}

void replace_word(Operand& operand, Word offset, std::optional<std::variant<ObjectId, Address>> value) {
  operand.bytes.replace(offset, sizeof(Word), sizeof(Word), '\0');
  if (value) {
    operand.patches.push_back({offset, *value});
  }
}

class Translator {
 public:
  Translator(Stage& stage, const Call& call) : stage_(stage), call_(call) {}

  Operand operand_at(std::size_t index) {
    const Parameter& parameter = call_.spec().slots[index];
    const Word value = call_.arguments[index];
    if (parameter.role == Role::errcode) {
      return output(sizeof(cl_int));
    }
    if (parameter.role < Role::handle || value == 0) {
      return number(value);
    }
    if (parameter.name == "input_headers") {
      return {};
    }
    switch (parameter.role) {
      case Role::handle:
        return object(stage_.names.use(value));
      case Role::svm_pointer:
        return svm_pointer(value);
      case Role::opaque:
        // User data with no function is an error, which is to be made again.
        return call_.value(Role::function) == 0 && parameter.name == "user_data" ? output(1) : Operand{};
      case Role::text:
        return bytes(call_.bytes_at(index));
      case Role::properties:
        return properties(call_.bytes_at(index));
      case Role::partition:
        return partition(call_.bytes_at(index));
      case Role::host_memory:
      case Role::function:
      case Role::code:
      case Role::options:
      case Role::texts:
        return {};
      default:
        return is_output(parameter.role) ? output(size_of(index)) : array(index);
    }
  }

 private:
  [[nodiscard]] Word size_of(std::size_t index) const {
    const Parameter& parameter = call_.spec().slots[index];
    Word elements = parameter.counted_by == no_parameter ? 1 : call_.arguments[parameter.counted_by];
    if (elements > std::max<Word>(max_room, call_.bytes_at(index).size()) / parameter.element_size) {
      throw Obstacle(fmt::format("its '{}' is said to have {}", parameter.name, counted(elements, "element")));
    }
    return elements * parameter.element_size;
  }

  void replace_handle(Operand& operand, Word offset) {
    const ObjectId id = stage_.names.use(load<Word>(std::string_view(operand.bytes).substr(offset)));
    replace_word(operand, offset, id ? std::optional(id) : std::nullopt);
  }

  Operand array(std::size_t index) {
    const Parameter& parameter = call_.spec().slots[index];
    Operand list = bytes(call_.bytes_at(index));
    list.bytes.resize(size_of(index));
    const std::size_t words = list.bytes.size() / sizeof(Word);
    const bool lists_svm = parameter.role == Role::svm_pointers ||
                           (parameter.role == Role::kernel_value && call_.id() == CallId::clSetKernelExecInfo);
    if (parameter.object != ObjectKind::none ||
        (call_.id() == CallId::clSetKernelArg && list.bytes.size() == sizeof(Word) &&
         stage_.names.is_handle(load<Word>(list.bytes)))) {
      for (std::size_t word = 0; word < words; ++word) {
        replace_handle(list, word * sizeof(Word));
      }
    } else if (lists_svm) {
      for (std::size_t word = 0; word < words; ++word) {
        const Spot spot = stage_.svm.find(load<Word>(list.bytes, word));
        replace_word(list, word * sizeof(Word), spot ? std::optional(spot.address()) : std::nullopt);
      }
    } else if (parameter.notation == Notation::image_desc) {
      replace_handle(list, offsetof(cl_image_desc, mem_object));
    } else if (parameter.role == Role::kernel_value || parameter.name == "pattern") {
      for (const Patch& pointer : stage_.svm.pointers_in(list.bytes)) {
        replace_word(list, pointer.offset, pointer.value);
      }
    }
    return list;
  }

  [[nodiscard]] Operand svm_pointer(Word value) const {
    const Spot spot = stage_.svm.find(value);
    return spot ? address(spot.address()) : Operand{};
  }

  // What the driver accepted but may not be passed on is left out. What it may have refused stays, with no value.
  Operand properties(std::string_view recorded) {
    Operand list = bytes("");
    for (std::size_t index = 0; load<Word>(recorded, index) != 0; index += 2) {
      const auto name = load<Word>(recorded, index);
      if (name != CL_CONTEXT_PLATFORM && !is_plain_property(name) && call_.succeeded()) {
        continue;
      }
      const bool has_value = name == CL_CONTEXT_PLATFORM || is_plain_property(name);
      list.bytes.append(bytes_of(name)).append(bytes_of(has_value ? load<Word>(recorded, index + 1) : 0));
      if (name == CL_CONTEXT_PLATFORM) {
        replace_handle(list, list.bytes.size() - sizeof(Word));
      }
    }
    list.bytes.append(sizeof(Word), '\0');
    return list;
  }

  // It gets whichever terminators it lacks.
  static Operand partition(std::string_view recorded) {
    Operand list = bytes(recorded.substr(0, recorded.size() / sizeof(Word) * sizeof(Word)));
    const std::size_t words = list.bytes.size() / sizeof(Word);
    const bool is_by_names = load<Word>(recorded) == CL_DEVICE_PARTITION_BY_NAMES_INTEL;
    if (is_by_names) {
      list.bytes.append(sizeof(Word), '\xff');
    }
    const bool ends_with_two_zeros =
        words >= 3 && load<Word>(recorded, words - 1) == 0 && load<Word>(recorded, words - 2) == 0;
    if (is_by_names || !ends_with_two_zeros) {
      list.bytes.append((words < 2 ? 3 : 2) * sizeof(Word), '\0');
    }
    return list;
  }

  Stage& stage_;
  const Call& call_;
};

}  // namespace

Word checked_end(const Region& region) {
  // Exact for all that are within the limit.
  const auto real = [](Word value) { return static_cast<long double>(value); };
  const long double size = real(region.row_size) * real(region.rows) * real(region.slices);
  long double end = real(region.start);
  if (size != 0) {
    end += real(region.slices - 1) * real(region.slice_pitch) + real(region.rows - 1) * real(region.row_pitch) +
           real(region.row_size);
  }
  if (std::max(size, end) > real(max_block_size)) {
    throw Obstacle(fmt::format("it spans more than the limit of {} GiB of host memory", max_block_size >> 30U));
  }
  return static_cast<Word>(end);
}

BlockRef allocate_for(Stage& stage, const Call& call, Word size, Word alignment) {
  constexpr Word most_for_failed_call = Word{1} << 30U;
  if (!call.succeeded() && size > most_for_failed_call) {
    throw Obstacle("it spans too much host memory");
  }
  return stage.draft.allocate(size, alignment);
}

Issue translate(Stage& stage, const RecordedCall& recorded) {
  const Call& call = recorded.call;
  Issue issue{.id = call.id(), .serial = recorded.serial, .never_returned = !recorded.finished};
  if (recorded.finished) {
    issue.status = call.status;
  }
  if (!call.succeeded() && call.has("command_queue")) {
    const Queue* queue = stage.model.objects.find<Queue>(call.value("command_queue"));
    issue.has_invalid_queue = queue == nullptr || queue->references == 0;
  }
  Translator translator(stage, call);
  issue.operands.reserve(call.spec().parameter_count);
  for (std::size_t index = 0; index < call.spec().parameter_count; ++index) {
    issue.operands.push_back(translator.operand_at(index));
  }
  if (call.spec().kind == CallKind::create) {
    issue.made = stage.names.new_ids();
  } else if (const NameRef event = stage.names.new_name(); event && call.value(Role::event_out) != 0) {
    issue.event = event->id;
  }
  return issue;
}

}  // namespace clmimic::script
