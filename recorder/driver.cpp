#include "recorder/driver.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "icd/call.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

// Entries are only added, so that calls can search without a lock.
std::array<Driver, 64> drivers;
std::atomic<std::size_t> driver_count = 0;
std::mutex hooking;

// Tables are usually constants, which the dynamic linker has made read-only.
class Unprotected {
 public:
  Unprotected(void* start, std::size_t size) {
    const auto page_size = static_cast<Word>(sysconf(_SC_PAGESIZE));
    pages_ = from_word<void*>(to_word(start) / page_size * page_size);
    length_ = to_word(start) + size - to_word(pages_);
    const iovec byte{start, 1};
    was_read_only_ = process_vm_writev(getpid(), &byte, 1, &byte, 1, 0) < 0 && errno == EFAULT;
    if (mprotect(pages_, length_, PROT_READ | PROT_WRITE) != 0) {
      throw SystemFailure("cannot redirect the driver's dispatch table", errno);
    }
  }
  Unprotected(const Unprotected&) = delete;
  Unprotected& operator=(const Unprotected&) = delete;
  ~Unprotected() {
    if (was_read_only_) {
      mprotect(pages_, length_, PROT_READ);
    }
  }

 private:
  void* pages_;
  std::size_t length_;
  bool was_read_only_;
};

// These have no handle to find a driver by. Loaders answer them, and newer ones look for a tag in their entries.
bool belongs_to_loader(CallId id) {
  return id == CallId::clGetPlatformIDs || id == CallId::clUnloadCompiler ||
         id == CallId::clGetExtensionFunctionAddress;
}

// The drivers' calls that came after the first version, up to the second.
std::vector<CallId> calls_between(int older, int newer) {
  std::vector<CallId> calls;
  for (const CallSpec& spec : all_calls()) {
    if (spec.version > older && spec.version <= newer && !belongs_to_loader(spec.id)) {
      calls.push_back(spec.id);
    }
  }
  return calls;
}

void copy_entries(const std::vector<CallId>& calls, const cl_icd_dispatch& from, cl_icd_dispatch& to) {
  if (!calls.empty()) {
    const Unprotected writable(&to, (static_cast<std::size_t>(std::ranges::max(calls)) + 1) * sizeof(void*));
    for (const CallId id : calls) {
      set_entry(to, id, entry_of(from, id));
    }
  }
}

}  // namespace

ThreadState& this_thread_state() {
  thread_local ThreadState state;
  return state;
}

Driver& Driver::hook(Word platform, int version, const cl_icd_dispatch& entry_points) {
  const std::lock_guard guard(hooking);
  cl_icd_dispatch* table = dispatch_table_of(platform);
  const std::span known = std::span(drivers).first(driver_count);
  const std::size_t index = std::ranges::find(known, table, &Driver::table_) - known.begin();
  if (index == drivers.size()) {
    throw Failure(fmt::format("the drivers have more than {} dispatch tables", drivers.size()));
  }
  Driver& driver = drivers[index];
  const std::vector<CallId> added = calls_between(driver.version_, version);
  for (const CallId id : added) {
    set_entry(driver.original_, id, entry_of(*table, id));
  }
  driver.table_ = table;
  driver.entry_points_ = &entry_points;
  driver.version_ = std::max(driver.version_, version);
  driver_count = std::max(driver_count.load(), index + 1);

  copy_entries(added, entry_points, *table);
  return driver;
}

void Driver::unhook_all() {
  const std::lock_guard guard(hooking);
  for (Driver& driver : std::span(drivers).first(driver_count)) {
    copy_entries(calls_between(0, std::exchange(driver.version_, 0)), driver.original_, *driver.table_);
  }
}

void Driver::adopt(Word object) const {
  if (object != 0 && dispatch_table_of(object) != table_) {
    hook(object, version_, *entry_points_);
  }
}

Driver& Driver::of(CallId id, const Arguments& arguments) {
  const std::span known = std::span(drivers).first(driver_count.load(std::memory_order_acquire));
  const Word handle = known.size() == 1 ? 0 : dispatching_handle(id, arguments);
  const auto found = handle == 0 ? known.end() : std::ranges::find(known, dispatch_table_of(handle), &Driver::table_);
  return found == known.end() ? drivers.front() : *found;
}

void* Driver::redirect(CallId id, void* function) {
  const std::lock_guard guard(hooking);
  if (!has(id)) {
    set_entry(original_, id, function);
  }
  return entry_of(*entry_points_, id);
}

Word Driver::call(CallId id, const Arguments& arguments) const {
  ThreadState& thread = this_thread_state();
  const ScopedValue inside(thread.inside_driver, true);
  return onlooker_ != nullptr && thread.asking_for_recorder ? onlooker_(id, arguments)
                                                            : invoke(original_, id, arguments);
}

}  // namespace clmimic
