// Counted objects, and the handles by which a program knows them. Any thread may use any of this.
//
// A handle is the address of a slot, not of the object. Slots are never unmapped, always begin with the dispatch
// table's address, and are reused late. So the loader can follow a stale handle, and the runtime can then refuse it.
// A handle is good for as long as anything refers to its object, since queries give out the handles of parents.
#pragma once

#include <CL/cl_icd.h>

#include <atomic>
#include <vector>

#include "icd/findings/call_stack.hpp"
#include "sim/runtime/core/result.hpp"

namespace clmimic::sim {

class Object;

// One bit each, so that a class can stand for several.
enum HandleKind : std::uint16_t {
  platform_handle = 1U << 0U,
  device_handle = 1U << 1U,
  context_handle = 1U << 2U,
  queue_handle = 1U << 3U,
  buffer_handle = 1U << 4U,
  image_handle = 1U << 5U,
  sampler_handle = 1U << 6U,
  event_handle = 1U << 7U,
  program_handle = 1U << 8U,
  kernel_handle = 1U << 9U,
  pipe_handle = 1U << 10U,
  user_event_handle = 1U << 11U,
};

struct HandleSlot {
  const cl_icd_dispatch* dispatch;
  Object* object;
  // All references, the program's among them. Zero while the slot has no living object.
  std::atomic<std::uint32_t> references;
  std::atomic<std::uint32_t> program_references;
  // Tells the slot's objects apart.
  std::atomic<std::uint32_t> generation;
  std::atomic<std::uint16_t> kind;

  // The rest is for the checks, and outlasts the object.
  CallStack made_at;
  // Where the program last gave up its last reference, if it has.
  std::atomic<CallStack> released_at;
  std::atomic<bool> was_released;
  // Whether a query or a callback has given the program the handle, which is then good while the object lives.
  std::atomic<bool> is_lent;
  std::uint8_t forks_before;
};

// How far this process is from the first that loaded the simulator. It is counted only for the `leaks` check.
inline std::uint8_t forks_so_far = 0;

// Must come before the first object.
void open_handles(const cl_icd_dispatch& dispatch);

class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  [[nodiscard]] HandleSlot& slot() const { return slot_; }
  [[nodiscard]] CallStack made_at() const { return slot_.made_at; }

  // For clRetain* and clRelease*. The second is false if the program has no reference to give up.
  void retain_for_program() const;
  [[nodiscard]] bool release_for_program() const;
  [[nodiscard]] bool is_held_by_program() const {
    return slot_.program_references.load(std::memory_order_relaxed) != 0;
  }
  // For the CL_*_REFERENCE_COUNT queries, which hold one reference themselves. It is in api/reference_counts.cpp, as
  // some drivers count objects of every kind.
  [[nodiscard]] cl_uint reference_count() const;

  // For Ref. The last release runs the destructor, which may call the program back: hold no lock.
  void retain() const { slot_.references.fetch_add(1, std::memory_order_relaxed); }
  void release() const {
    if (slot_.references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

 protected:
  explicit Object(HandleKind kind);
  virtual ~Object();

 private:
  HandleSlot& slot_;
};

// The base of each class, as in `class Kernel : public ObjectOf<cl_kernel, kernel_handle, Rule::kernel_valid>`.
template <typename HandleType, unsigned Kinds, Rule Validity>
class ObjectOf : public Object {
 public:
  using Handle = HandleType;
  static constexpr unsigned kinds = Kinds;
  static constexpr Rule validity = Validity;

  [[nodiscard]] Handle handle() const { return reinterpret_cast<Handle>(&slot()); }

 protected:
  explicit ObjectOf(HandleKind kind = static_cast<HandleKind>(Kinds)) : Object(kind) {}
};

// Keeps an object alive. It may be null.
template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) : object_(&object) { object.retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) {
      object_->retain();
    }
  }
  Ref(Ref&& other) noexcept : object_(other.detach()) {}
  template <typename Derived>
    requires std::is_convertible_v<Derived*, T*>
  Ref(Ref<Derived> other) : object_(other.detach()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) {
      object_->release();
    }
  }

  // Takes over a reference that is already counted, and gives one up without releasing it.
  static Ref adopt(T* object) {
    Ref adopted;
    adopted.object_ = object;
    return adopted;
  }
  T* detach() { return std::exchange(object_, nullptr); }

  [[nodiscard]] T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
};

// The only way to make an object. Its constructor may not make a Ref to it.
template <typename T, typename... Values>
Ref<T> make_object(Values&&... values) {
  T* object = new T(std::forward<Values>(values)...);
  object->slot().references.store(1, std::memory_order_release);
  return Ref<T>::adopt(object);
}

// Gives the program a reference of its own.
template <typename T>
typename T::Handle hand_out(const Ref<T>& object) {
  object->retain_for_program();
  return object->handle();
}

// Null unless `handle` names a living object of one of these kinds, which is then retained.
Object* retain_by_handle(const void* handle, unsigned kinds);
// For a handle to which the program holds no reference: whether the driver takes it. `object` is null if there is none.
bool admits_unheld(const void* handle, const Object* object);
// Notes that the program is given this handle, which may be null, with no reference.
void lend(const void* handle);
// For a handle that names no such object. Drivers trust a call's first handle more than the others.
Status refuse_handle(const void* handle, unsigned kinds, Rule validity, bool is_first);
// For clRelease*.
Status release_by_program(const Object& object, Rule validity);

enum class HandleState : std::uint8_t { null, foreign, dead, other_kind, right_kind };
HandleState state_of(const void* handle, unsigned kinds);

// Null unless `handle`, which may be any word at all, names a living T.
template <typename T>
Ref<T> find_object(const void* handle) {
  Ref<T> object = Ref<T>::adopt(static_cast<T*>(retain_by_handle(handle, T::kinds)));
  return (object && object->is_held_by_program()) || admits_unheld(handle, object.get()) ? std::move(object) : Ref<T>();
}

template <typename T>
Result<Ref<T>> look_up(const void* handle, Rule rule = T::validity) {
  Ref<T> object = find_object<T>(handle);
  if (!object) {
    return rule == T::validity ? refuse_handle(handle, T::kinds, rule, false) : refuse(rule);
  }
  return object;
}

// It takes time in proportion to the most objects that there have been.
std::vector<Ref<Object>> living_objects(unsigned kinds);

// Remembers an object without keeping it alive, as a kernel does its arguments.
template <typename T>
class WeakRef {
 public:
  WeakRef() = default;
  WeakRef(const T& object) : slot_(&object.slot()), generation_(slot_->generation) {}

  // Null once the object is gone.
  [[nodiscard]] Ref<T> lock() const {
    Ref<T> object = Ref<T>::adopt(static_cast<T*>(retain_by_handle(slot_, T::kinds)));
    return object && slot_->generation == generation_ ? std::move(object) : Ref<T>();
  }

  // These are not for an empty one.
  [[nodiscard]] const HandleSlot& slot() const { return *slot_; }
  [[nodiscard]] std::uint32_t generation() const { return generation_; }
  [[nodiscard]] bool is_alive() const { return slot_->references != 0 && slot_->generation == generation_; }
  [[nodiscard]] bool is_held_by_program() const {
    return slot_->program_references != 0 && slot_->generation == generation_;
  }

  bool operator==(const WeakRef&) const = default;

 private:
  const HandleSlot* slot_ = nullptr;
  std::uint32_t generation_ = 0;
};

}  // namespace clmimic::sim
