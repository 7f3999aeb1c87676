#include "cli/batch/batch_options.hpp"

#include "icd/numbers.hpp"
#include "icd/report.hpp"

namespace clmimic {

Shard::Shard(std::string_view text) {
  if (text.empty()) {
    return;
  }
  const std::size_t slash = text.find('/');
  const std::uint64_t part = number_in<std::uint64_t>(text.substr(0, slash)).value_or(0);
  count_ = slash == std::string_view::npos ? 0 : number_in<std::uint64_t>(text.substr(slash + 1)).value_or(0);
  if (part == 0 || part > count_) {
    throw Failure(fmt::format("the shard is '{}', and must be K/N with K from 1 to N, as in 2/4", printable(text)));
  }
  index_ = part - 1;
}

void BatchOptions::declare(CommandLine& options) {
  options.add_count(settings::jobs, jobs);
  options.add_text(settings::shard, "K/N", shard, false);
  options.add_text(settings::junit, "FILE", junit, false);
}

}  // namespace clmimic
