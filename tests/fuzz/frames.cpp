#include "tests/fuzz/frames.hpp"

#include "icd/bytes.hpp"
#include "traces/records.hpp"

namespace clmimic::fuzzing {
namespace {

// Its records become a segment's.
void seal_journal(LooseFrame& frame) {
  const auto state = load<JournalState>(frame.contents);
  frame.contents =
      frame.contents.substr(std::min(sizeof(state), frame.contents.size()), static_cast<std::uint32_t>(state.fill));
  frame.header.number = static_cast<std::uint32_t>(state.segment);
}

std::string as_journal(const LooseFrame& frame) {
  std::uint32_t checksum = 0;
  try {
    for (std::string_view rest = frame.contents; !rest.empty();) {
      checksum = checksum_of(take_record(rest), checksum);
    }
  } catch (const std::exception&) {
    checksum = 0;
  }
  const JournalState state{std::uint64_t{checksum} << 32U | frame.contents.size(), frame.header.number};
  return std::string(bytes_of(state)) + frame.contents;
}

}  // namespace

std::string contents_of(const File& file) {
  std::string bytes(file.size(), '\0');
  return file.read_at(0, bytes) ? bytes : "";
}

LooseTrace LooseTrace::of(std::string_view bytes) {
  const File file = File::in_memory("trace");
  file.write_at(0, {bytes});
  LooseTrace trace{load<FileHeader>(bytes), {}};
  trace.header.magic = trace_magic;
  trace.header.version = trace_version;
  std::uint64_t offset = sizeof(FileHeader);
  while (const auto header = read_frame_header(file, offset, bytes.size())) {
    LooseFrame frame{*header, std::string(header->size, '\0')};
    if (!read_frame_contents(file, offset, *header, frame.contents) && header->kind != FrameKind::journal) {
      break;
    }
    if (header->kind == FrameKind::journal) {
      seal_journal(frame);
    }
    trace.frames.push_back(std::move(frame));
    offset += header->length_in_file();
  }
  return trace;
}

std::string LooseTrace::bytes() const {
  const File file = File::in_memory("trace");
  FileHeader sealed = header;
  sealed.end = sizeof(FileHeader);
  std::string scratch;
  for (const LooseFrame& loose : frames) {
    const FrameHeader& given = loose.header;
    const bool is_journal = given.kind == FrameKind::journal;
    const std::string journal = is_journal ? as_journal(loose) : "";
    const std::string& contents = is_journal ? journal : loose.contents;
    Frame frame =
        make_frame(given.kind, contents, digest_of(contents), given.codec == Codec::zstd && !is_journal, scratch);
    frame.header.process = given.process;
    frame.header.number = given.number;
    frame.header.calls = given.calls;
    frame.header.commands = given.commands;
    write_frame(file, sealed.end, frame);
    sealed.end += frame.header.length_in_file();
  }
  write_file_header(file, sealed);
  return contents_of(file);
}

}  // namespace clmimic::fuzzing
