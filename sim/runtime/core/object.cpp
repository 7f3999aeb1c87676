#include "sim/runtime/core/object.hpp"

#include <deque>

#include "icd/file.hpp"
#include "icd/report.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {
namespace {

// Only addresses are reserved. Fewer slots are used where a limit on those leaves no room.
constexpr std::size_t most_slots = std::size_t{1} << 24U;
constexpr std::size_t fewest_slots = std::size_t{1} << 16U;
// A stale handle stays invalid until at least this many other objects have been destroyed.
constexpr std::size_t slots_kept_free = std::size_t{1} << 15U;

const cl_icd_dispatch* the_dispatch = nullptr;
HandleSlot* slots = nullptr;
std::size_t slot_count = 0;
// Under the StateLock. The oldest is first.
std::size_t slots_used = 0;
std::deque<HandleSlot*>* free_slots = nullptr;

HandleSlot& take_slot() {
  const StateLock lock;
  if (free_slots->size() <= slots_kept_free && slots_used < slot_count) {
    HandleSlot& slot = slots[slots_used++];
    slot.dispatch = the_dispatch;
    return slot;
  }
  if (free_slots->empty()) {
    throw std::bad_alloc();
  }
  HandleSlot& slot = *free_slots->front();
  free_slots->pop_front();
  return slot;
}

// Adds one or minus one, unless the count is zero.
bool change_unless_zero(std::atomic<std::uint32_t>& count, int change) {
  std::uint32_t seen = count.load(std::memory_order_relaxed);
  while (seen != 0 && !count.compare_exchange_weak(seen, seen + change, std::memory_order_acquire)) {
  }
  return seen != 0;
}

}  // namespace

void open_handles(const cl_icd_dispatch& dispatch) {
  the_dispatch = &dispatch;
  free_slots = new std::deque<HandleSlot*>;
  for (std::size_t count = most_slots; slots == nullptr; count /= 4) {
    try {
      slots = reinterpret_cast<HandleSlot*>((new Mapping(count * sizeof(HandleSlot)))->data());
      slot_count = count;
    } catch (const SystemFailure&) {
      if (count <= fewest_slots) {
        throw;
      }
    }
  }
}

Object::Object(HandleKind kind) : slot_(take_slot()) {
  slot_.object = this;
  slot_.kind.store(kind, std::memory_order_relaxed);
  slot_.generation.store(slot_.generation + 1, std::memory_order_relaxed);
}

Object::~Object() {
  const StateLock lock;
  free_slots->push_back(&slot_);
}

void Object::retain_for_program() const {
  retain();
  slot_.program_references.fetch_add(1, std::memory_order_relaxed);
}

bool Object::release_for_program() const {
  if (!change_unless_zero(slot_.program_references, -1)) {
    return false;
  }
  release();
  return true;
}

cl_uint Object::reference_count() const { return std::max(slot_.program_references.load(), 1U); }

Object* retain_by_handle(const void* handle, unsigned kinds) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(slots);
  if (offset >= slot_count * sizeof(HandleSlot) || offset % sizeof(HandleSlot) != 0) {
    return nullptr;
  }
  HandleSlot& slot = slots[offset / sizeof(HandleSlot)];
  if (!change_unless_zero(slot.references, 1)) {
    return nullptr;
  }
  if ((slot.kind.load(std::memory_order_relaxed) & kinds) == 0) {
    slot.object->release();
    return nullptr;
  }
  return slot.object;
}

}  // namespace clmimic::sim
