#include "sim/checks/kernel/shadow_memory.hpp"

#include <sys/mman.h>

#include <cstring>
#include <tuple>

#include "icd/file.hpp"
#include "sim/checks/kernel/shadow_bits.hpp"

namespace clmimic::sim {
namespace {

constexpr std::size_t most_stores = 16;

// The first offset at which test(word) is not zero, or the size. Each byte of its result speaks for the same byte.
template <typename Test>
std::uint64_t find_byte(const char* bytes, std::uint64_t size, Test test) {
  constexpr std::size_t stride = 8 * sizeof(std::uint64_t);
  std::uint64_t offset = 0;
  for (; offset + stride <= size; offset += stride) {
    std::uint64_t found = 0;
#pragma omp simd reduction(| : found)
    for (std::size_t part = 0; part < stride; part += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + offset + part, sizeof word);
      found |= test(word);
    }
    if (found != 0) {
      break;
    }
  }
  while (offset < size &&
         static_cast<std::uint8_t>(test(std::uint64_t{static_cast<std::uint8_t>(bytes[offset])})) == 0) {
    ++offset;
  }
  return offset;
}

bool is_same_place(const Finding& one, const Finding& other) {
  return std::tie(one.source.line, one.source.column, one.kernel) ==
         std::tie(other.source.line, other.source.column, other.kernel);
}

}  // namespace

class ShadowMemory::Bytes {
 public:
  explicit Bytes(std::uint64_t size) {
    constexpr std::uint64_t largest_on_heap = 16U << 10U;
    if (size <= largest_on_heap) {
      small_.resize(size);
    } else {
      pages_.emplace(size);
    }
  }

  [[nodiscard]] char* data() { return pages_ ? pages_->data() : small_.data(); }

  void prefer_huge_pages(std::uint64_t size) {
    if (pages_) {
      madvise(data(), size, MADV_HUGEPAGE);
    }
  }

 private:
  std::vector<char> small_;
  std::optional<clmimic::Mapping> pages_;
};

ShadowMemory::Loan::Loan(ShadowMemory& memory, std::uint64_t expected_use) : memory_(memory) {
  const std::lock_guard guard(memory.mutex_);
  const bool is_new = !memory.bytes_;
  memory.provide_bytes();
  if (is_new && expected_use >= memory.size_ / 2) {
    memory.bytes_->prefer_huge_pages(memory.size_);
  }
  memory.end_pristine();
  ++memory.loans_;
}

ShadowMemory::Loan::~Loan() {
  const std::lock_guard guard(memory_.mutex_);
  --memory_.loans_;
  memory_.extend_prefix();
}

ShadowMemory::ShadowMemory(const char* data, std::uint64_t size, bool is_set)
    : start_(to_word(data)),
      size_(size),
      set_prefix_(is_set ? size : 0),
      is_pristine_(!is_set),
      is_inverted_(!is_set) {}

ShadowMemory::~ShadowMemory() = default;

char* ShadowMemory::shadow_of(Word address) const { return bytes_->data() + (address - start_); }

void ShadowMemory::provide_bytes() {
  if (!bytes_) {
    bytes_ = std::make_unique<Bytes>(size_);
  }
}

void ShadowMemory::restart(bool is_set) {
  bytes_.reset();
  stores_.clear();
  is_inverted_ = !is_set;
  set_prefix_ = is_set ? size_ : 0;
}

// Each search goes on from where the last one stopped.
void ShadowMemory::extend_prefix() {
  const std::uint64_t known = set_prefix_;
  if (loans_ != 0 || known == size_) {
    return;
  }
  const std::uint64_t key = is_inverted_ ? UINT64_MAX : 0;
  set_prefix_ =
      known + find_byte(bytes_->data() + known, size_ - known, [key](std::uint64_t word) { return word ^ key; });
  if (is_all_set()) {
    restart(true);
  }
}

void ShadowMemory::mark_set(const Region& region) {
  if (is_set_below(region.end()) || region.size() == 0) {
    return;
  }
  end_pristine();
  const std::lock_guard guard(mutex_);
  if (is_whole(region) || (loans_ == 0 && is_all_set())) {
    restart(true);
    return;
  }
  provide_bytes();
  region.for_each_run([&](Word address, Word /*packed*/, Word length) {
    std::memset(shadow_of(address), is_inverted_ ? unset_byte : 0, length);
  });
  extend_prefix();
}

void ShadowMemory::copy_from(ShadowMemory& source, const Region& from, const Region& to) {
  if (source.is_set_below(from.end()) || from.size() == 0) {
    mark_set(to);
    return;
  }
  is_pristine_ = source.is_pristine() && (is_pristine() || to.size() >= size_);
  std::unique_lock own(mutex_, std::defer_lock);
  std::unique_lock other(source.mutex_, std::defer_lock);
  &source == this ? own.lock() : std::lock(own, other);
  if (!source.bytes_ && source.is_inverted_ && is_whole(to)) {
    restart(false);
    return;
  }
  provide_bytes();
  source.provide_bytes();
  expect_unset_from(to.start);
  const char key = is_inverted_ == source.is_inverted_ ? char{0} : static_cast<char>(unset_byte);
  for (Word row = 0; row < to.rows * to.slices; ++row) {
    const char* first = source.shadow_of(from.row_start(row));
    char* target = shadow_of(to.row_start(row));
    std::memmove(target, first, to.row_size);
#pragma omp simd
    for (Word index = 0; index < to.row_size; ++index) {
      target[index] = static_cast<char>(target[index] ^ key);
    }
  }
  for (const Store& store : std::vector(source.stores_)) {
    if (store.first < from.end() && from.start < store.end) {
      remember({to.start, to.end(), store.finding});
    }
  }
  extend_prefix();
}

void ShadowMemory::expect_unset_from(Word first) {
  std::uint64_t known = set_prefix_.load();
  while (offset_of(first) < known && !set_prefix_.compare_exchange_weak(known, offset_of(first))) {
  }
}

void ShadowMemory::remember(Store store) {
  const auto same =
      std::ranges::find_if(stores_, [&](const Store& each) { return is_same_place(*each.finding, *store.finding); });
  if (same != stores_.end()) {
    store.first = std::min(store.first, same->first);
    store.end = std::max(store.end, same->end);
    stores_.erase(same);
  } else if (stores_.size() == most_stores) {
    stores_.erase(stores_.begin());
  }
  stores_.push_back(std::move(store));
}

void ShadowMemory::add_store(Word first, Word end, std::shared_ptr<const Finding> store) {
  const std::lock_guard guard(mutex_);
  if (!is_all_set()) {
    remember({first, end, std::move(store)});
  }
}

std::optional<ShadowMemory::SpoiltByte> ShadowMemory::find_spoilt(const Region& region) {
  if (is_set_below(region.end())) {
    return std::nullopt;
  }
  const std::lock_guard guard(mutex_);
  if (stores_.empty() || !bytes_) {
    return std::nullopt;
  }
  std::optional<Word> found;
  region.for_each_run([&](Word address, Word /*packed*/, Word length) {
    const std::uint64_t offset =
        found ? length : find_byte(shadow_of(address), length, [](std::uint64_t word) { return spoilt_part(word); });
    found = offset == length ? found : address + offset;
  });
  if (!found) {
    return std::nullopt;
  }
  const auto latest = std::find_if(stores_.rbegin(), stores_.rend(),
                                   [&](const Store& store) { return store.first <= *found && *found < store.end; });
  return SpoiltByte{*found, (latest == stores_.rend() ? stores_.back() : *latest).finding};
}

}  // namespace clmimic::sim
