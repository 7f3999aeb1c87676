#include "icd/host_memory.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

namespace clmimic {
namespace {

// The smallest page on any system; with larger pages some probes are merely repeated.
constexpr Word page_size = 4096;

std::array<std::atomic<Word>, 256> readable_pages;

bool probe(Word address) {
  const int program_errno = errno;
  char byte = 0;
  const iovec into{&byte, 1};
  const iovec from{from_word<void*>(address), 1};
  // A sandbox that forbids the probe gives another error, and then the program's word is taken.
  const bool readable = process_vm_readv(getpid(), &into, 1, &from, 1, 0) == 1 || errno != EFAULT;
  errno = program_errno;
  return readable;
}

bool is_readable_page(Word page) {
  if (page == 0) {
    return false;
  }
  std::atomic<Word>& remembered = readable_pages[page % readable_pages.size()];
  if (remembered.load(std::memory_order_relaxed) == page) {
    return true;
  }
  if (!probe(page * page_size)) {
    return false;
  }
  remembered.store(page, std::memory_order_relaxed);
  return true;
}

}  // namespace

std::string_view readable_bytes(Word address, Word size) {
  if (size == 0 || address + size < address) {
    return {};
  }
  for (Word page = address / page_size; page <= (address + size - 1) / page_size; ++page) {
    if (!is_readable_page(page)) {
      return {};
    }
  }
  return {from_word<const char*>(address), size};
}

std::string_view readable_text(Word address) {
  Word end = address;
  while (is_readable_page(end / page_size)) {
    const Word rest_of_page = page_size - end % page_size;
    const Word length = strnlen(from_word<const char*>(end), rest_of_page);
    end += length;
    if (length < rest_of_page) {
      break;
    }
  }
  return {from_word<const char*>(address), end - address};
}

bool is_still_mapped(Word address, Word size) {
  // Allocators keep small blocks mapped when they are freed, and two system calls would double a small transfer's cost.
  constexpr Word smallest_block_returned = Word{64} << 10U;
  return size < smallest_block_returned || (probe(address) && probe(address + size - 1));
}

bool is_readable_now(Word address, Word size) {
  const Word last = address + size - 1;
  if (size == 0 || last / page_size == address / page_size) {
    return size == 0 || probe(address);
  }
  // With this flag, msync only checks that the range has no hole.
  const int program_errno = errno;
  const Word first_page = address - address % static_cast<Word>(getpagesize());
  const bool has_hole = msync(from_word<void*>(first_page), last - first_page + 1, MS_ASYNC) != 0 && errno == ENOMEM;
  errno = program_errno;
  return !has_hole && probe(address) && probe(last);
}

}  // namespace clmimic
