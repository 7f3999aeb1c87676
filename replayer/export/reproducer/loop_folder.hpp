// Turns statements that repeat, with their numbers rising or falling evenly, into loops.
//
// A loop is itself a statement with numbers, so a second folder that is fed by the first makes loops of loops.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "replayer/export/reproducer/c_text.hpp"

namespace clmimic::exporting {

class LoopFolder {
 public:
  using Sink = std::function<void(CText)>;

  LoopFolder(std::string counter, Sink sink) : counter_(std::move(counter)), sink_(std::move(sink)) {}

  void add(CText statement);
  void finish();

 private:
  struct Entry {
    CText statement;
    std::size_t hash = 0;
    // How far on the next statement with the same pattern is, or zero.
    std::size_t next_alike = 0;
  };
  struct LoopLine {
    CText first;
    std::vector<std::int64_t> strides;
  };

  void step();
  [[nodiscard]] std::size_t find_period();
  [[nodiscard]] bool repeats_with(std::size_t period);
  void begin_loop(std::size_t period);
  [[nodiscard]] bool has_another_round() const;
  void end_loop();
  CText take();

  const std::string counter_;
  const Sink sink_;

  std::deque<Entry> ahead_;
  std::size_t bytes_ahead_ = 0;
  // Positions count all statements so far. This is that of the first one ahead.
  std::uint64_t position_ = 0;
  std::unordered_map<std::size_t, std::uint64_t> last_by_hash_;
  // For each period, the first position at which it may still fit. It keeps the time linear.
  std::vector<std::uint64_t> hopeless_before_;

  std::vector<LoopLine> body_;
  std::int64_t rounds_ = 0;
};

}  // namespace clmimic::exporting
