// The outer layer of a trace: a header, then frames. docs/trace-format.md is the specification.
#pragma once

#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>

#include "icd/digest.hpp"
#include "icd/file.hpp"

namespace clmimic {

static_assert(std::endian::native == std::endian::little,
              "headers and copied arguments are stored as they lie in memory");

constexpr std::uint32_t trace_version = 1;
constexpr std::array<char, 8> trace_magic{'\x89', 'C', 'L', 'T', '\r', '\n', '\x1a', '\n'};

// Readers refuse a larger frame before they allocate for it.
constexpr std::uint32_t max_frame_size = 64U << 20U;
constexpr std::uint32_t journal_capacity = 256U << 10U;

// How the recorded command ended.
struct Ending {
  enum class Kind : std::uint32_t { unknown, exited, signalled };

  Kind kind = Kind::unknown;
  // The exit status or the signal's number.
  std::uint32_t number = 0;

  [[nodiscard]] int shell_status() const { return static_cast<int>(kind == Kind::signalled ? 128 + number : number); }
};

// In FileHeader::stopped_by, tells the launcher that --platform matched nothing.
constexpr std::uint32_t no_such_platform = ENODEV;

struct FileHeader {
  std::array<char, 8> magic = trace_magic;
  std::uint32_t version = trace_version;
  std::uint32_t processes = 0;
  // Where the last whole frame ends. It moves only after a frame is written, so a killed writer leaves no torn frame.
  std::uint64_t end = 40;
  Ending ending;
  // The errno that stopped the recording early, or zero.
  std::uint32_t stopped_by = 0;
  std::uint32_t check = 0;
};
static_assert(sizeof(FileHeader) == FileHeader{}.end);

enum class FrameKind : std::uint16_t { segment = 1, journal, chunk, note, index };
enum class Codec : std::uint16_t { none, zstd };

enum class Topic : std::uint32_t { device = 1, unrecorded, binary_made, binary_loaded, platform, finding };

// The frames that close a large trace. They add nothing to what the others say.
enum class IndexPart : std::uint32_t { names = 1, survey, directory };

struct FrameHeader {
  FrameKind kind{};
  Codec codec = Codec::none;
  std::uint32_t stored_size = 0;
  std::uint32_t size = 0;
  std::uint32_t process = 0;
  // A segment's place among those of its process, a note's topic, or an IndexPart.
  std::uint32_t number = 0;
  // In a segment: the calls that the program began, and the commands that the driver accepted.
  std::uint32_t calls = 0;
  std::uint32_t commands = 0;
  std::uint32_t check = 0;
  // Of the contents, uncompressed.
  Digest digest;

  // Frames are padded to eight bytes, so that a journal's state can be stored atomically.
  [[nodiscard]] std::uint64_t length_in_file() const { return sizeof(FrameHeader) + (stored_size + 7ULL) / 8 * 8; }
};
static_assert(sizeof(FrameHeader) == 48);

// Opens a journal frame: the segment that a process is still filling, through a shared mapping.
struct JournalState {
  // The bytes in use in the low half, and their checksum in the high half.
  std::uint64_t fill = 0;
  std::uint64_t segment = 0;
};

// A frame that is ready to be written.
struct Frame {
  FrameHeader header;
  std::string_view stored;
};

// Compresses into `scratch`, if `compress` is set and that helps.
Frame make_frame(FrameKind kind, std::string_view contents, const Digest& digest, bool compress, std::string& scratch);
// Whether compressing would cost less time than it saves in writing, judged by a sample.
bool compresses_quickly(std::string_view contents);

// Throws a Failure unless the file starts with a sound header of a version that this code reads.
FileHeader read_file_header(const File& file);
void write_file_header(const File& file, FileHeader header);

// Whether the header is undamaged, and its frame fits between `offset` and `end`.
bool is_sound(const FrameHeader& header, std::uint64_t offset, std::uint64_t end);
// Nothing, if the frame there is cut short or damaged.
std::optional<FrameHeader> read_frame_header(const File& file, std::uint64_t offset, std::uint64_t end);
// False if the contents are damaged. `into` has the frame's size.
[[nodiscard]] bool read_frame_contents(const File& file, std::uint64_t offset, const FrameHeader& header,
                                       std::span<char> into);
void write_frame(const File& file, std::uint64_t offset, Frame frame);

}  // namespace clmimic
