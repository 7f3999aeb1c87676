#include "replayer/model/command.hpp"

#include "icd/command_types.hpp"
#include "icd/report.hpp"
#include "replayer/model/model.hpp"

namespace clmimic {
namespace {

using Use = Access::Use;

void add_access(const Model& model, Command& command, Word object, const Region& region, Use use) {
  auto allocation = model.allocation_of(object);
  if (!allocation) {
    // Made by something unrecordable. A replay stops there, but the recording may be read beyond.
    allocation = std::make_shared<Allocation>();
  }
  command.accesses.reserve(2);
  Access& access = command.accesses.emplace_back();
  access.allocation = std::move(allocation);
  access.region = region;
  access.use = use;
  if (command.gates.any_closed()) {
    command.keeps_alive.push_back(model.objects.share<Memory>(object));
  }
}

Use use_of_source(const Call& call, const Transfer& transfer) {
  if (!transfer.to.is_host()) {
    return Use::copy_from;
  }
  const Word flags = call.value("map_flags");
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0) {
    return Use::discard;
  }
  return flags == CL_MAP_WRITE ? Use::borrow : Use::read_back;
}

void begin_mapping(Model& model, const Call& call, const Transfer& transfer, Command& command) {
  command.mapping = std::make_shared<MappedRegion>();
  command.mapping->pointer = transfer.to.region.start;
  command.mapping->host = transfer.to.region;
  command.mapping->device = transfer.from.region;
  command.mapping->is_writable = may_write_through(call.value("map_flags"));
  if (Memory* memory = model.objects.find<Memory>(transfer.from.object)) {
    memory->mappings.push_back(command.mapping);
  } else if (const auto svm = model.svm.find(transfer.from.object); svm != model.svm.end()) {
    svm->second.allocation->svm_mappings.push_back(command.mapping);
  }
}

void end_mapping(Model& model, const Call& call, Command& command) {
  auto* mappings = model.mappings_for(call);
  if (mappings == nullptr) {
    return;
  }
  const Word pointer = call.value("mapped_ptr") + call.value("svm_ptr");
  const auto last =
      std::find_if(mappings->rbegin(), mappings->rend(), [&](const auto& each) { return each->pointer == pointer; });
  if (last == mappings->rend()) {
    return;
  }
  command.mapping = *last;
  mappings->erase(std::prev(last.base()));
  if (command.mapping->is_writable) {
    command.upload = command.mapping->host;
    const Word object = call.has("memobj") ? call.value("memobj") : model.svm_allocation_at(pointer);
    add_access(model, command, object, command.mapping->device, Use::replace);
  }
}

void plan_transfer(Model& model, const Call& call, Command& command) {
  const Transfer transfer = describe_transfer(call, model);
  if (transfer.from.is_device()) {
    add_access(model, command, transfer.from.object, transfer.from.region, use_of_source(call, transfer));
  } else if (transfer.from.is_host()) {
    command.upload = transfer.from.region;
  }
  if (transfer.to.is_device()) {
    add_access(model, command, transfer.to.object, transfer.to.region, Use::replace);
  } else if (transfer.to.is_host()) {
    command.download = transfer.to.region;
  }
  if (is_map(call.id())) {
    begin_mapping(model, call, transfer, command);
  }
  command.pattern = call.bytes("pattern");
  if (const Memory* image = call.has("fill_color") ? model.objects.find<Memory>(call.value("image")) : nullptr) {
    const bool has_one_component = image->format.image_channel_order == CL_DEPTH;
    command.pattern = call.bytes("fill_color").substr(0, has_one_component ? sizeof(float) : std::string_view::npos);
  }
}

// The host's function reads each buffer and writes it back.
void plan_native_kernel(const Model& model, const Call& call, Command& command) {
  for (const Use use : {Use::read_back, Use::replace}) {
    for (const Word memory : words_in(call.bytes("mem_list"))) {
      add_access(model, command, memory, model.layout_of(memory).whole, use);
    }
  }
}

void admit(const Model& model, const Call& call, Command& command) {
  Gates awaited;
  for (const Word handle : words_in(call.bytes(Role::wait_list))) {
    if (const Event* event = model.objects.find<Event>(handle)) {
      awaited.add(event->gates);
    }
  }
  command.gates = command.queue->order.admit(call.id(), call.value(Role::wait_list) != 0, std::move(awaited));
  if (call.value(Role::event_out) != 0) {
    command.event = std::make_shared<Event>();
    command.event->type = command_type_of(call.id());
    command.event->identity = combine(command.queue->identity, command.event->type);
    command.event->context = command.queue->context;
    command.event->parent = command.queue;
    command.event->gates = command.gates;
  }
}

}  // namespace

Command make_command(Model& model, const Call& call, const Digest& call_key) {
  Command command;
  command.id = call.id();
  command.call_key = call_key;
  command.queue = model.objects.share<Queue>(call.value("command_queue"));
  if (!command.queue) {
    command.queue = std::make_shared<Queue>();
  }
  admit(model, call, command);

  if (is_launch(call.id())) {
    command.kernel = model.objects.share<Kernel>(call.value("kernel"));
    if (command.kernel) {
      plan_launch(model, call, command);
    }
  } else if (is_unmap(call.id())) {
    end_mapping(model, call, command);
  } else if (call.id() == CallId::clEnqueueNativeKernel) {
    plan_native_kernel(model, call, command);
  } else if (call.id() == CallId::clEnqueueSVMFree && call.value(Role::function) == 0) {
    std::ranges::for_each(words_in(call.bytes(Role::svm_pointers)), [&](Word address) { model.svm.erase(address); });
  } else {
    plan_transfer(model, call, command);
  }
  return command;
}

std::string describe_argument(const Kernel& kernel, std::size_t index) {
  const bool has_name =
      kernel.parameters != nullptr && index < kernel.parameters->size() && !(*kernel.parameters)[index].name.empty();
  return fmt::format("argument {}{} of kernel '{}'", index,
                     has_name ? " ('" + printable((*kernel.parameters)[index].name) + "')" : "",
                     printable(kernel.name));
}

std::string describe_access(const Command& command, const Access& access) {
  if (!command.kernel) {
    return "the memory that it reads";
  }
  return access.argument < 0 ? fmt::format("SVM that kernel '{}' can reach", printable(command.kernel->name))
                             : "the contents of " + describe_argument(*command.kernel, access.argument);
}

}  // namespace clmimic
