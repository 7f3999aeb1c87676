// Which bytes a call moves, from where to where.
#pragma once

#include "icd/call.hpp"
#include "icd/images.hpp"

namespace clmimic {

// How a memory object's bytes lie in its root: the buffer or image that it was made from, or else itself.
struct MemoryLayout {
  Region whole;
  ImageLayout image;
};

// What describing a transfer needs to know about the objects that it names.
class MemoryCatalogue {
 public:
  virtual ~MemoryCatalogue() = default;
  [[nodiscard]] virtual MemoryLayout layout_of(Word memory) const = 0;
  // The start of the SVM allocation that holds `address`, or zero.
  [[nodiscard]] virtual Word svm_allocation_at(Word address) const = 0;
};

struct Place {
  enum class Kind : std::uint8_t { none, host, memory, svm };

  Kind kind = Kind::none;
  // The memory object's handle, or the SVM allocation's start.
  Word object = 0;
  // Addresses for the host, and otherwise offsets into the root or the allocation.
  Region region;

  [[nodiscard]] bool is_host() const { return kind == Kind::host; }
  [[nodiscard]] bool is_device() const { return kind == Kind::memory || kind == Kind::svm; }
};

// A fill comes from nowhere. A map goes to the host, at the pointer that the call returned, if it has yet.
struct Transfer {
  Place from;
  Place to;
};

// For a read, write, copy, fill or map. Other calls move nothing.
Transfer describe_transfer(const Call& call, const MemoryCatalogue& catalogue);

bool is_map(CallId id);
bool is_unmap(CallId id);
bool is_launch(CallId id);
bool may_write_through(cl_map_flags flags);

// The layout of the object that a call creates. `parent` is that of the object that it is made from, if any.
MemoryLayout created_layout(const Call& call, const MemoryLayout* parent);
// The object that a sub-buffer or an image is made from, or zero.
Word parent_memory(const Call& call);
// The memory at `host_ptr` in a call that creates a buffer or an image.
Region initial_host_region(const Call& call, const MemoryLayout& layout);

}  // namespace clmimic
