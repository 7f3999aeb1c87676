// A context: its devices, and the addresses of all that its kernels can reach.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "sim/checks/host/memory_watch.hpp"
#include "sim/engine/launch.hpp"
#include "sim/runtime/core/destructor_callbacks.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/maps.hpp"

namespace clmimic::sim {

class Memory;
class Queue;

// A command that uses one keeps it, so that an early clSVMFree can't make the command damage the host.
struct SvmAllocation {
  SvmAllocation(cl_svm_mem_flags given_flags, std::size_t given_size, std::size_t alignment);

  [[nodiscard]] std::uint64_t address() const { return reinterpret_cast<std::uint64_t>(block.data()); }
  [[nodiscard]] std::uint64_t offset_of(const void* pointer) const {
    return reinterpret_cast<std::uint64_t>(pointer) - address();
  }
  // The bytes that kernels and commands use.
  [[nodiscard]] char* device_data() const { return (device_copy.data() == nullptr ? block : device_copy).data(); }
  [[nodiscard]] Allocation allocation(AddressSpace space = AddressSpace::global) const {
    return {device_data(), size, address(), space, shadow.get()};
  }

  cl_svm_mem_flags flags;
  std::size_t size;
  HostBlock block;
  // Empty if the device shares the host's.
  HostBlock device_copy;
  mutable Maps maps;
  // Null unless uninitialised values are looked for in it.
  std::shared_ptr<ShadowMemory> shadow;
  mutable MemoryWatch watch;
  CallStack made_at = current_call_stack();
};

// For Launch::list_reachable. Keep all of it until the kernel ends, since it keeps the memory alive.
struct Reachable {
  // In no order. None overlaps another.
  std::vector<Allocation> allocations;
  std::vector<Ref<Object>> memory;
  std::vector<std::shared_ptr<const SvmAllocation>> svm;
};

class Context : public ObjectOf<cl_context, context_handle, Rule::context_valid> {
 public:
  struct ErrorCallback {
    using Function = void (*)(const char*, const void*, std::size_t, void*);

    Function function = nullptr;
    void* user_data = nullptr;
  };

  // Some drivers make contexts with no devices. Such a context has one all the same, but does not list it.
  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, ErrorCallback callback,
          bool lists_devices);
  ~Context() override;

  [[nodiscard]] const std::vector<Ref<Device>>& devices() const { return devices_; }
  [[nodiscard]] bool lists_devices() const { return lists_devices_; }
  // Whether the device is one of them, or a sub-device of one.
  [[nodiscard]] bool has_device(const Device& device) const;
  template <typename Predicate>
  [[nodiscard]] bool any_device(Predicate holds) const {
    return std::ranges::any_of(devices_, [&](const Ref<Device>& device) { return std::invoke(holds, *device); });
  }
  // The greatest answer that a device has for a query.
  [[nodiscard]] std::uint64_t greatest(cl_device_info query) const;
  // What every buffer is promised, in bytes.
  [[nodiscard]] std::uint64_t base_alignment() const { return base_alignment_; }
  [[nodiscard]] const std::vector<cl_context_properties>& properties() const { return properties_; }
  DestructorCallbacks<cl_context>& destructor_callbacks() { return destructor_callbacks_; }
  [[nodiscard]] void* user_data() const { return error_callback_.user_data; }
  // Sends the text to the error callback, with "{device}" and "{index}" filled in. Empty text sends nothing.
  void tell(std::string text, const Device& device) const;

  // Keeps it alive in place of the one before. It holds the context, so the program's last release must drop it.
  void keep_last_event(Ref<Object> event) {
    const StateLock lock;
    std::swap(last_event_, event);
  }

  // For device_faults.hpp. The other two are under the StateLock.
  [[nodiscard]] std::atomic<bool>& fault_mark() const { return fault_mark_; }
  Nanoseconds& busy_until() { return busy_until_; }
  std::map<const Device*, WeakRef<Queue>>& default_device_queues() { return default_device_queues_; }

  Result<void*> allocate_svm(cl_svm_mem_flags flags, std::size_t size, std::size_t alignment);
  // Ignores what is not the start of an allocation.
  void free_svm(void* pointer, CallStack freed_at);
  // The allocation that `pointer` is in or just past the end of, or null.
  [[nodiscard]] std::shared_ptr<const SvmAllocation> find_svm(const void* pointer) const;
  // Whether the host and a running kernel could be signalling each other.
  [[nodiscard]] bool has_svm_atomics() const { return svm_with_atomics_ != 0; }

  // Every buffer and SVM allocation that is alive.
  [[nodiscard]] Reachable reachable() const;

 private:
  friend class Storage;

  struct AddressRange {
    std::uint64_t size;
    // The buffer that `reachable` lists for it, if any.
    WeakRef<Memory> buffer;
  };

