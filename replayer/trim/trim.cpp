#include "replayer/trim/trim.hpp"

#include "replayer/trim/dependencies.hpp"
#include "replayer/trim/process_copy.hpp"

namespace clmimic::trim {
namespace {

struct Slice {
  Slice(Knowledge& knowledge, const Goal& goal) : process(goal.process), finding(goal.finding) {
    Follower follower(knowledge, process);
    Dependencies dependencies(follower.model, goal, log);
    Progress progress("finding what is needed", knowledge.trace.processes()[process].calls);
    while (follower.step(dependencies)) {
      progress.advance();
    }
    fates.emplace(log);
    for (const auto& [node, binary] : dependencies.foreign_binaries) {
      if (log.is_needed(node)) {
        foreign_binaries.insert(binary);
      }
    }
  }

  std::uint32_t process;
  std::optional<NotedFinding> finding;
  DependencyLog log;
  std::optional<Fates> fates;
  std::set<Digest> foreign_binaries;
};

void write_slice(const Trace& from, Slice& slice, bool drops_data, TraceSink& to) {
  Progress progress("writing", from.processes()[slice.process].calls);
  copy_process(from, slice.process, to, {&*slice.fates, drops_data, slice.finding}, progress);
}

}  // namespace

void write_trimmed(const Trace& from, const std::optional<Goal>& goal, bool drops_data, TraceSink& to) {
  for (const Topic topic : {Topic::platform, Topic::device, Topic::unrecorded}) {
    for (const std::string& text : from.notes(topic)) {
      to.note(topic, text);
    }
  }
  if (!goal) {
    Progress progress("writing", count_calls(from));
    for (std::uint32_t process = 0; process < from.processes().size(); ++process) {
      copy_process(from, process, to, {nullptr, drops_data}, progress);
    }
    for (const std::string& text : from.notes(Topic::finding)) {
      to.note(Topic::finding, text);
    }
    return;
  }
  Knowledge knowledge(from, Exemptions("", ""));
  Slice slice(knowledge, *goal);
  // A binary that another process put in the program's cache leads back to its source only through that process.
  for (const Goal& maker : binary_goals(from, slice.foreign_binaries)) {
    if (maker.process != slice.process) {
      Slice build(knowledge, maker);
      write_slice(from, build, drops_data, to);
    }
  }
  write_slice(from, slice, drops_data, to);
}

}  // namespace clmimic::trim
