#include "replayer/script/names.hpp"

namespace clmimic::script {
namespace {

constexpr std::size_t most_released_names = 64;

std::string text_answer(const Call& call) { return std::string(call.bytes(Role::array_out)).c_str(); }

}  // namespace

NameRef Names::next_name(ObjectKind kind) {
  return std::make_shared<Name>(draft_, ObjectId{kind, ++made_[static_cast<std::size_t>(kind)]});
}

void Names::hear(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const CallSpec& spec = call.spec();
  new_.clear();
  const auto add = [&](ObjectKind kind, Word handle) {
    if (handle != 0) {
      new_.emplace_back(handle, next_name(kind));
    }
  };
  if (spec.kind == CallKind::query) {
    add_roots(ObjectKind::platform, call.bytes("platforms"), 0);
    add_roots(ObjectKind::device, call.bytes("devices"), call.value("platform"));
    if (recorded.by_recorder && call.succeeded()) {
      hear_answer(call);
    }
  } else if (spec.kind == CallKind::command) {
    add(ObjectKind::event, load<Word>(call.bytes(Role::event_out)));
  } else if (spec.result == ResultKind::object) {
    add(spec.made, call.returned);
  } else if (const std::uint8_t list = spec.index_of(Role::array_out);
             spec.kind == CallKind::create && list != no_parameter) {
    for (const Word handle : words_in(call.bytes_at(list))) {
      add(spec.slots[list].object, handle);
    }
  }
}

void Names::add_roots(ObjectKind kind, std::string_view handles, Word platform) {
  const auto parent = roots_.find(platform);
  const bool is_device = kind == ObjectKind::device;
  if (is_device && (parent == roots_.end() || parent->second.description.object.kind != ObjectKind::platform)) {
    return;
  }
  std::vector<Word>& siblings = is_device ? parent->second.devices : platforms_;
  for (const Word handle : words_in(handles)) {
    if (handle == 0 || roots_.contains(handle)) {
      continue;
    }
    Root& root = roots_[handle];
    root.name = next_name(kind);
    root.platform = platform;
    root.description.object = root.name->id;
    root.description.index = siblings.size();
    siblings.push_back(handle);
    root.name->make = [this, &root, is_device] {
      root.description.platform = is_device ? use(root.platform) : ObjectId{};
      draft_.add(root.description);
    };
  }
}

void Names::hear_answer(const Call& call) {
  const Word query = call.value("param_name");
  if (call.id() == CallId::clGetContextInfo && query == CL_CONTEXT_DEVICES) {
    context_devices_[call.value("context")] = call.bytes(Role::array_out);
  }
  const bool describes_root = call.id() == CallId::clGetPlatformInfo || call.id() == CallId::clGetDeviceInfo;
  const auto root = describes_root ? roots_.find(call.arguments[0]) : roots_.end();
  if (root == roots_.end()) {
    return;
  }
  Find& description = root->second.description;
  if (query == CL_PLATFORM_NAME || query == CL_DEVICE_NAME) {
    description.name = text_answer(call);
  } else if (query == CL_PLATFORM_VENDOR || query == CL_DEVICE_VENDOR) {
    description.vendor = text_answer(call);
  } else if (query == CL_DEVICE_TYPE) {
    description.type = load<cl_device_type>(call.bytes(Role::array_out));
  }
}

std::vector<Word> Names::devices_of_context(Word context, Word platform, cl_device_type type) const {
  std::vector<Word> devices;
  if (const auto listed = context_devices_.find(context); listed != context_devices_.end()) {
    std::ranges::copy(words_in(listed->second), std::back_inserter(devices));
    return devices;
  }
  if (const auto root = roots_.find(platform == 0 && !platforms_.empty() ? platforms_.front() : platform);
      root != roots_.end()) {
    std::ranges::copy_if(root->second.devices, std::back_inserter(devices), [&](Word device) {
      const Find& description = roots_.at(device).description;
      return type == CL_DEVICE_TYPE_DEFAULT ? description.index == 0 : (description.type & type) != 0;
    });
  }
  return devices;
}

std::vector<ObjectId> Names::new_ids() const {
  std::vector<ObjectId> ids;
  ids.reserve(new_.size());
  for (const auto& [handle, name] : new_) {
    ids.push_back(name->id);
  }
  return ids;
}

void Names::bind(Word handle, const Object& object) {
  const auto made = std::ranges::find(new_, handle, &std::pair<Word, NameRef>::first);
  if (made == new_.end() || made->second->id.kind != object.kind) {
    live_.erase(&object);
    return;
  }
  live_[&object] = made->second;
  released_.erase(handle);
}

ObjectId Names::retire(const Object& object) {
  const auto entry = live_.extract(&object);
  if (!entry) {
    return {};
  }
  const NameRef& name = entry.mapped();
  context_devices_.erase(object.handle);
  if (name->make) {
    return name->id;
  }
  auto& lately = lately_released_[static_cast<std::size_t>(object.kind)];
  released_[object.handle] = lately.emplace_back(object.handle, name).second;
  if (lately.size() > most_released_names) {
    // What may be a kernel's argument must stay known as a handle, so that it is never passed on as a number.
    const auto oldest = released_.find(lately.front().first);
    const bool may_be_argument = object.kind == ObjectKind::memory || object.kind == ObjectKind::sampler;
    if (!may_be_argument && oldest != released_.end() && oldest->second.lock() == lately.front().second) {
      released_.erase(oldest);
    }
    lately.pop_front();
  }
  return name->id;
}

NameRef Names::find(const Object* object) const {
  const auto found = live_.find(object);
  return found == live_.end() || found->second->id.kind != object->kind ? nullptr : found->second;
}

NameRef Names::find(Word handle) const {
  if (NameRef name = find(model_.objects.find(handle))) {
    return name;
  }
  if (const auto root = roots_.find(handle); root != roots_.end()) {
    return root->second.name;
  }
  const auto released = released_.find(handle);
  return released == released_.end() ? nullptr : released->second.lock();
}

ObjectId Names::id_of(const Object* object) const {
  const NameRef name = find(object);
  return name ? name->id : ObjectId{};
}

ObjectId Names::use(Word handle) { return use(find(handle)); }

ObjectId Names::use(const NameRef& name) {
  if (name && name->make) {
    std::exchange(name->make, nullptr)();
  }
  return name ? name->id : ObjectId{};
}

bool Names::is_handle(Word value) const { return model_.objects.find(value) != nullptr || released_.contains(value); }

}  // namespace clmimic::script