  std::optional<std::uint64_t> claim_addresses(std::uint64_t size);
  void free_addresses(std::uint64_t address);
  [[nodiscard]] std::optional<std::uint64_t> first_gap(std::uint64_t from, std::uint64_t size) const;
  [[nodiscard]] std::uint64_t choose_start(Dice& dice) const;
  [[nodiscard]] Status check_room(std::uint64_t size) const;
  void make_room(std::uint64_t size) const;

  std::vector<Ref<Device>> devices_;
  std::vector<cl_context_properties> properties_;
  ErrorCallback error_callback_;
  bool lists_devices_;
  DestructorCallbacks<cl_context> destructor_callbacks_;
  mutable std::atomic<bool> fault_mark_ = false;
  Nanoseconds busy_until_ = 0;
  Ref<Object> last_event_;
  std::map<const Device*, WeakRef<Queue>> default_device_queues_;
  std::uint64_t capacity_ = 0;
  bool has_narrow_addresses_;
  std::uint64_t base_alignment_;
  std::atomic<std::uint32_t> svm_with_atomics_ = 0;

  // Under the StateLock.
  std::uint64_t bytes_used_ = 0;
  // How many objects that are small enough to leave their contents behind have taken memory.
  std::uint64_t small_objects_ = 0;
  std::uint64_t next_address_ = first_global_address;
  std::map<std::uint64_t, AddressRange> ranges_;
  std::map<std::uint64_t, std::shared_ptr<const SvmAllocation>> svm_;
};

// Device memory with a virtual address: a buffer's, an image's, or a program's variable. It keeps its context alive.
//
// Where the profile allocates at the first use, one that is too large to have addresses is made all the same. It has no
// bytes, and can never be claimed.
class Storage {
 public:
  // Zeroed, for a variable.
  static Result<std::unique_ptr<Storage>> create(Context& context, std::uint64_t size);
  // `used` is the program's memory for CL_MEM_USE_HOST_PTR, or null. SVM keeps the address that it has.
  static Result<std::unique_ptr<Storage>> for_object(Context& context, std::uint64_t size, cl_mem_flags flags,
                                                     void* used);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  // Must come before a command uses an object of this size in it. Takes the device's memory if it has not yet, and
  // fills the device's copy of the program's memory.
  Status claim(std::uint64_t bytes) { return std::min(bytes, size_) < unclaimed_ ? Status() : claim_more(bytes); }

  // One of these must come before a command that is running touches the bytes, since new memory gets its junk only
  // then. The first takes about how many of them will be written.
  void prepare_for_use(std::uint64_t expected_use) { is_new_ ? settle_contents(expected_use) : void(); }
  void prepare_for_overwriting() { is_new_ ? settle_contents(std::nullopt) : void(); }

  // The bytes that kernels and commands use.
  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Null unless it was made over the program's memory. It is data() if the device shares that.
  [[nodiscard]] char* used_memory() const { return used_; }
  [[nodiscard]] Allocation allocation(AddressSpace space = AddressSpace::global) const {
    return {data_, size_, address_, space, shadow()};
  }
  // Null unless uninitialised values are looked for in it.
  [[nodiscard]] ShadowMemory* shadow() const { return shadow_.get(); }
  // Null unless the bytes are part of an SVM allocation.
  [[nodiscard]] const SvmAllocation* svm() const { return svm_.get(); }
  [[nodiscard]] MemoryWatch& watch() { return svm_ ? svm_->watch : watch_; }

  // Lets kernels find it by its address, for as long as `buffer` lives.
  void make_reachable(const Memory& buffer);

 private:
  Storage(Context& context, std::uint64_t size, char* used) : context_(context), used_(used), size_(size) {}

  void find_room(HostBlock::Contents contents, bool may_share = true);
  void find_room_for_object(cl_mem_flags flags, HostBlock::Contents contents);
  void settle_contents(std::optional<std::uint64_t> expected_use);
  Status claim_more(std::uint64_t bytes);
  [[nodiscard]] bool is_small() const;
  [[nodiscard]] bool would_meet_leftovers() const;

  Ref<Context> context_;
  std::shared_ptr<const SvmAllocation> svm_;
  std::optional<HostBlock> block_;
  char* used_;
  char* data_ = nullptr;
  std::uint64_t size_;
  std::uint64_t address_ = 0;
  std::uint64_t cost_per_byte_ = 1;
  // The least size that claim() has not yet granted.
  std::atomic<std::uint64_t> unclaimed_ = 0;
  std::once_flag upload_;
  std::atomic<bool> is_new_ = false;
  std::once_flag settling_;
  std::shared_ptr<ShadowMemory> shadow_;
  MemoryWatch watch_;
  // Under the StateLock: its part of the context's bytes_used_.
  std::uint64_t cost_ = 0;
};

}  // namespace clmimic::sim
