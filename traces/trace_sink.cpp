#include "traces/trace_sink.hpp"

#include "icd/report.hpp"

namespace clmimic {
namespace {

// About 50 MB of digests. Forgetting them costs only that a chunk may be stored again.
constexpr std::size_t max_known_chunks = 1U << 20U;

}  // namespace

class TraceSink::Chunks final : public ChunkSink {
 public:
  Chunks(TraceSink& sink, ChunkUse use) : sink_(sink), use_(use) {}
  Digest store(std::string_view bytes) override { return sink_.store_chunk(bytes, use_, steady_copy_); }

 private:
  TraceSink& sink_;
  ChunkUse use_;
  std::string steady_copy_;
};

void TraceSink::stop(const std::exception& failure) {
  if (stopped_.exchange(true)) {
    return;
  }
  report(fmt::format("recording has stopped: {}", failure.what()));
  try {
    const std::lock_guard guard(file_mutex_);
    LockedTrace trace = open();
    const auto* system = dynamic_cast<const SystemFailure*>(&failure);
    trace.header.stopped_by = system != nullptr ? system->error() : EINVAL;
    if (inode_ == 0 || inode_ == trace.file().status().st_ino) {
      trace.commit();
    }
  } catch (const Failure& second) {
    report(fmt::format("the trace could not be marked as incomplete: {}", second.what()));
  }
}

LockedTrace TraceSink::open() {
  try {
    return LockedTrace(staged_.empty() ? path_ : staged_);
  } catch (const SystemFailure& failure) {
    if (staged_.empty() || failure.error() != ENOENT) {
      throw;
    }
    staged_.clear();
    return LockedTrace(path_);
  }
}

void TraceSink::publish() {
  const std::lock_guard guard(file_mutex_);
  // It fails for every process but the first. If it fails for all, the launcher tries too, and says why.
  if (is_recording() && !staged_.empty() && std::rename(staged_.c_str(), path_.c_str()) == 0) {
    staged_.clear();
  }
}

bool TraceSink::admits(const LockedTrace& trace) {
  const ino_t inode = trace.file().status().st_ino;
  if (inode_ != 0 && inode_ != inode) {
    throw Failure(fmt::format("'{}' was replaced by another file", path_));
  }
  inode_ = inode;
  return is_recording();
}

Blob TraceSink::store(const Region& host, Range range, ChunkUse use) {
  Chunks chunks(*this, use);
  return Blob::of(host, range, chunks);
}

Digest TraceSink::store_chunk(std::string_view bytes, ChunkUse use, std::string& steady_copy) {
  if (!is_recording()) {
    return {};
  }
  Digest name = digest_of(bytes);
  if (knows(name)) {
    return name;
  }
  if (use == ChunkUse::unsteady) {
    bytes = steady_copy.assign(bytes);
    name = digest_of(bytes);
  }
  std::string compressed;
  const Frame frame =
      make_frame(FrameKind::chunk, bytes, name, use == ChunkUse::text || compresses_quickly(bytes), compressed);
  edit([&](LockedTrace& trace) {
    learn_chunks_of_others(trace);
    if (!knows(name)) {
      trace.append(frame);
      learnt_up_to_ = trace.header.end;
      remember(name);
    }
  });
  return name;
}

void TraceSink::copy_chunks(const Blob& blob, const ChunkSource& source) {
  std::string unused;
  for (Word offset = 0; !blob.is_inline() && !blob.is_dropped() && offset < blob.size; offset += chunk_size) {
    if (!knows(load<Digest>(blob.stored, offset / chunk_size))) {
      store_chunk(blob.read({offset, chunk_size}, source), ChunkUse::text, unused);
    }
  }
}

bool TraceSink::knows(const Digest& chunk) {
  const std::lock_guard guard(known_mutex_);
  return known_chunks_.contains(chunk);
}

void TraceSink::remember(const Digest& chunk) {
  const std::lock_guard guard(known_mutex_);
  if (known_chunks_.size() == max_known_chunks) {
    known_chunks_.clear();
  }
  known_chunks_.insert(chunk);
}

void TraceSink::learn_chunks_of_others(const LockedTrace& trace) {
  while (learnt_up_to_ < trace.header.end) {
    const auto frame = read_frame_header(trace.file(), learnt_up_to_, trace.header.end);
    if (!frame) {
      throw Failure(fmt::format("'{}' was damaged while it was being written", path_));
    }
    if (frame->kind == FrameKind::chunk) {
      remember(frame->digest);
    }
    learnt_up_to_ += frame->length_in_file();
  }
}

void TraceSink::note(Topic topic, const std::string& text) {
  {
    const std::lock_guard guard(known_mutex_);
    if (!notes_.emplace(topic, text).second) {
      return;
    }
  }
  edit([&](LockedTrace& trace) {
    std::string unused;
    Frame frame = make_frame(FrameKind::note, text, digest_of(text), false, unused);
    frame.header.number = static_cast<std::uint32_t>(topic);
    trace.append(frame);
  });
}

void TraceSink::note_binary(Topic topic, std::string_view binary) {
  const Digest digest = digest_of(binary);
  note(topic, fmt::format("{:016x}{:016x}", digest.high, digest.low));
}

void TraceSink::lock() {
  file_mutex_.lock();
  known_mutex_.lock();
}

void TraceSink::unlock() {
  known_mutex_.unlock();
  file_mutex_.unlock();
}

}  // namespace clmimic
