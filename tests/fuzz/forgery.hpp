// A trace's records, taken apart so that a test or a fuzzer can make them say anything.
#pragma once

#include <functional>
#include <memory>

#include "tests/fuzz/frames.hpp"
#include "traces/records.hpp"

namespace clmimic::fuzzing {

struct Entry {
  Record record;
  // All the records of one call share it. It is null for a Fork and an Exit.
  std::shared_ptr<Call> call;
};

using Entries = std::vector<Entry>;

class Forgery final : public ChunkSink, public ChunkSource {
 public:
  // Keeps each process's records up to the first that is malformed, and leaves out the index.
  explicit Forgery(const LooseTrace& trace);
  // Entries whose call has not begun are left out.
  [[nodiscard]] LooseTrace frames() const;
  [[nodiscard]] std::string bytes() const { return frames().bytes(); }

  Digest store(std::string_view bytes) override;
  void load(const Digest& name, std::span<char> into) const override;

  // These find the first, in the first process, that the program made. They throw if there is none.
  Call& call(CallId id);
  Data& data(CallId id, Purpose purpose);
  // A call's entries, with a Call of their own.
  static Entries copy_of(const Entries& entries, const Call& call);
  // Puts them after the last entry of `call`, in the first process.
  void insert_after(const Call& call, const Entries& entries);
  void erase_calls(const std::function<bool(const Begin&, const Call&)>& is_unwanted);

  std::vector<Entries> processes;

 private:
  // With its chunks and notes.
  LooseTrace rest_;
};

void set_bytes(Call& call, std::size_t parameter, const std::string& bytes);
inline void set_bytes(Call& call, ParameterName name, const std::string& bytes) {
  call.arguments[call.spec().index_of(name)] = 1;
  set_bytes(call, call.spec().index_of(name), bytes);
}
inline void set_value(Call& call, ParameterName name, Word value) {
  call.arguments[call.spec().index_of(name)] = value;
}

}  // namespace clmimic::fuzzing
