// Takes a script's steps on a driver, which it loads when it first needs a device.
#pragma once

#include <unordered_map>

#include "replayer/rerun/arena.hpp"
#include "replayer/rerun/devices.hpp"

namespace clmimic::rerun {

class Issuer {
 public:
  // With `filler`, new memory is filled with that byte.
  Issuer(const Job& job, std::optional<char> filler) : job_(job), filler_(filler) {}

  // Returns the name of a device, and nothing for a platform.
  std::string find(const script::Find& step);
  void allocate(const script::Allocate& step);
  void put(const script::Put& step);
  // Returns the call's status.
  cl_int issue(const script::Issue& step);
  void forget(const script::Forget& step);

  // The bytes that a result has here, in `scratch` unless they lie in one piece. A pointer that is right is given as it
  // was recorded.
  std::string_view result(const script::Expect& step, std::string& scratch) const;
  [[nodiscard]] cl_int status_of(script::ObjectId event);
  // Of the build that last failed, until another is begun.
  [[nodiscard]] const std::string& failed_build_log() const { return failed_build_log_; }

 private:
  struct Block {
    Word start = 0;
    Word size = 0;
    // What it took from the arena.
    Word room = 0;
    // For a mapped image.
    Word row_pitch = 0;
    Word slice_pitch = 0;
  };
  struct IdHash {
    std::size_t operator()(const script::ObjectId& id) const {
      return id.number * 32 + static_cast<std::size_t>(id.kind) * 2 + (id.is_added ? 1 : 0);
    }
  };

  [[nodiscard]] Word word_of(const std::variant<script::ObjectId, script::Address>& value) const;
  // In addresses. Throws a Failure unless it lies in its block.
  [[nodiscard]] Region region_of(const script::Span& span) const;
  Word prepare(const script::Operand& operand, std::size_t index);
  void keep_results(const script::Issue& step, const Arguments& arguments, Word returned);
  void undo(const script::Issue& step, const Arguments& arguments, Word returned);
  void read_build_log(Word program, const Arguments& arguments);

  const Job& job_;
  const std::optional<char> filler_;
  LoadedDriver driver_;
  std::optional<Devices> devices_;
  Arena arena_;
  std::unordered_map<script::ObjectId, Word, IdHash> objects_;
  std::unordered_map<script::BlockId, Block> blocks_;
  // What the current call's pointers point to.
  std::array<std::string, max_parameters> pointees_;
  const char* source_ = nullptr;
  std::string failed_build_log_;
};

}  // namespace clmimic::rerun
