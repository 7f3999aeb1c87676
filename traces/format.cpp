#include "traces/format.hpp"

#include <zstd.h>

#include <atomic>
#include <vector>

#include "icd/bytes.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

constexpr int compression_level = 1;

// Lends a zstd context, since making one costs more than a small frame does. It never waits, so it is safe after fork.
template <typename Context, Context* (*Create)(), std::size_t (*Free)(Context*)>
class Borrowed {
 public:
  Borrowed() : context_(spare().exchange(nullptr)) {
    if (context_ == nullptr) {
      context_ = Create();
    }
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { Free(spare().exchange(context_)); }

  [[nodiscard]] Context* get() const { return context_; }

 private:
  static std::atomic<Context*>& spare() {
    static std::atomic<Context*> context;
    return context;
  }

  Context* context_;
};

// Zero if the result does not fit.
std::size_t compress_into(std::span<char> into, std::string_view contents) {
  const Borrowed<ZSTD_CCtx, ZSTD_createCCtx, ZSTD_freeCCtx> context;
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), into.data(), into.size(), contents.data(), contents.size(), compression_level);
  return ZSTD_isError(size) != 0 ? 0 : size;
}

template <typename Header>
std::uint32_t check_of(Header header) {
  header.check = 0;
  return checksum_of(bytes_of(header));
}

}  // namespace

Frame make_frame(FrameKind kind, std::string_view contents, const Digest& digest, bool compress, std::string& scratch) {
  if (contents.size() > max_frame_size) {
    throw SystemFailure(fmt::format("one call's record has {}", counted(contents.size(), "byte")), E2BIG);
  }
  Frame frame{{.kind = kind, .size = static_cast<std::uint32_t>(contents.size()), .digest = digest}, contents};
  if (compress) {
    scratch.resize(std::max(scratch.size(), contents.size()));
    if (const std::size_t size = compress_into({scratch.data(), contents.size()}, contents); size != 0) {
      frame.header.codec = Codec::zstd;
      frame.stored = {scratch.data(), size};
    }
  }
  frame.header.stored_size = static_cast<std::uint32_t>(frame.stored.size());
  return frame;
}

bool compresses_quickly(std::string_view contents) {
  // zstd outruns the page cache only on data that is mostly repeats, such as zeros or a pattern.
  constexpr std::size_t sample_size = 2048;
  std::array<char, sample_size / 8> room{};
  const auto shrinks = [&](std::size_t offset) {
    return compress_into(room, contents.substr(offset, sample_size)) != 0;
  };
  return shrinks(contents.size() / 4) && shrinks(contents.size() / 4 * 3);
}

FileHeader read_file_header(const File& file) {
  FileHeader header;
  header.magic = {};
  const bool whole = file.read_value_at(0, header);
  if (header.magic != trace_magic) {
    throw Failure(fmt::format("'{}' is {}not a clmimic trace", file.path(), file.size() == 0 ? "empty, " : ""));
  }
  if (whole && header.version != trace_version) {
    throw Failure(fmt::format("'{}' has trace format version {}, and this clmimic reads version {}", file.path(),
                              header.version, trace_version));
  }
  if (!whole || header.check != check_of(header)) {
    throw Failure(fmt::format("'{}' is damaged: its header is {}", file.path(), whole ? "corrupt" : "truncated"));
  }
  return header;
}

void write_file_header(const File& file, FileHeader header) {
  header.check = check_of(header);
  file.write_at(0, {bytes_of(header)});
}

bool is_sound(const FrameHeader& header, std::uint64_t offset, std::uint64_t end) {
  return header.check == check_of(header) && header.size <= max_frame_size &&
         (header.codec == Codec::zstd ? header.stored_size <= header.size
                                      : header.codec == Codec::none && header.stored_size == header.size) &&
         offset + header.length_in_file() <= end;
}

std::optional<FrameHeader> read_frame_header(const File& file, std::uint64_t offset, std::uint64_t end) {
  FrameHeader header;
  return offset < end && file.read_value_at(offset, header) && is_sound(header, offset, end) ? std::optional(header)
                                                                                             : std::nullopt;
}

bool read_frame_contents(const File& file, std::uint64_t offset, const FrameHeader& header, std::span<char> into) {
  offset += sizeof(FrameHeader);
  if (header.codec == Codec::none) {
    if (!file.read_at(offset, into)) {
      return false;
    }
  } else {
    std::vector<char> stored(header.stored_size);
    const Borrowed<ZSTD_DCtx, ZSTD_createDCtx, ZSTD_freeDCtx> context;
    if (!file.read_at(offset, stored) ||
        ZSTD_decompressDCtx(context.get(), into.data(), into.size(), stored.data(), stored.size()) != into.size()) {
      return false;
    }
  }
  return digest_of({into.data(), into.size()}) == header.digest;
}

void write_frame(const File& file, std::uint64_t offset, Frame frame) {
  constexpr std::array<char, 8> zeros{};
  frame.header.check = check_of(frame.header);
  const std::string_view padding(zeros.data(), -frame.stored.size() % zeros.size());
  file.write_at(offset, {bytes_of(frame.header), frame.stored, padding});
}

}  // namespace clmimic
