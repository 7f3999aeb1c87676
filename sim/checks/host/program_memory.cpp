#include "sim/checks/host/program_memory.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "icd/host_memory.hpp"

namespace clmimic::sim {
namespace {

Extent find_own_stack() {
  pthread_attr_t attributes;
  void* start = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  return {to_word(start), to_word(start) + size};
}

// The executable's writable segment.
Extent find_static_data() {
  Extent found;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0) {
            const Word start = object->dlpi_addr + header.p_vaddr;
            *static_cast<Extent*>(result) = {start, start + header.p_memsz};
          }
        }
        return 1;
      },
      &found);
  return found;
}

// Field 47 of the line, after a name that may hold anything.
Word find_heap_start() {
  char line[2048] = "";
  if (std::FILE* file = std::fopen("/proc/self/stat", "re")) {
    line[std::fread(line, 1, sizeof line - 1, file)] = '\0';
    std::fclose(file);
  }
  const char* before = std::strrchr(line, ')');
  for (int field = 2; before != nullptr && field < 47; ++field) {
    before = std::strchr(before + 1, ' ');
  }
  const Word start = before == nullptr ? 0 : std::strtoull(before, nullptr, 10);
  return start == 0 ? UINT64_MAX : start;
}

// Found while the library loads, since the dynamic linker's lock may not be taken under the runtime's.
const Extent static_data = find_static_data();

bool is_in_main_heap(Word start, Word end) {
  static const Word heap_start = find_heap_start();
  return Extent{heap_start, to_word(sbrk(0))}.has(start, end);
}

}  // namespace

[[gnu::noinline]] Extent live_stack() {
  thread_local const Extent stack = find_own_stack();
  const Word frame = to_word(__builtin_frame_address(0));
  return stack.has(frame, frame) ? Extent{frame, stack.end} : Extent{};
}

bool is_in_heap_or_static_data(Word start, Word end) {
  return is_in_main_heap(start, end) || static_data.has(start, end);
}

bool can_read_now(Word address, Word size) {
  constexpr Word smallest_page = 4096;
  const Word end = address + size;
  return (size < smallest_page && (live_stack().has(address, end) || is_in_heap_or_static_data(address, end))) ||
         is_readable_now(address, size);
}

}  // namespace clmimic::sim
