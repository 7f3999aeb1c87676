#include "traces/frame_directory.hpp"

#include "icd/bytes.hpp"

namespace clmimic {
namespace {

constexpr std::size_t fewest_frames = 128;
// Its contents end with its own offset, which is how it is found.
constexpr std::size_t trailer_size = sizeof(std::uint64_t);

}  // namespace

std::vector<FrameHeader> read_frame_directory(const File& file, std::uint64_t end) {
  std::uint64_t offset = 0;
  if (end < sizeof(FileHeader) + trailer_size || end > file.size() || !file.read_value_at(end - trailer_size, offset) ||
      offset >= end) {
    return {};
  }
  const auto own = read_frame_header(file, offset, end);
  if (!own || own->kind != FrameKind::index || own->number != static_cast<std::uint32_t>(IndexPart::directory) ||
      own->codec != Codec::none || own->stored_size != own->size || offset + own->length_in_file() != end) {
    return {};
  }
  std::vector<FrameHeader> frames(own->size / sizeof(FrameHeader) + 1);
  if (!read_frame_contents(file, offset, *own, {reinterpret_cast<char*>(frames.data()), own->size})) {
    return {};
  }
  frames.pop_back();
  std::uint64_t next = sizeof(FileHeader);
  for (const FrameHeader& frame : frames) {
    if (!is_sound(frame, next, offset)) {
      return {};
    }
    next += frame.length_in_file();
  }
  return next == offset ? frames : std::vector<FrameHeader>();
}

void append_frame_directory(LockedTrace& trace) {
  std::string contents;
  for (std::uint64_t offset = sizeof(FileHeader); offset < trace.header.end;) {
    const auto frame = read_frame_header(trace.file(), offset, trace.header.end);
    if (!frame || contents.size() + sizeof(FrameHeader) + trailer_size > max_frame_size) {
      return;
    }
    contents += bytes_of(*frame);
    offset += frame->length_in_file();
  }
  if (contents.size() < fewest_frames * sizeof(FrameHeader)) {
    return;
  }
  contents += bytes_of(trace.header.end);
  std::string unused;
  Frame frame = make_frame(FrameKind::index, contents, digest_of(contents), false, unused);
  frame.header.number = static_cast<std::uint32_t>(IndexPart::directory);
  trace.append(frame);
}

}  // namespace clmimic
