#include "icd/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace clmimic {
namespace {

constexpr std::chrono::milliseconds silent_at_first{500};
constexpr std::chrono::milliseconds between_updates{100};

// The cursor goes back to the start, so that whatever is printed next covers the line.
void show_line(std::string_view text) { fmt::print(stderr, "\x1b[K{}\r", text); }

}  // namespace

Progress::Progress(std::string activity, std::uint64_t total)
    : activity_(std::move(activity)),
      total_(std::max<std::uint64_t>(total, 1)),
      is_on_terminal_(isatty(STDERR_FILENO) != 0),
      due_(std::chrono::steady_clock::now() + silent_at_first) {}

void Progress::clear() {
  if (std::exchange(percent_shown_, std::nullopt)) {
    show_line("");
  }
}

void Progress::show_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) {
    return;
  }
  due_ = now + between_updates;
  const double share = static_cast<double>(std::min(done_, total_)) / static_cast<double>(total_);
  if (const auto percent = static_cast<int>(100 * share); std::exchange(percent_shown_, percent) != percent) {
    show_line(fmt::format("clmimic: {}: {}%", activity_, percent));
  }
}

}  // namespace clmimic
