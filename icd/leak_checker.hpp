// A program that was built with AddressSanitizer fails at its exit if any block has lost its last pointer, ours too.
#pragma once

#include <cstddef>

namespace clmimic {

// For an object that is never destroyed, and whose pointer is about to be dropped. It takes no lock of ours.
void abandon(const void* object);

// LeakSanitizer looks for pointers in mapped pages only if it is told to.
class LeakChecker {
 public:
  // Takes the dynamic linker's lock.
  static LeakChecker find();

  void add_roots(const void* start, std::size_t size) const {
    if (register_roots_ != nullptr) {
      register_roots_(start, size);
    }
  }

 private:
  void (*register_roots_)(const void*, std::size_t) = nullptr;
};

}  // namespace clmimic
