#include "replayer/scoreboard.hpp"

#include <fcntl.h>

#include "icd/report.hpp"

namespace clmimic {

Scoreboard::Scoreboard() : file_(std::make_unique<File>(File::in_memory("clmimic-scoreboard"))) {
  file_->write_at(sizeof(Board), {"\n"});
  memory_ = std::make_unique<Mapping>(*file_, 0, sizeof(Board));
}

Scoreboard::Scoreboard(std::string_view path)
    : memory_(path.empty() ? std::make_unique<Mapping>(sizeof(Board))
                           : std::make_unique<Mapping>(File(std::string(path), O_RDWR), 0, sizeof(Board))) {}

std::string Scoreboard::path() const { return file_->path_for_others(); }

Scoreboard::Score& Scoreboard::add_score() {
  const std::uint32_t index = board().scores_used++;
  if (index >= max_processes) {
    throw Failure(fmt::format("a replay can have at most {} processes that use OpenCL", max_processes));
  }
  return board().scores[index];
}

std::span<const Scoreboard::Score> Scoreboard::scores() const {
  return std::span(board().scores).first(std::min<std::size_t>(board().scores_used, max_processes));
}

}  // namespace clmimic
