// An unwinder takes microseconds, and a small launch less than one. So each thread remembers where on its stack the
// unwinder found the return addresses. A call at the same depth has the same stack if those words are unchanged.

#include "icd/findings/call_stack.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "icd/checks.hpp"
#include "icd/findings/stack_table.hpp"
#include "icd/findings/unwinder.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

// Enough to get through a library and a C++ wrapper that was not optimised.
constexpr std::size_t most_frames = 24;

#ifdef __x86_64__
constexpr bool calls_push_return_address = true;
#else
constexpr bool calls_push_return_address = false;
#endif

struct Slot {
  const volatile std::uintptr_t* place;
  std::uintptr_t return_address;
};

struct Unwinding {
  // The frame of current_call_stack.
  std::uintptr_t depth = 0;
  // The innermost is first. Each that still holds shows that the next lies in the live stack.
  std::vector<Slot> slots = {};
  bool has_all_slots = calls_push_return_address;
  // Without this library's own.
  std::vector<std::uintptr_t> addresses = {};
  CallStack stack = CallStack::unknown;
  // That of the thread's next call, when it last made this one.
  Unwinding* successor = nullptr;

  // Null if this is the thread's stack now. The depth must be the same.
  [[nodiscard]] const Slot* first_change() const {
    for (const Slot& slot : slots) {
      if (*slot.place != slot.return_address) {
        return &slot;
      }
    }
    return nullptr;
  }
};

bool is_own_code(std::uintptr_t address) {
  static const dl_find_object self = [] {
    dl_find_object found{};
    _dl_find_object(reinterpret_cast<void*>(&current_call_stack), &found);
    return found;
  }();
  return address >= reinterpret_cast<std::uintptr_t>(self.dlfo_map_start) &&
         address < reinterpret_cast<std::uintptr_t>(self.dlfo_map_end);
}

_Unwind_Reason_Code take_frame(_Unwind_Context* frame, void* data) {
  Unwinding& unwinding = *static_cast<Unwinding*>(data);
  int was_interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
  if (address == 0) {
    return _URC_END_OF_STACK;
  }
  const std::uintptr_t place = _Unwind_GetCFA(frame) - sizeof address;
  // A signal's handler may have a stack of its own.
  unwinding.has_all_slots = unwinding.has_all_slots && was_interrupted == 0;
  if (unwinding.has_all_slots && place > unwinding.depth) {
    const Slot slot{reinterpret_cast<const std::uintptr_t*>(place), address};
    unwinding.has_all_slots = *slot.place == address;
    unwinding.slots.push_back(slot);
  }
  if (!is_own_code(address)) {
    unwinding.addresses.push_back(address);
  }
  return unwinding.addresses.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// A search tree in a hash table: the first word in which a stack differs from an entry leads to the next entry to try.
class RecentStacks {
 public:
  CallStack find(std::uintptr_t depth) {
    // A loop makes its calls in the same order every time.
    if (Unwinding* guess = last_ == nullptr ? nullptr : last_->successor;
        guess != nullptr && guess->depth == depth && guess->first_change() == nullptr) {
      last_ = guess;
      return guess->stack;
    }
    std::uint64_t key = depth;
    for (;;) {
      key = (key ^ (key >> 29U)) * 0x9e3779b97f4a7c15U + 1;
      std::unique_ptr<Unwinding>& entry = entries_[(key >> 40U) % entries_.size()];
      if (entry == nullptr) {
        last_ = nullptr;
        return unwind(depth, entry);
      }
      if (entry->depth != depth) {
        continue;
      }
      if (const Slot* change = entry->first_change()) {
        key += *change->place;
        continue;
      }
      if (Unwinding* before = std::exchange(last_, entry.get())) {
        before->successor = last_;
      }
      return entry->stack;
    }
  }

 private:
  [[gnu::noinline]] CallStack unwind(std::uintptr_t depth, std::unique_ptr<Unwinding>& free_entry) {
    Unwinding unwinding{depth};
    unwinding.slots.reserve(2 * most_frames);
    unwinding.addresses.reserve(most_frames);
    walk_frames(take_frame, &unwinding);
    const CallStack stack = intern_stack(unwinding.addresses);
    if (count_ == entries_.size() / 2) {
      entries_ = {};
      count_ = 0;
    } else if (unwinding.has_all_slots && !unwinding.slots.empty()) {
      free_entry = std::make_unique<Unwinding>(Unwinding{.depth = depth, .slots = unwinding.slots, .stack = stack});
      ++count_;
    }
    return stack;
  }

  std::array<std::unique_ptr<Unwinding>, 2048> entries_;
  std::size_t count_ = 0;
  Unwinding* last_ = nullptr;
};

// It has no destructor, because programs make calls after those of their threads' variables have run.
thread_local RecentStacks* recent_stacks = nullptr;

[[gnu::noinline]] RecentStacks* begin_recent_stacks() {
  static const pthread_key_t key = [] {
    pthread_key_t made = ~pthread_key_t{0};
    pthread_key_create(&made, [](void* /*stacks*/) { delete std::exchange(recent_stacks, nullptr); });
    return made;
  }();
  recent_stacks = new RecentStacks;
  pthread_setspecific(key, recent_stacks);
  return recent_stacks;
}

std::atomic<CallStack> imposed_stack = CallStack::unknown;

}  // namespace

void impose_call_stack(CallStack stack) { imposed_stack = stack; }

[[gnu::noinline]] CallStack current_call_stack() {
  static const bool is_wanted =
      !chosen_checks().is_empty() || !settings::fail.value().empty() || !settings::sweep_ledger.value().empty();
  if (!is_wanted) {
    return CallStack::unknown;
  }
  if (const CallStack imposed = imposed_stack.load(std::memory_order_relaxed); imposed != CallStack::unknown)
      [[unlikely]] {
    return imposed;
  }
  RecentStacks* stacks = recent_stacks;
  if (stacks == nullptr) [[unlikely]] {
    stacks = begin_recent_stacks();
  }
  // Volatile, so that this frame is not given up for the call.
  const volatile CallStack stack = stacks->find(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
  return stack;
}

}  // namespace clmimic
