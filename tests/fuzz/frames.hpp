// A trace's outer layer, taken apart so that it can be changed and then given the right checksums again.
#pragma once

#include <string>
#include <vector>

#include "traces/format.hpp"

namespace clmimic::fuzzing {

struct LooseFrame {
  // Its sizes, digest and checksum are filled in when it is written. With Codec::zstd it is compressed if that helps.
  FrameHeader header;
  std::string contents;
};

struct LooseTrace {
  // Takes any bytes, and keeps the frames up to the first that is unsound.
  static LooseTrace of(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  FileHeader header;
  std::vector<LooseFrame> frames;
};

std::string contents_of(const File& file);

}  // namespace clmimic::fuzzing
