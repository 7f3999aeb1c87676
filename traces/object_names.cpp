#include "traces/object_names.hpp"

#include "icd/transfers.hpp"

namespace clmimic {
namespace {

// A unit of weight is about a hundred bytes of memory.
constexpr std::uint64_t max_weight = 1U << 18U;
constexpr std::size_t bytes_in_unit = 64;
constexpr std::size_t max_released = 256;
// More than any device takes for all of a kernel's arguments, in bytes and so in number.
constexpr std::size_t max_argument_size = 1U << 13U;
// Beyond so many overlapping creations, an object takes its address at once.
constexpr std::size_t max_postponed = 256;

std::uint64_t weight_of(std::string_view bytes) { return 1 + bytes.size() / bytes_in_unit; }

std::uint64_t weight_of(const KnownKernel& kernel) {
  std::uint64_t weight = weight_of(kernel.name);
  for (const KnownArgument& argument : kernel.arguments) {
    weight += weight_of(argument.bytes);
  }
  return weight;
}

// The others are few, and queries name them long after the program has let go.
bool is_forgotten_on_release(ObjectKind kind) {
  return kind == ObjectKind::event || kind == ObjectKind::memory || kind == ObjectKind::kernel ||
         kind == ObjectKind::sampler;
}

template <typename Table>
auto* find_in(Table& table, Word handle) {
  const auto found = table.find(handle);
  return found == table.end() ? nullptr : &found->second;
}

Word detail_of(const Call& call) {
  switch (call.id()) {
    case CallId::clCreateSubBuffer:
      return load<cl_buffer_region>(call.bytes("buffer_create_info")).size;
    case CallId::clCreateCommandQueue:
      return call.value("properties");
    case CallId::clCreateCommandQueueWithProperties:
      return find_property(call.bytes(Role::properties), CL_QUEUE_PROPERTIES).value_or(0);
    default:
      return call.value("size");
  }
}

}  // namespace

bool counts_as_launch(const RecordedCall& recorded) {
  return is_launch(recorded.call.id()) && recorded.call.succeeded() && !recorded.inherited;
}

void ObjectNames::add(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (!arrivals_.empty()) {
    admit_arrivals(recorded.serial);
  }
  if (growth_ > max_weight / 4) {
    forget_least_used();
  }
  launch_number_ = 0;
  const CallKind kind = call.spec().kind;
  if (kind == CallKind::create || call.spec().result == ResultKind::object) {
    add_created(recorded);
  } else if (!call.succeeded()) {
    // It changed nothing.
  } else if (kind == CallKind::command || kind == CallKind::interop) {
    add_command(recorded);
  } else if (kind == CallKind::retain || kind == CallKind::release) {
    count_reference(recorded);
  } else if (call.id() == CallId::clSetKernelArg || call.id() == CallId::clSetKernelArgSVMPointer) {
    set_argument(recorded);
  } else if (call.id() == CallId::clGetPlatformIDs || call.id() == CallId::clGetDeviceIDs) {
    add_devices(recorded);
  } else if (NamedObject* program =
                 call.id() == CallId::clBuildProgram ? find_in(objects_, call.arguments[0]) : nullptr) {
    program->detail = program->last_used_by = recorded.serial;
  }
}

const NamedObject* ObjectNames::find(Word handle) const { return find_in(objects_, handle); }

const NamedObject* ObjectNames::find_made(Word handle) const {
  const auto latest_first = std::views::reverse(arrivals_);
  const auto found = std::ranges::find(latest_first, handle, &Arrival::handle);
  return found == latest_first.end() ? nullptr : &found->object;
}

const KnownKernel* ObjectNames::find_kernel(Word handle) const {
  return handle == 0 ? nullptr : find_in(kernels_, handle);
}

void ObjectNames::admit_arrivals(Serial now) {
  const bool are_too_many = arrivals_.size() > max_postponed;
  for (auto& arrival : arrivals_) {
    NamedObject& place = objects_[arrival.handle];
    if (arrival.from > now && place.references != 0 && !are_too_many) {
      continue;
    }
    if (arrival.object.kind == ObjectKind::kernel) {
      growth_ += weight_of(arrival.kernel);
      kernels_[arrival.handle] = std::move(arrival.kernel);
    } else if (place.kind == ObjectKind::kernel) {
      kernels_.erase(arrival.handle);
    }
    growth_ += place.kind == ObjectKind::none ? 1 : 0;
    place = std::exchange(arrival.object, {});
  }
  std::erase_if(arrivals_, [](const Arrival& arrival) { return arrival.object.kind == ObjectKind::none; });
}

ObjectNames::Arrival& ObjectNames::announce(const RecordedCall& recorded, ObjectKind kind, Word handle) {
  const NamedObject object{kind, ++made_[static_cast<std::size_t>(kind)], recorded.serial, recorded.serial, 1, 0};
  return arrivals_.emplace_back(Arrival{handle, recorded.finished_before, object, {}});
}

void ObjectNames::add_devices(const RecordedCall& recorded) {
  const ObjectKind kind = recorded.call.id() == CallId::clGetDeviceIDs ? ObjectKind::device : ObjectKind::platform;
  for (const Word handle : words_in(recorded.call.bytes(Role::array_out))) {
    if (handle != 0 && !objects_.contains(handle)) {
      objects_[handle] = {kind, ++made_[static_cast<std::size_t>(kind)], recorded.serial, recorded.serial, 1, 0};
      ++growth_;
    }
  }
}

KnownKernel ObjectNames::new_kernel(const Call& call, std::string_view name) const {
  if (const KnownKernel* original = find_kernel(call.value("source_kernel"))) {
    return *original;
  }
  const NamedObject* program = find(call.value("program"));
  return {std::string(name), program != nullptr ? program->number : 0, program != nullptr ? program->detail : 0, {}};
}

void ObjectNames::add_created(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.spec().result == ResultKind::object && call.returned != 0) {
    Arrival& made = announce(recorded, call.spec().made, call.returned);
    made.object.detail = call.spec().made == ObjectKind::program ? recorded.serial : detail_of(call);
    if (made.object.kind == ObjectKind::kernel) {
      made.kernel = new_kernel(call, call.bytes("kernel_name"));
    }
  }
  for (const Word handle : words_in(call.bytes("out_devices"))) {
    announce(recorded, ObjectKind::device, handle);
  }
  for (const Data& name : recorded.data) {
    if (name.purpose == Purpose::kernel_name && name.object < call.bytes("kernels").size() / sizeof(Word)) {
      announce(recorded, ObjectKind::kernel, load<Word>(call.bytes("kernels"), name.object)).kernel =
          new_kernel(call, name.name);
    }
  }
}

