#include <algorithm>

#include "replayer/export/reproducer/loop_folder.hpp"

#include <fmt/format.h>

namespace clmimic::exporting {
namespace {

constexpr std::size_t max_period = 2048;
constexpr std::size_t max_bytes_ahead = 8U << 20U;
constexpr std::size_t periods_tried = 16;

// A few statements read better as they are.
std::size_t rounds_needed(std::size_t period) { return std::max<std::size_t>(3, (8 + period - 1) / period); }

std::size_t weight_of(const CText& statement) {
  return statement.pattern.size() + statement.numbers.size() * sizeof(std::int64_t);
}

}  // namespace

void LoopFolder::add(CText statement) {
  const std::size_t hash = std::hash<std::string>{}(statement.pattern);
  const std::uint64_t position = position_ + ahead_.size();
  if (const auto [last, is_new] = last_by_hash_.try_emplace(hash, position); !is_new) {
    ahead_[last->second - position_].next_alike = position - last->second;
    last->second = position;
  }
  bytes_ahead_ += weight_of(statement);
  ahead_.push_back({std::move(statement), hash});
  while (ahead_.size() >= max_period * rounds_needed(max_period) || bytes_ahead_ > max_bytes_ahead) {
    step();
  }
}

void LoopFolder::finish() {
  while (!ahead_.empty() || !body_.empty()) {
    step();
  }
}

void LoopFolder::step() {
  if (body_.empty()) {
    if (const std::size_t period = find_period(); period != 0) {
      begin_loop(period);
    } else {
      sink_(take());
    }
  } else if (has_another_round()) {
    for (std::size_t line = 0; line < body_.size(); ++line) {
      take();
    }
    ++rounds_;
  } else {
    end_loop();
  }
}

std::size_t LoopFolder::find_period() {
  std::size_t period = 0;
  for (std::size_t tried = 0; tried < periods_tried && ahead_[period].next_alike != 0; ++tried) {
    period += ahead_[period].next_alike;
    if (period > max_period || period * rounds_needed(period) > ahead_.size()) {
      return 0;
    }
    if (repeats_with(period)) {
      return period;
    }
  }
  return 0;
}

bool LoopFolder::repeats_with(std::size_t period) {
  hopeless_before_.resize(max_period + 1);
  if (position_ < hopeless_before_[period]) {
    return false;
  }
  for (std::size_t index = 0; index < period * (rounds_needed(period) - 2); ++index) {
    const CText& first = ahead_[index].statement;
    const CText& second = ahead_[index + period].statement;
    const CText& third = ahead_[index + 2 * period].statement;
    bool fits = first.pattern == second.pattern && first.pattern == third.pattern;
    for (std::size_t hole = 0; fits && hole < first.numbers.size(); ++hole) {
      fits = second.numbers[hole] - first.numbers[hole] == third.numbers[hole] - second.numbers[hole];
    }
    if (!fits) {
      hopeless_before_[period] = position_ + index + 1;
      return false;
    }
  }
  return true;
}

void LoopFolder::begin_loop(std::size_t period) {
  for (std::size_t index = 0; index < period; ++index) {
    LoopLine line{take(), ahead_[period - 1].statement.numbers};
    std::ranges::transform(line.strides, line.first.numbers, line.strides.begin(), std::minus{});
    body_.push_back(std::move(line));
  }
  rounds_ = 1;
}

bool LoopFolder::has_another_round() const {
  if (ahead_.size() < body_.size()) {
    return false;
  }
  return std::equal(body_.begin(), body_.end(), ahead_.begin(), [&](const LoopLine& line, const Entry& entry) {
    bool fits = entry.statement.pattern == line.first.pattern;
    for (std::size_t hole = 0; fits && hole < line.strides.size(); ++hole) {
      fits = entry.statement.numbers[hole] == line.first.numbers[hole] + rounds_ * line.strides[hole];
    }
    return fits;
  });
}

// A hole is always a whole operand or the last term of a sum, so more terms can follow it with no brackets.
void LoopFolder::end_loop() {
  CText loop = fmt::format("\nfor (long long {0} = 0; {0} < {1}; ++{0}) {{", counter_, rounds_);
  for (const LoopLine& line : std::exchange(body_, {})) {
    loop << "\n  ";
    auto stride = line.strides.begin();
    for (const char letter : line.first.pattern) {
      loop.pattern += letter;
      if (letter == '\n') {
        loop << "  ";
      } else if (const std::int64_t by = letter == CText::hole ? *stride++ : 0; by != 0) {
        loop << (by < 0 ? " - " : " + ") << (std::abs(by) == 1 ? "" : fmt::format("{} * ", std::abs(by))) << counter_;
      }
    }
    loop.numbers.insert(loop.numbers.end(), line.first.numbers.begin(), line.first.numbers.end());
  }
  sink_(std::move(loop << "\n}"));
}

CText LoopFolder::take() {
  Entry entry = std::move(ahead_.front());
  ahead_.pop_front();
  ++position_;
  bytes_ahead_ -= weight_of(entry.statement);
  if (entry.next_alike == 0) {
    last_by_hash_.erase(entry.hash);
  }
  return std::move(entry.statement);
}

}  // namespace clmimic::exporting
