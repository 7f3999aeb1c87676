// The options of the commands that run a program many times.
#pragma once

#include "cli/command.hpp"

namespace clmimic {

// One of N parts, which together are the whole.
class Shard {
 public:
  // "K/N", or empty for the whole. Throws a Failure.
  explicit Shard(std::string_view text);

  [[nodiscard]] bool has(std::uint64_t number) const { return number % count_ == index_; }
  // How far it is from one of its numbers to the next.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t first() const { return index_; }

 private:
  std::uint64_t index_ = 0;
  std::uint64_t count_ = 1;
};

struct BatchOptions {
  unsigned jobs = 0;
  std::string shard;
  std::string junit;

  void declare(CommandLine& options);
};

}  // namespace clmimic
