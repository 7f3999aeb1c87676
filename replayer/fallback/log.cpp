#include "replayer/fallback/log.hpp"

#include <zstd.h>

#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include "traces/compact_archive.hpp"

namespace clmimic::fallback {
namespace {

constexpr std::size_t block_size = 128U << 10U;
// Most of a log is one loop over and over, which the quickest levels find.
constexpr int compression_level = -1;

// For what other headers declare, and may encode in their own way.
template <typename Value>
struct Raw {
  Value& value;
};

template <typename Value>
void save(CompactOutput& archive, const Raw<Value>& raw) {
  archive.writer.put_bytes(bytes_of(raw.value));
}

template <typename Value>
void load(CompactInput& archive, Raw<Value>& raw) {
  raw.value = clmimic::load<Value>(archive.reader.get_bytes());
}

template <typename Archive, typename Element, typename Each>
void list(Archive& archive, std::vector<Element>& elements, const Each& each) {
  std::size_t count = elements.size();
  archive(count);
  elements.resize(count);
  std::ranges::for_each(elements, each);
}

}  // namespace

template <typename Archive>
void serialize(Archive& archive, StoredCall& call) {
  archive(call.id);
  for (std::size_t index = 0; const Parameter& parameter : call.spec().parameters()) {
    archive(call.arguments[index]);
    if (is_input_pointer(parameter.role)) {
      archive(call.pointees[index]);
    }
    ++index;
  }
}

template <typename Archive>
void serialize(Archive& archive, Creation& entry) {
  archive(entry.stack, entry.call, entry.made, entry.code, entry.allocation, entry.host_size, entry.is_on_host);
}

template <typename Archive>
void serialize(Archive& archive, Change& entry) {
  archive(entry.stack, entry.call, entry.status, entry.source);
  for (std::vector<Header>* headers : {&entry.headers, &entry.embedded}) {
    list(archive, *headers, [&](Header& header) { archive(header.name, header.text); });
  }
}

template <typename Archive>
void serialize(Archive& archive, Destruction& entry) {
  archive(entry.handle);
}

template <typename Archive>
void serialize(Archive& archive, SvmCreation& entry) {
  archive(Raw<SvmCreation>{entry});
}

template <typename Archive>
void serialize(Archive& archive, SvmDestruction& entry) {
  archive(entry.address);
}

template <typename Archive>
void serialize(Archive& archive, DeviceWork& entry) {
  archive(entry.stack, entry.call);
  list(archive, entry.arguments, [&](SavedArgument& argument) {
    archive(argument.kind, argument.word, argument.bytes, argument.holds_svm_pointers, argument.is_gone);
  });
  list(archive, entry.touches, [&](Touch& touch) { archive(Raw<Touch>{touch}); });
}

template <typename Archive>
void serialize(Archive& archive, KnownBytes& entry) {
  archive(entry.allocation, Raw<Region>{entry.region}, entry.blob.size, entry.blob.stored);
  list(archive, entry.parts, [&](Range& part) { archive(part.offset, part.size); });
}

template <typename Archive>
void serialize(Archive& archive, OwedRead& entry) {
  archive(Raw<OwedRead>{entry});
}

struct Log::Encoder {
  fmt::memory_buffer bytes;
  ByteWriter writer{bytes};
  CompactOutput archive{writer};
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string compressed;
};

Log::Log(ContentStore& store) : store_(store), encoder_(std::make_unique<Encoder>()) {}

Log::~Log() = default;

std::uint64_t Log::add(const Entry& entry) {
  encoder_->archive(entry);
  if (encoder_->bytes.size() >= block_size) {
    seal_block();
  }
  return size_++;
}

void Log::seal_block() {
  fmt::memory_buffer& bytes = encoder_->bytes;
  std::string& compressed = encoder_->compressed;
  compressed.resize(ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compressCCtx(encoder_->compressor.get(), compressed.data(), compressed.size(),
                                             bytes.data(), bytes.size(), compression_level);
  if (ZSTD_isError(size) != 0) {
    throw Failure(fmt::format("cannot compress the log of calls: {}", ZSTD_getErrorName(size)));
  }
  blocks_.push_back({store_.store({compressed.data(), size}), size, bytes.size()});
  bytes.clear();
}

std::vector<Entry> Log::entries_of(std::size_t block) const {
  std::string bytes;
  if (block == blocks_.size()) {
    bytes = fmt::to_string(encoder_->bytes);
  } else {
    std::string stored(blocks_[block].stored_size, '\0');
    store_.load(blocks_[block].name, stored);
    bytes.resize(blocks_[block].size);
    if (digest_of(stored) != blocks_[block].name ||
        ZSTD_decompress(bytes.data(), bytes.size(), stored.data(), stored.size()) != bytes.size()) {
      throw Failure("the temporary file with the log of calls has been damaged");
    }
  }
  ByteReader reader(bytes);
  CompactInput archive(reader);
  std::vector<Entry> entries;
  while (!reader.rest().empty()) {
    archive(entries.emplace_back());
  }
  return entries;
}

void Log::read_forwards(const Visitor& visit) const {
  std::uint64_t number = 0;
  for (std::size_t block = 0; block <= blocks_.size(); ++block) {
    for (Entry& entry : entries_of(block)) {
      visit(number++, entry);
    }
  }
}

void Log::read_backwards(const Visitor& visit) const {
  std::uint64_t number = size_;
  for (std::size_t block = blocks_.size() + 1; block-- != 0;) {
    std::vector<Entry> entries = entries_of(block);
    for (Entry& entry : std::views::reverse(entries)) {
      visit(--number, entry);
    }
  }
}

}  // namespace clmimic::fallback
