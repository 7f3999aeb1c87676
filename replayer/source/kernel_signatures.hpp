// What can be known about a program's kernels without a compiler.
//
// A wrong "cannot read" would make replay hand back stale output. So wherever the preprocessor could hide something,
// the part affected keeps its default, which claims nothing.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clmimic {

// Bytes of a type that hold no value. With no holes, none are known and the stride is 0.
struct Padding {
  std::size_t stride = 0;                                  // The size of the type.
  std::vector<std::pair<std::size_t, std::size_t>> holes;  // (offset, length) within each element, in order.

  bool operator==(const Padding&) const = default;
};

// For a pointer, all but the name describe what it points to.
struct KernelParameter {
  std::string name;
  bool may_read = true;
  bool may_write = true;
  bool may_hold_pointers = true;
  std::size_t scalar_size = 0;  // Bytes in the smallest unit that a store writes: 4 for float4*, 0 if unknown.
  Padding padding;

  // Whether the kernel's own body plainly loads or stores through it, which overrules a buffer's flags. Passing the
  // pointer on sets neither.
  bool visibly_reads = false;
  bool visibly_writes = false;

  // A proof that the work-item whose get_global_id(0) is i stores the whole of element i. It holds for i < 2^31, since
  // the kernel may keep i in an int.
  struct Coverage {
    std::size_t element_size = 0;

    // The position of an integer parameter that i must be below. Read its value as signed, which is safe for any type.
    std::optional<std::size_t> bound;

    bool operator==(const Coverage&) const = default;
  };
  std::optional<Coverage> coverage;
};

// Immutable, so any thread may ask.
class ProgramAnalysis {
 public:
  // `texts` are the sources and all their headers, in any order. No reference to them is kept.
  ProgramAnalysis(std::span<const std::string_view> texts, std::string_view options);

  // Null if the kernel, or the number of its parameters, is unknown.
  const std::vector<KernelParameter>* parameters(std::string_view kernel) const;

  // Whether writable program-scope or static variables may carry state from one launch to the next.
  bool has_global_variables() const { return has_global_variables_; }

 private:
  std::map<std::string, std::vector<KernelParameter>, std::less<>> kernels_;
  bool has_global_variables_ = true;
};

}  // namespace clmimic
