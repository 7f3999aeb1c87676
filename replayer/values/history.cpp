#include "replayer/values/history.hpp"

#include "icd/report.hpp"

namespace clmimic::values {
namespace {

constexpr std::size_t max_runs = 8192;

Run part_of(Run run, Word first, Word end) {
  run.lead += first - run.range.offset;
  run.range = {first, end - first};
  return run;
}

void append(Run run, Runs& runs) {
  Run* last = runs.empty() ? nullptr : &runs.back();
  const bool continues = last != nullptr && last->range.end() == run.range.offset && last->type == run.type &&
                         last->writer == run.writer &&
                         (!run.type->is_known() || last->lead + last->range.size == run.lead);
  if (continues) {
    last->range.size += run.range.size;
  } else {
    runs.push_back(std::move(run));
  }
}

}  // namespace

std::string parameter_text(const TypedParameter& parameter) {
  const std::string route = parameter.index < 0 ? "a pointer to SVM" : fmt::format("argument {}", parameter.index);
  return parameter.name.empty() ? route : fmt::format("{} ('{}')", route, printable(parameter.name));
}

std::string writer_text(const Writer& writer, std::string_view label) {
  if (!writer.parameter) {
    return fmt::format("{} ({})", spec_of(writer.call).name, label);
  }
  return fmt::format("launch {} of kernel '{}' ({}), through {}", writer.launch, printable(writer.parameter->kernel),
                     label, parameter_text(*writer.parameter));
}

void History::read(Range range, Word new_offset, Runs& runs) const {
  auto entry = runs_.upper_bound(range.offset);
  if (entry != runs_.begin() && std::prev(entry)->second.range.end() > range.offset) {
    --entry;
  }
  for (Word position = range.offset; position < range.end();) {
    Run part;
    if (entry != runs_.end() && entry->first <= position) {
      part = part_of(entry->second, position, std::min(entry->second.range.end(), range.end()));
      ++entry;
    } else {
      part.range = {position, (entry == runs_.end() ? range.end() : std::min(entry->first, range.end())) - position};
    }
    if (fixed_type) {
      part.type = fixed_type;
      part.lead = position;
    }
    position = part.range.end();
    part.range.offset += new_offset - range.offset;
    append(std::move(part), runs);
  }
}

void History::write(Run run) {
  const Range range = run.range;
  if (range.end() <= range.offset) {
    return;
  }
  if (const auto same = runs_.find(range.offset); same != runs_.end() && same->second.range == range) {
    same->second = std::move(run);
    return;
  }
  split_at(range.offset);
  split_at(range.end());
  runs_.emplace_hint(runs_.erase(runs_.lower_bound(range.offset), runs_.lower_bound(range.end())), range.offset,
                     std::move(run));
  thin_out_if_full();
}

void History::split_at(Word position) {
  const auto after = runs_.lower_bound(position);
  if (after == runs_.begin()) {
    return;
  }
  if (Run& run = std::prev(after)->second; run.range.end() > position) {
    runs_.emplace_hint(after, position, part_of(run, position, run.range.end()));
    run.range.size = position - run.range.offset;
  }
}

// Joins each pair. Where their types differ the result has none, so that it is compared exactly.
void History::thin_out_if_full() {
  if (runs_.size() <= max_runs) {
    return;
  }
  for (auto entry = runs_.begin(); entry != runs_.end() && std::next(entry) != runs_.end();) {
    Run& first = entry->second;
    const Run& second = std::next(entry)->second;
    if (!first.writer || (second.writer && second.writer->serial > first.writer->serial)) {
      first.writer = second.writer;
    }
    if (first.type != second.type) {
      first.type = unknown_type();
    }
    first.range.size = second.range.end() - first.range.offset;
    entry = runs_.erase(std::next(entry));
  }
}

}  // namespace clmimic::values
