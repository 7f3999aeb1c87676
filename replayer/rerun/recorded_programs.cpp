#include "replayer/rerun/recorded_programs.hpp"

#include "icd/report.hpp"
#include "replayer/values/program_types.hpp"

namespace clmimic::rerun {
namespace {

// A loop may build one program without end, and an edit needs to see only a few of the ways.
constexpr std::size_t most_builds = 64;
constexpr std::size_t most_programs_named = 8;

void add_build(RecordedProgram& program, const script::RecipeRef& recipe) {
  const auto is_alike = [&](const script::RecipeRef& other) {
    const auto digest = [](const Data& header) { return header.blob.digest(); };
    return other->options == recipe->options && std::ranges::equal(other->headers, recipe->headers, {}, digest, digest);
  };
  program.source = recipe->source;
  if (recipe->call != CallId::clCreateProgramWithSource && program.builds.size() < most_builds &&
      std::ranges::none_of(program.builds, is_alike)) {
    program.builds.push_back(recipe);
  }
}

std::set<std::string> kernels_in(std::string_view source, const RecordedBuild& build) {
  std::vector<Header> headers(build.embedded.begin(), build.embedded.end());
  headers.insert(headers.end(), build.headers.begin(), build.headers.end());
  std::set<std::string> names;
  for (const auto& [name, parameters] : values::read_program_types(source, headers, build.options).kernels) {
    names.insert(name);
  }
  return names;
}

// The share of their kernels that the two have in common.
double likeness(const Trace& trace, const RecordedProgram& program, std::string_view text) {
  const script::RecipeTexts texts(*program.builds.back(), trace);
  const std::set<std::string> recorded = kernels_in(texts.build().source, texts.build());
  const std::set<std::string> edited = kernels_in(text, texts.build());
  const auto common = static_cast<double>(
      std::ranges::count_if(edited, [&](const std::string& kernel) { return recorded.contains(kernel); }));
  return common == 0 ? 0 : common / (static_cast<double>(recorded.size() + edited.size()) - common);
}

}  // namespace

RecordedPrograms read_programs(const Trace& trace) {
  RecordedPrograms programs;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    script::Recipes recipes(trace, process);
    try {
      CallReader reader(trace, process);
      while (const RecordedCall* recorded = reader.next()) {
        const Call& call = recorded->call;
        recipes.hear(*recorded);
        const bool is_created = call.id() == CallId::clCreateProgramWithSource;
        const bool is_built = call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram;
        const auto recipe =
            is_created || is_built ? recipes.of_program(is_created ? call.returned : call.value("program")) : nullptr;
        if (recipe && recipe->call != CallId::clLinkProgram) {
          add_build(programs[recipe->program], recipe);
        }
      }
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the rerun comes to the same place, and says so then
    }
  }
  return programs;
}

std::string program_label(const Trace& trace, script::ProgramPlace place) {
  return trace.processes().size() > 1 ? fmt::format("{}.{}", place.process, place.number)
                                      : std::to_string(place.number);
}

std::string file_stem(script::ProgramPlace place) {
  return fmt::format("{}program-{}", place.process == 0 ? "" : fmt::format("process-{}-", place.process), place.number);
}

std::vector<script::ProgramPlace> match_by_kernels(const Trace& trace, const RecordedPrograms& programs,
                                                   const std::string& path, std::string_view text) {
  std::map<Digest, std::vector<script::ProgramPlace>> by_source;
  std::map<Digest, double> scores;
  double best = 0;
  for (const auto& [place, program] : programs) {
    if (!program.builds.empty()) {
      double& score = scores[program.source.digest()];
      score = score == 1 ? score : std::max(score, likeness(trace, program, text));
      best = std::max(best, score);
      by_source[program.source.digest()].push_back(place);
    }
  }
  if (best == 0) {
    throw Failure(
        fmt::format("'{}' matches nothing in the trace: it has no kernel of a recorded program, and no recorded header "
                    "has its name; "
                    "--source NUMBER=FILE gives it to the program with that number",
                    path));
  }
  std::erase_if(by_source, [&](const auto& entry) { return scores[entry.first] != best; });
  if (by_source.size() == 1) {
    return by_source.begin()->second;
  }
  std::set<script::ProgramPlace> rivals;
  for (const auto& [digest, places] : by_source) {
    rivals.insert(places.front());
  }
  std::vector<std::string> labels;
  for (const script::ProgramPlace place : rivals | std::views::take(most_programs_named)) {
    labels.push_back(program_label(trace, place));
  }
  throw Failure(fmt::format("'{}' has the kernels of several programs ({}{}); say which, as in --source {}=FILE", path,
                            fmt::join(labels, ", "), rivals.size() > labels.size() ? ", ..." : "", labels.front()));
}

}  // namespace clmimic::rerun
