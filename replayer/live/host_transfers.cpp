#include "replayer/live/host_transfers.hpp"

#include "icd/report.hpp"

namespace clmimic {
namespace {

class TranslatingSink final : public ChunkSink {
 public:
  explicit TranslatingSink(Replay& replay) : replay_(replay) {}

  Digest store(std::string_view bytes) override {
    replay_.svm_addresses.to_recorded(translated_.assign(bytes));
    return replay_.knowledge.contents.store(translated_);
  }

 private:
  Replay& replay_;
  std::string translated_;
};

}  // namespace

std::shared_ptr<const Origin> take_upload(Replay& replay, const Region& host, Range range) {
  if (replay.svm_addresses.is_empty()) {
    return Origin::from_host(Blob::of(host, range, replay.knowledge.contents));
  }
  TranslatingSink sink(replay);
  Blob blob = Blob::of(host, range, sink);
  if (blob.is_inline()) {
    replay.svm_addresses.to_recorded(blob.stored);
  }
  return Origin::from_host(std::move(blob));
}

void store_upload(Replay& replay, Allocation& allocation, const Region& region, std::shared_ptr<const Origin> upload) {
  if (replay.history) {
    replay.history->note_bytes(allocation, region, *upload->uploaded);
  }
  allocation.storage.write(region, std::move(upload));
}

void deliver(Replay& replay, const Blob& blob, const Region& host, Word offset) {
  if (offset > host.size() || blob.size > host.size() - offset) {
    throw Failure("the trace is damaged: it has more data for a command than the command has room for");
  }
  blob.copy_to(host, offset, replay.trace);
  if (!replay.svm_addresses.is_empty()) {
    host.for_each_run(offset, blob.size, [&](Word address, Word, Word length) {
      replay.svm_addresses.to_live({from_word<char*>(address), length});
    });
  }
}

void restore_uploads(Replay& replay, const Access& access, const Region& host) {
  Content content;
  access.allocation->storage.read(access.region, content);
  for (const Piece& piece : content) {
    for (Word done = 0; piece.origin->uploaded && done < piece.length; done += chunk_size) {
      std::string bytes = replay.knowledge.contents.read(piece, {piece.position + done, chunk_size});
      replay.svm_addresses.to_live(bytes);
      unpack_bytes(bytes, host, piece.position + done);
    }
  }
}

void notice_host_changes(Replay& replay, const Command& command) {
  for (const Access& access : command.accesses) {
    Allocation& allocation = *access.allocation;
    // The recorder looks before a map begins. While SVM is mapped, its bytes are left to the unmap.
    const std::size_t own_mapping = command.download && command.mapping && !allocation.svm_mappings.empty() ? 1 : 0;
    if (!allocation.watch || !access.is_direct || is_unmap(command.id) ||
        allocation.svm_mappings.size() > own_mapping) {
      continue;
    }
    for (const Range changed :
         allocation.watch->look({access.region.start, access.region.end() - access.region.start})) {
      store_upload(replay, allocation, Region::linear(changed.offset, changed.size),
                   take_upload(replay, allocation.watch->region(), changed));
    }
  }
}

}  // namespace clmimic
