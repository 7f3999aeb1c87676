// One process's way to add frames to a trace. Any thread may call it.
//
// Nothing here throws: after the first failure, such as a full disk, the trace is marked and all else is dropped,
// so that the program can go on.
#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <unordered_set>

#include "traces/blob.hpp"
#include "traces/locked_trace.hpp"

namespace clmimic {

enum class ChunkUse : std::uint8_t {
  transfer,  // Speed matters more than size.
  unsteady,  // The same, from memory that another thread or the device may be changing.
  text,
};

class TraceSink {
 public:
  // While `staged` exists, the trace is there, and an older file is at `path`.
  TraceSink(std::string path, std::string staged) : path_(std::move(path)), staged_(std::move(staged)) {}

  // Puts a staged trace in its place, now that it is worth more than what it replaces.
  void publish();

  [[nodiscard]] bool is_recording() const { return !stopped_.load(std::memory_order_relaxed); }
  // Reports the failure and marks the trace as incomplete.
  void stop(const std::exception& failure);
  // Stops too, but the trace is whole.
  void close() { stopped_ = true; }
  // For a tool, which has no program to keep going: a failure is thrown instead.
  void throw_failures() { throws_failures_ = true; }

  Blob store(const Region& host, Range range, ChunkUse use);
  Blob store(const Region& host, ChunkUse use) { return store(host, {0, host.size()}, use); }
  Blob store(std::string_view text) { return store(Region::of(text), ChunkUse::text); }

  // Stores the chunks that another trace's blob names.
  void copy_chunks(const Blob& blob, const ChunkSource& source);

  // A fact for the summary, which is written once however often it is noted.
  void note(Topic topic, const std::string& text);
  void note_binary(Topic topic, std::string_view binary);

  // Runs `change` on the locked trace. False if recording has stopped.
  template <typename Change>
  bool edit(Change&& change) {
    try {
      const std::lock_guard guard(file_mutex_);
      LockedTrace trace = open();
      if (admits(trace)) {
        change(trace);
      }
    } catch (const std::exception& failure) {
      if (throws_failures_) {
        throw;
      }
      stop(failure);
    }
    return is_recording();
  }

  // Around fork, so that the child inherits no lock in mid-use.
  void lock();
  void unlock();

 private:
  class Chunks;

  LockedTrace open();
  bool admits(const LockedTrace& trace);
  Digest store_chunk(std::string_view bytes, ChunkUse use, std::string& steady_copy);
  bool knows(const Digest& chunk);
  void remember(const Digest& chunk);
  void learn_chunks_of_others(const LockedTrace& trace);

  const std::string path_;
  std::atomic<bool> stopped_ = false;
  bool throws_failures_ = false;

  std::mutex file_mutex_;
  std::string staged_;
  ino_t inode_ = 0;
  std::uint64_t learnt_up_to_ = sizeof(FileHeader);

  // Taken after file_mutex_, if both are.
  std::mutex known_mutex_;
  std::unordered_set<Digest, DigestHash> known_chunks_;
  std::set<std::pair<Topic, std::string>> notes_;
};

}  // namespace clmimic
