// make_objects: what each creating call leaves in the model.

#include "replayer/model/programs.hpp"

namespace clmimic {
namespace {

std::shared_ptr<Object> make_context(const Model& model, const Call& call, const Digest& key) {
  auto context = std::make_shared<Context>();
  context->identity = key;
  for (const Word handle : words_in(call.bytes("devices"))) {
    auto device = model.objects.share<Device>(handle);
    if (device && std::ranges::find(context->devices, device) == context->devices.end()) {
      context->devices.push_back(std::move(device));
    }
  }
  context->notify = {call.value("pfn_notify"), call.value("user_data")};
  return context;
}

std::shared_ptr<Object> make_queue(const Model& model, const Call& call, const Digest& key) {
  auto queue = std::make_shared<Queue>();
  queue->identity = key;
  const auto device = model.objects.share<Device>(call.value("device"));
  queue->parent = device;
  queue->is_on_cpu = device && device->is_cpu;
  queue->flags = call.id() == CallId::clCreateCommandQueue
                     ? call.value("properties")
                     : find_property(call.bytes(Role::properties), CL_QUEUE_PROPERTIES).value_or(0);
  queue->order.in_order = (queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  return queue;
}

std::shared_ptr<Object> make_sampler(const Call& call, const Digest& key) {
  auto sampler = std::make_shared<Sampler>();
  sampler->identity = key;
  const auto setting = [&](ParameterName parameter, Word property, cl_uint otherwise) {
    return static_cast<cl_uint>(call.has(parameter)
                                    ? call.value(parameter)
                                    : find_property(call.bytes(Role::properties), property).value_or(otherwise));
  };
  sampler->normalized_coords = setting("normalized_coords", CL_SAMPLER_NORMALIZED_COORDS, sampler->normalized_coords);
  sampler->addressing_mode = setting("addressing_mode", CL_SAMPLER_ADDRESSING_MODE, sampler->addressing_mode);
  sampler->filter_mode = setting("filter_mode", CL_SAMPLER_FILTER_MODE, sampler->filter_mode);
  return sampler;
}

cl_mem_flags inherited_flags(cl_mem_flags own, cl_mem_flags parents) {
  constexpr cl_mem_flags device_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  for (const cl_mem_flags group : {device_access, host_access, placement}) {
    own |= (own & group) == 0 ? parents & group : 0;
  }
  return own;
}

void derive_memory(Memory& memory, const std::shared_ptr<Memory>& parent) {
  memory.parent = parent;
  memory.context = parent->context;
  memory.allocation = parent->allocation;
  memory.flags = inherited_flags(memory.flags, parent->flags);
  memory.is_in_svm = parent->is_in_svm;
  if (parent->host && parent->layout.image.type != 0) {
    memory.host = parent->host;
  } else if (parent->host) {
    memory.host =
        memory.layout.whole.moved_to(parent->host->start + (memory.layout.whole.start - parent->layout.whole.start));
  }
}

std::shared_ptr<Object> make_memory(const Model& model, const Call& call, const Digest& key) {
  auto memory = std::make_shared<Memory>();
  const auto parent = model.objects.share<Memory>(parent_memory(call));
  memory->identity = key;
  memory->layout = created_layout(call, parent ? &parent->layout : nullptr);
  memory->flags = call.value("flags");
  if (call.has("image_format")) {
    memory->format = load<cl_image_format>(call.bytes("image_format"));
    memory->description = image_description(call);
    memory->type = memory->description.image_type;
  } else if (call.id() == CallId::clCreatePipe) {
    memory->type = CL_MEM_OBJECT_PIPE;
  }
  if (parent) {
    derive_memory(*memory, parent);
    return memory;
  }
  if ((memory->flags & CL_MEM_USE_HOST_PTR) != 0) {
    memory->host = initial_host_region(call, memory->layout);
    if (const Word svm = model.svm_allocation_at(memory->host->start); svm != 0) {
      memory->is_in_svm = true;
      memory->allocation = model.allocation_of(svm);
      memory->layout.whole = memory->host->moved_to(memory->host->start - svm);
      return memory;
    }
  }
  memory->allocation = std::make_shared<Allocation>();
  memory->allocation->size = memory->layout.whole.size();
  memory->allocation->identity = key;
  return memory;
}

std::shared_ptr<Object> make_named_kernel(const Model& model, const Call& call) {
  if (const Kernel* original = model.objects.find<Kernel>(call.value("source_kernel"))) {
    auto clone = make_kernel(std::static_pointer_cast<Program>(original->parent), original->name);
    clone->arguments = original->arguments;
    return clone;
  }
  const auto program = model.objects.share<Program>(call.value("program"));
  return program ? make_kernel(program, std::string(call.bytes("kernel_name"))) : nullptr;
}

std::shared_ptr<Object> make_user_event(const Digest& key) {
  auto event = std::make_shared<Event>();
  event->identity = key;
  event->gate = std::make_shared<Gate>();
  event->gates = Gates(event->gate);
  return event;
}

std::shared_ptr<Object> make_returned_object(Model& model, const Call& call, const Digest& key, Code& code) {
  switch (call.spec().made) {
    case ObjectKind::context:
      return make_context(model, call, key);
    case ObjectKind::queue:
      return make_queue(model, call, key);
    case ObjectKind::sampler:
      return make_sampler(call, key);
    case ObjectKind::memory:
      return make_memory(model, call, key);
    case ObjectKind::program:
      return make_program(model, call, code);
    case ObjectKind::kernel:
      return make_named_kernel(model, call);
    case ObjectKind::event:
      return make_user_event(key);
    default:
      return nullptr;
  }
}

std::shared_ptr<Object> make_listed_object(const Model& model, const Call& call, Word index, const Code& code) {
  if (const auto program = model.objects.share<Program>(call.value("program"))) {
    return index < code.pieces.size() ? make_kernel(program, code.pieces[index]) : nullptr;
  }
  const auto parent = model.objects.share<Device>(call.value("in_device"));
  if (!parent) {
    return nullptr;
  }
  auto device = std::make_shared<Device>();
  device->identity = combine(parent->identity, digest_of(call.bytes(Role::partition)), index);
  device->parent = parent;
  device->is_cpu = parent->is_cpu;
  return device;
}

}  // namespace

std::vector<Made> make_objects(Model& model, const Call& call, const Digest& key, Code& code) {
  std::vector<Made> made;
  for (const Word handle : words_in(call.bytes(Role::array_out))) {
    made.push_back({handle, make_listed_object(model, call, made.size(), code)});
  }
  if (call.spec().result == ResultKind::object && call.returned != 0) {
    made.push_back({call.returned, make_returned_object(model, call, key, code)});
  }
  std::erase_if(made, [](const Made& each) { return !each.object; });
  for (const Made& each : made) {
    each.object->properties = call.bytes(Role::properties);
    if (!each.object->context) {
      each.object->context = model.objects.share<Context>(call.value("context"));
    }
  }
  return made;
}

}  // namespace clmimic
