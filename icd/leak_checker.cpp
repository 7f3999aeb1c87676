#include "icd/leak_checker.hpp"

#include <dlfcn.h>

#include <atomic>
#include <new>

namespace clmimic {
namespace {

struct Abandoned {
  const void* object;
  const Abandoned* older;
};

std::atomic<const Abandoned*> newest = nullptr;

}  // namespace

void abandon(const void* object) {
  if (auto* entry = new (std::nothrow) Abandoned{object, nullptr}) {
    entry->older = newest.exchange(entry);
  }
}

LeakChecker LeakChecker::find() {
  LeakChecker found;
  found.register_roots_ =
      reinterpret_cast<decltype(register_roots_)>(dlsym(RTLD_DEFAULT, "__lsan_register_root_region"));
  if (found.register_roots_ == nullptr) {
    // The error is not the program's.
    dlerror();
  }
  return found;
}

}  // namespace clmimic
