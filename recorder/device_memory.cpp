#include "recorder/device_memory.hpp"

#include <unordered_map>

#include "icd/constants.hpp"
#include "recorder/snapshots.hpp"

namespace clmimic {
namespace {

struct WatchedObject {
  std::shared_ptr<WatchedRoot> root;
  MemoryLayout layout;
  bool is_read_only = false;
  int references = 1;
  // While an SVM allocation is mapped, its bytes are the program's, and the unmap records them.
  int svm_mappings = 0;
};

struct MemoryTables {
  WatchedMemory watched_memory;
  // By handle, or by the start of the SVM allocation. The two can't collide: both are addresses of live memory.
  std::unordered_map<Word, WatchedObject> watched;
  std::map<Word, Word> svm_sizes;
  // For each kernel, the watched objects among its arguments, by index.
  std::unordered_map<Word, std::multimap<Word, Word>> kernel_objects;
  // Spares most programs the lock.
  std::atomic<bool> ever_watched = false;

  [[nodiscard]] Word svm_allocation_at(Word address) const {
    const auto after = svm_sizes.upper_bound(address);
    if (after == svm_sizes.begin()) {
      return 0;
    }
    const auto& [start, size] = *std::prev(after);
    return address - start < size ? start : 0;
  }

  void watch(Word object, const Region& host, const MemoryLayout& layout, cl_mem_flags flags) {
    watched[object] = {std::make_shared<WatchedRoot>(watched_memory, host), layout, (flags & CL_MEM_READ_ONLY) != 0};
    ever_watched = true;
  }
};

MemoryTables& memory_tables() { return process_wide<MemoryTables>(); }

void note_unrecorded(const std::string& what) { Recording::get().sink.note(Topic::unrecorded, what); }

// On a CPU, programs get away with using coarse-grained SVM that they have not mapped. Elsewhere it may fault.
bool has_only_cpus(const Driver& driver, Word context) {
  const std::string devices = driver.bytes(CallId::clGetContextInfo, context, CL_CONTEXT_DEVICES);
  return !devices.empty() && std::ranges::all_of(words_in(devices), [&](Word device) {
    return (driver.value<cl_device_type>(CallId::clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  });
}

void add_use(std::vector<WatchedUse>& uses, Word object, const Region* part, bool writes) {
  const auto found = memory_tables().watched.find(object);
  if (found == memory_tables().watched.end() || found->second.svm_mappings != 0) {
    return;
  }
  const WatchedObject& watched = found->second;
  const Region& region = part != nullptr ? *part : watched.layout.whole;
  uses.push_back({watched.root,
                  object,
                  {region.start, region.end() - region.start},
                  writes && (part != nullptr || !watched.is_read_only)});
}

}  // namespace

MemoryLayout RecorderCatalogue::layout_of(Word memory) const {
  if (memory_tables().ever_watched) {
    const auto guard = lock_tables();
    if (const auto found = memory_tables().watched.find(memory); found != memory_tables().watched.end()) {
      return found->second.layout;
    }
  }
  // Of other objects, only the pixels of an image that the host reads or writes matter.
  if (memory == 0 || memory != invocation_.call.value("image")) {
    return {};
  }
  const Driver& driver = invocation_.driver;
  const auto type = driver.value<cl_mem_object_type>(CallId::clGetMemObjectInfo, memory, CL_MEM_TYPE);
  const auto format = driver.value<cl_image_format>(CallId::clGetImageInfo, memory, CL_IMAGE_FORMAT);
  return {{}, {type, pixel_size(format), {}}};
}

Word RecorderCatalogue::svm_allocation_at(Word address) const {
  const auto guard = lock_tables();
  return memory_tables().svm_allocation_at(address);
}

void record_memory_creation(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.run();
  if (!call.succeeded()) {
    return;
  }
  if (call.has("image_format")) {
    snapshot_image(invocation);
    if (const auto format = load<cl_image_format>(call.bytes("image_format")); pixel_size(format) == 0) {
      note_unrecorded("images of channel order " + constant_name(format.image_channel_order));
    }
  }
  const cl_mem_flags flags = call.value("flags");
  const MemoryLayout layout = created_layout(call, nullptr);
  const Region host = initial_host_region(call, layout);
  const bool has_contents = host.start != 0 && (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  const bool uses_host = has_contents && (flags & CL_MEM_USE_HOST_PTR) != 0;
  const Word allocation = uses_host ? RecorderCatalogue(invocation).svm_allocation_at(host.start) : 0;
  if (has_contents && allocation == 0) {
    record_data(invocation.serial, Purpose::upload, Recording::get().sink.store(host, ChunkUse::transfer));
  }
  if (!uses_host && !memory_tables().ever_watched) {
    return;
  }

  const auto guard = lock_tables();
  memory_tables().watched.erase(call.returned);
  const auto parent = memory_tables().watched.find(allocation != 0 ? allocation : parent_memory(call));
  if (parent != memory_tables().watched.end()) {
    WatchedObject part{parent->second.root, created_layout(call, &parent->second.layout),
                       parent->second.is_read_only || (flags & CL_MEM_READ_ONLY) != 0};
    part.layout.whole.start += allocation != 0 ? host.start - allocation : 0;
    part.root->watch.divide_at({part.layout.whole.start, part.layout.whole.end() - part.layout.whole.start});
    memory_tables().watched[call.returned] = part;
  } else if (uses_host && allocation == 0) {
    memory_tables().watch(call.returned, host, layout, flags);
  }
}

void record_svm_allocation(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.run();
  if (call.returned == 0) {
    return;
  }
  const Region host = Region::linear(call.returned, call.value("size"));
  const bool is_fine_grained = (call.value("flags") & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const bool is_watched = !is_fine_grained && has_only_cpus(invocation.driver, call.value("context"));
  if (is_fine_grained) {
    note_unrecorded("fine-grained SVM");
  } else if (is_watched) {
    record_data(invocation.serial, Purpose::download, Recording::get().sink.store(host, ChunkUse::transfer));
  }
  const auto guard = lock_tables();
  memory_tables().svm_sizes[host.start] = host.size();
  if (is_watched) {
    memory_tables().watch(host.start, host, {host.moved_to(0), {}}, call.value("flags"));
  }
}

void record_kernel_argument(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.run();
  const bool sets_pointer = call.id() == CallId::clSetKernelArgSVMPointer;
  const bool lists_pointers = call.value("param_name") == CL_KERNEL_EXEC_INFO_SVM_PTRS;
  if (!call.succeeded() ||
      !(sets_pointer || lists_pointers || (call.has("arg_index") && memory_tables().ever_watched))) {
    return;
  }
  const auto guard = lock_tables();
  const Word index = lists_pointers ? ~Word{0} : call.value("arg_index");
  auto& objects = memory_tables().kernel_objects[call.value("kernel")];
  objects.erase(index);
  const Word pointer = call.value("arg_value");
  const std::string_view values = sets_pointer ? bytes_of(pointer) : call.bytes(Role::kernel_value);
  if (values.size() != sizeof(Word) && !lists_pointers) {
    return;
  }
  for (const Word value : words_in(values)) {
    const Word object = sets_pointer || lists_pointers ? memory_tables().svm_allocation_at(value) : value;
    if (memory_tables().watched.contains(object)) {
      objects.emplace(index, object);
    } else if (object == 0 && value != 0) {
      note_unrecorded("fine-grained SVM");
    }
  }
}

void track_memory_reference(Word memory, int change) {
  if (!memory_tables().ever_watched) {
    return;
  }
  const auto guard = lock_tables();
  const auto found = memory_tables().watched.find(memory);
  if (found == memory_tables().watched.end()) {
    return;
  }
  found->second.references += change;
  if (found->second.references == 0) {
    memory_tables().watched.erase(found);
  }
}

void track_svm_free(Word address) {
  const auto guard = lock_tables();
  if (memory_tables().svm_sizes.erase(address) != 0) {
    memory_tables().watched.erase(address);
  }
}

void track_new_kernel(Word kernel, Word original) {
  const auto guard = lock_tables();
  auto& objects = memory_tables().kernel_objects;
  objects.erase(kernel);
  if (const auto found = objects.find(original); found != objects.end()) {
    objects.emplace(kernel, std::multimap(found->second));
  }
}

void track_svm_mapping(Word allocation, int change) {
  if (const auto found = memory_tables().watched.find(allocation); found != memory_tables().watched.end()) {
    found->second.svm_mappings += change;
  }
}

std::vector<WatchedUse> watched_uses(const Call& call, const Transfer& transfer) {
  std::vector<WatchedUse> uses;
  if (memory_tables().watched.empty()) {
    return uses;
  }
  if (transfer.from.is_device()) {
    add_use(uses, transfer.from.object, &transfer.from.region, false);
  }
  if (transfer.to.is_device()) {
    add_use(uses, transfer.to.object, &transfer.to.region, true);
  }
  for (const Word memory : words_in(call.bytes("mem_list"))) {
    add_use(uses, memory, nullptr, true);
  }
  if (const auto kernel = memory_tables().kernel_objects.find(call.value("kernel"));
      kernel != memory_tables().kernel_objects.end()) {
    for (const auto& [index, object] : kernel->second) {
      add_use(uses, object, nullptr, true);
    }
  }
  return uses;
}

WatchedMemory& all_watched_memory() { return memory_tables().watched_memory; }

}  // namespace clmimic
