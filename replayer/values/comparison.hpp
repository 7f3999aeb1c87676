// Compares two versions of some bytes by their types, a chunk at a time.
#pragma once

#include <functional>

#include "replayer/values/history.hpp"
#include "replayer/values/tolerance.hpp"

namespace clmimic::values {

// Bytes in memory, or in a trace. It refers to what it is given.
class Bytes {
 public:
  Bytes(std::string_view in_memory) : in_memory_(in_memory) {}
  Bytes(const Blob& blob, const ChunkSource& source);

  [[nodiscard]] Word size() const { return blob_ != nullptr ? blob_->size : in_memory_.size(); }
  // Whether a chunk is the same in both, found without reading the trace.
  [[nodiscard]] bool has_same_chunk(const Bytes& other, Word index) const;
  void copy(Range range, char* into);

 private:
  [[nodiscard]] Digest chunk_name(Word index) const;

  std::string_view in_memory_;
  const Blob* blob_ = nullptr;
  const ChunkSource* source_ = nullptr;
  std::optional<Word> loaded_index_;
  std::string loaded_;
};

struct Difference {
  // The first scalar that differs: where it is in the bytes compared, and the run that it lies in.
  Word offset = 0;
  Run run;
  // Counted from the start of the kernel's argument or the image, where the type is known.
  Word element = 0;
  // As in ".position[2]". Empty if the element is one number.
  std::string member;
  Scalar scalar;
  std::string expected;
  std::string actual;
  // Infinite if only one of the two is finite. The relative error is a share of the larger.
  double absolute_error = 0;
  double relative_error = 0;

  std::uint64_t elements_differing = 0;
  std::uint64_t elements_compared = 0;
  double largest_error = 0;
};

// Whether to leave out a pair of aligned words that differ, such as two addresses.
using WordFilter = std::function<bool(Word expected, Word actual)>;

// Absent if they agree. Padding, bytes that were never written and bytes beyond the shorter of the two are left out.
// The caller leaves out a dropped blob. Equal bytes cost a digest or a memcmp, and nothing is read from a trace.
std::optional<Difference> compare(Bytes expected, Bytes actual, const Runs& runs, const Tolerance& tolerance,
                                  const WordFilter& leaves_out = {});
// For bytes that are all written, and all of one type.
Runs one_run(Word size, Type type);

// Two or three lines, without indentation or line endings. With "in the recording" and "here":
//   element 12 (float) is 1.25 in the recording and 1.5 here: off by 0.25 (17%)
//   3 of 1,024 elements differ, by at most 0.5
std::vector<std::string> difference_lines(const Difference& difference, std::string_view where_expected,
                                          std::string_view where_actual);

}  // namespace clmimic::values