void ObjectNames::add_command(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (const auto event = load<Word>(call.bytes(Role::event_out)); event != 0) {
    const NamedObject* queue = find(call.arguments[0]);
    announce(recorded, ObjectKind::event, event).object.detail = queue != nullptr ? queue->number : 0;
  }
  if (const KnownKernel* kernel = counts_as_launch(recorded) ? find_kernel(call.value("kernel")) : nullptr) {
    objects_[call.value("kernel")].last_used_by = recorded.serial;
    launch_number_ = ++launches_[kernel->name];
  }
}

void ObjectNames::count_reference(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  NamedObject* object = find_in(objects_, call.arguments[0]);
  if (object == nullptr) {
    return;
  }
  object->last_used_by = recorded.serial;
  if (call.spec().kind == CallKind::retain) {
    ++object->references;
  } else if (object->references != 0) {
    --object->references;
    if (object->references == 0 && is_forgotten_on_release(object->kind)) {
      released_.emplace_back(call.arguments[0], object->number);
    }
  }
  if (released_.size() > max_released) {
    const auto [handle, number] = released_.front();
    released_.pop_front();
    if (const NamedObject* oldest = find(handle);
        oldest != nullptr && oldest->number == number && oldest->references == 0) {
      forget(handle);
    }
  }
}

void ObjectNames::set_argument(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  KnownKernel* kernel = find_in(kernels_, call.value("kernel"));
  const Word index = call.value("arg_index");
  if (kernel == nullptr || index >= max_argument_size) {
    return;
  }
  auto place = std::ranges::lower_bound(kernel->arguments, index, {}, &KnownArgument::index);
  if (place == kernel->arguments.end() || place->index != index) {
    place = kernel->arguments.emplace(place);
    ++growth_;
  }
  KnownArgument& argument = *place;
  const std::string_view bytes = call.bytes(Role::kernel_value).substr(0, max_argument_size);
  growth_ += bytes.size() > argument.bytes.size() ? bytes.size() / bytes_in_unit : 0;
  argument.index = index;
  argument.set_by = recorded.serial;
  argument.bytes = bytes;
  if (call.id() == CallId::clSetKernelArgSVMPointer) {
    argument.kind = KnownArgument::Kind::svm;
    argument.bytes = bytes_of(call.value("arg_value"));
  } else if (call.value("arg_value") == 0) {
    argument.kind = KnownArgument::Kind::local;
    argument.local_size = call.value("arg_size");
  } else if (NamedObject* object = bytes.size() == sizeof(Word) ? find_in(objects_, load<Word>(bytes)) : nullptr) {
    argument.kind = KnownArgument::Kind::object;
    object->last_used_by = recorded.serial;
    argument.object = *object;
  } else {
    argument.kind = KnownArgument::Kind::value;
  }
}

void ObjectNames::forget(Word handle) {
  objects_.erase(handle);
  kernels_.erase(handle);
}

// A program that leaks one kind of object, as it does events, keeps the names of its others.
void ObjectNames::forget_least_used() {
  growth_ = 0;
  std::map<ObjectKind, std::uint64_t> weights;
  std::uint64_t total = 0;
  for (const auto& [handle, object] : objects_) {
    const KnownKernel* kernel = object.kind == ObjectKind::kernel ? find_kernel(handle) : nullptr;
    const std::uint64_t weight = kernel != nullptr ? weight_of(*kernel) + 1 : 1;
    weights[object.kind] += weight;
    total += weight;
  }
  if (total <= max_weight) {
    return;
  }
  const ObjectKind heaviest =
      std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; })->first;
  std::vector<std::pair<Serial, Word>> uses;
  for (const auto& [handle, object] : objects_) {
    if (object.kind == heaviest) {
      uses.emplace_back(object.last_used_by, handle);
    }
  }
  const auto middle = uses.begin() + (std::ssize(uses) + 1) / 2;
  std::ranges::nth_element(uses, middle);
  std::for_each(uses.begin(), middle, [&](const auto& use) { forget(use.second); });
}

}  // namespace clmimic
