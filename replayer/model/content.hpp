// What device memory holds, told by where each byte came from.
//
// A replay never has a kernel's output until the program reads it back. It only knows the byte to be, say, "byte 12
// of what this launch left in its second argument", and that is enough to tell whether two commands see equal input.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "replayer/model/combine.hpp"
#include "replayer/source/kernel_signatures.hpp"
#include "traces/blob.hpp"

namespace clmimic {

struct Origin;

// `length` bytes at `position`, which are those of `origin` from `offset` on.
struct Piece {
  Word position = 0;
  Word length = 0;
  std::shared_ptr<const Origin> origin;
  Word offset = 0;

  [[nodiscard]] Word end() const { return position + length; }
  // The part within a range of positions, which it must overlap.
  [[nodiscard]] Piece clipped_to(Range range) const;
};

// In order of position. Bytes in no piece have never been written.
using Content = std::vector<Piece>;

struct Origin {
  Digest identity;
  // Bytes from the host are known. Those that the device made are not.
  std::optional<Blob> uploaded;

  // For the output of a kernel that only stores: the uploaded bytes that it may have left in place.
  Content beneath;
  // The fewest bytes that one of those stores writes, or zero if that is unknown.
  Word store_size = 0;
  // Where a read-back has shown that nothing from beneath is left that differs from the recording.
  mutable std::vector<Range> proven;

  static std::shared_ptr<const Origin> from_host(Blob blob);
  static std::shared_ptr<const Origin> from_device(const Digest& identity);
};

// The bytes of an argument, or of the memory that it names, that are not input.
struct Mask {
  const Padding* padding = nullptr;
  std::vector<Range> exempt;

  [[nodiscard]] bool is_empty() const { return padding == nullptr && exempt.empty(); }
  [[nodiscard]] bool hides_all_of(Range range) const;
  // Zeroes them, in bytes that start at `position`.
  void apply(std::span<char> bytes, Word position) const;
  [[nodiscard]] Digest digest() const;
};

// The memory of one buffer, image or SVM allocation, with all that is made from it.
class Storage {
 public:
  // Positions in the result are packed offsets into the region, and so are those given to write.
  void read(const Region& region, Content& content) const;
  void write(const Region& region, const Content& content);
  void write(const Region& region, std::shared_ptr<const Origin> origin);

  // Roughly what the pieces cost in memory.
  [[nodiscard]] std::size_t weight() const { return weight_; }
  [[nodiscard]] Range extent() const;

 private:
  void erase(Range range);
  void insert(Piece piece);

  std::map<Word, Piece> pieces_;
  std::size_t weight_ = 0;
};

}  // namespace clmimic
