#include "replayer/model/model.hpp"

#include "replayer/model/programs.hpp"
#include "traces/limits.hpp"

namespace clmimic {
namespace {

KernelArguments& arguments_to_change(Kernel& kernel) {
  if (kernel.arguments.use_count() > 1) {
    kernel.arguments = std::make_shared<KernelArguments>(*kernel.arguments);
  }
  return *kernel.arguments;
}

Argument* argument_to_set(Model& model, const Call& call) {
  // No device takes as many, though some drivers accept any index.
  Kernel* kernel = model.objects.find<Kernel>(call.value("kernel"));
  const Word index = call.value("arg_index");
  if (kernel == nullptr || index >= limits::kernel_arguments) {
    return nullptr;
  }
  std::vector<Argument>& arguments = arguments_to_change(*kernel).by_index;
  arguments.resize(std::max<std::size_t>(arguments.size(), index + 1));
  Argument& argument = arguments[index];
  argument.allocation.reset();
  argument.holds_svm_pointers = false;
  return &argument;
}

void set_argument(Model& model, const Call& call, Argument& argument) {
  const std::string_view bytes = call.bytes(Role::kernel_value);
  Object* object = bytes.size() == sizeof(Word) ? model.objects.find(load<Word>(bytes)) : nullptr;
  if (call.value(Role::kernel_value) == 0) {
    argument.kind = Argument::Kind::local;
    argument.number = call.value("arg_size");
  } else if (object == nullptr) {
    argument.kind = Argument::Kind::value;
    argument.bytes = bytes;
    argument.holds_svm_pointers = !model.svm.empty() && std::ranges::any_of(words_in(bytes), [&](Word word) {
      return model.svm_allocation_at(word) != 0;
    });
    if (argument.holds_svm_pointers && model.translate_value) {
      model.translate_value(argument.bytes);
    }
  } else {
    argument.kind = object->kind == ObjectKind::memory ? Argument::Kind::memory : Argument::Kind::object;
    argument.identity = object->identity;
    argument.object = object->weak_from_this();
    argument.number = 0;
    argument.given = object->handle;
    if (argument.kind == Argument::Kind::memory) {
      const auto& memory = static_cast<const Memory&>(*object);
      argument.allocation = memory.allocation;
      argument.region = memory.layout.whole;
      argument.flags = memory.type == CL_MEM_OBJECT_PIPE ? CL_MEM_READ_WRITE : memory.flags;
    }
  }
}

void set_svm_argument(Model& model, Word address, Argument& argument) {
  const auto found = model.svm.find(model.svm_allocation_at(address));
  if (found == model.svm.end()) {
    argument.kind = Argument::Kind::value;
    argument.bytes = bytes_of(address);
    return;
  }
  argument.kind = Argument::Kind::svm;
  argument.allocation = found->second.allocation;
  argument.identity = argument.allocation->identity;
  argument.number = address - found->first;
  argument.given = address;
  argument.region = Region::linear(0, argument.allocation->size);
  argument.flags = found->second.flags;
}

void set_indirect_pointers(Model& model, const Call& call) {
  Kernel* kernel = model.objects.find<Kernel>(call.value("kernel"));
  if (kernel == nullptr || call.value("param_name") != CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    return;
  }
  auto& indirect = arguments_to_change(*kernel).indirect;
  indirect.clear();
  for (const Word address : words_in(call.bytes(Role::kernel_value))) {
    if (auto allocation = model.allocation_of(model.svm_allocation_at(address))) {
      indirect.push_back(std::move(allocation));
    }
  }
}

void add_svm_allocation(Model& model, const Call& call, const Digest& key) {
  if (call.returned == 0) {
    return;
  }
  auto allocation = std::make_shared<Allocation>();
  allocation->size = call.value("size");
  allocation->identity = key;
  // Memory that the program's own callback freed is not seen to go until its address is used again.
  model.svm.erase(model.svm_allocation_at(call.returned));
  model.svm.erase(model.svm.lower_bound(call.returned),
                  model.svm.lower_bound(std::max(call.returned, call.returned + allocation->size)));
  model.svm[call.returned] = {std::move(allocation), call.value("flags")};
}

void set_queue_property(Model& model, const Call& call) {
  if (Queue* queue = model.objects.find<Queue>(call.value("command_queue"))) {
    const Word changed = call.value("properties");
    queue->flags = call.value("enable") != 0 ? queue->flags | changed : queue->flags & ~changed;
    queue->order.in_order = (queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }
}

void count_reference(Model& model, const Call& call) {
  Object* object = model.objects.find(call.arguments[0]);
  if (object != nullptr && object->kind == call.spec().slots[0].object) {
    call.spec().kind == CallKind::retain ? ObjectTable::retain(*object) : ObjectTable::release(*object);
  }
}

}  // namespace

MemoryLayout Model::layout_of(Word memory) const {
  const Memory* found = objects.find<Memory>(memory);
  return found == nullptr ? MemoryLayout{} : found->layout;
}

Word Model::svm_allocation_at(Word address) const {
  const auto after = svm.upper_bound(address);
  if (after == svm.begin()) {
    return 0;
  }
  const auto& [start, nearest] = *std::prev(after);
  return address - start < nearest.allocation->size ? start : 0;
}

std::shared_ptr<Allocation> Model::allocation_of(Word object) const {
  if (const Memory* memory = objects.find<Memory>(object)) {
    return memory->allocation;
  }
  const auto found = svm.find(object);
  return found == svm.end() ? nullptr : found->second.allocation;
}

std::vector<std::shared_ptr<MappedRegion>>* Model::mappings_for(const Call& unmap) {
  if (Memory* memory = objects.find<Memory>(unmap.value("memobj"))) {
    return &memory->mappings;
  }
  const auto found = svm.find(svm_allocation_at(unmap.value("svm_ptr")));
  return found == svm.end() ? nullptr : &found->second.allocation->svm_mappings;
}

std::optional<Command> Model::take_ungated() {
  const auto ready = std::ranges::find_if(gated, [](const Command& command) { return !command.gates.any_closed(); });
  gated_passed_over += ready - gated.begin();
  if (ready == gated.end()) {
    return std::nullopt;
  }
  std::optional<Command> command = std::move(*ready);
  gated.erase(ready);
  return command;
}

void apply(Model& model, const Call& call, const Digest& key, const Code& code) {
  if (call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram) {
    apply_build(model, call, code);
    return;
  }
  if (!call.succeeded()) {
    return;
  }
  switch (call.id()) {
    case CallId::clSetKernelArg:
      if (Argument* argument = argument_to_set(model, call)) {
        set_argument(model, call, *argument);
      }
      break;
    case CallId::clSetKernelArgSVMPointer:
      if (Argument* argument = argument_to_set(model, call)) {
        set_svm_argument(model, call.value("arg_value"), *argument);
      }
      break;
    case CallId::clSetKernelExecInfo:
      set_indirect_pointers(model, call);
      break;
    case CallId::clSVMAlloc:
      add_svm_allocation(model, call, key);
      break;
    case CallId::clSVMFree:
      model.svm.erase(call.value("svm_pointer"));
      break;
    case CallId::clSetCommandQueueProperty:
      set_queue_property(model, call);
      break;
    case CallId::clSetProgramSpecializationConstant:
      specialise(model, call);
      break;
    case CallId::clSetUserEventStatus:
      if (const Event* event = model.objects.find<Event>(call.value("event")); event != nullptr && event->gate) {
        event->gate->set(static_cast<cl_int>(call.value("execution_status")));
      }
      break;
    default:
      if (call.spec().kind == CallKind::retain || call.spec().kind == CallKind::release) {
        count_reference(model, call);
      }
  }
}

}  // namespace clmimic
