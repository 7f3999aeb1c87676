#include "replayer/rerun/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace clmimic::rerun {
namespace {

constexpr Word least_size = 128;
constexpr Word least_mapping = Word{256} << 10U;
// From here on, a block's pages go back to the system when it is freed.
constexpr Word least_size_given_back = Word{4} << 20U;

Word room_for(Word size) { return std::bit_ceil(std::max(size, least_size)); }

}  // namespace

char* Arena::allocate(Word size) {
  const Word room = room_for(size);
  std::vector<char*>& unused = unused_[std::countr_zero(room)];
  if (unused.empty()) {
    const Word length = std::max(room, least_mapping);
    char* pages = mappings_.emplace_back(length).data();
    for (Word end = length; end != 0; end -= room) {
      unused.push_back(pages + end - room);
    }
  }
  char* data = unused.back();
  unused.pop_back();
  return data;
}

void Arena::free(char* data, Word size) {
  const Word room = room_for(size);
  if (room < least_size_given_back || madvise(data, room, MADV_DONTNEED) != 0) {
    std::memset(data, 0, size);
  }
  unused_[std::countr_zero(room)].push_back(data);
}

}  // namespace clmimic::rerun
