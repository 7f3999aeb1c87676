#include <set>

#include "replayer/inspect/extraction.hpp"
#include "replayer/inspect/first_damage.hpp"
#include "replayer/inspect/program_parts.hpp"

namespace clmimic::inspect {
namespace {

using Kind = ProgramPart::Kind;
// A process, and a program's number in it.
using ProgramKey = std::pair<std::uint32_t, std::uint64_t>;

class WantedPrograms {
 public:
  WantedPrograms(const Trace& trace, const Survey& survey, const Filter& filter, FirstDamage& damage)
      : survey_(survey) {
    damage.guard(
        [&] { select_calls(trace, survey, filter, {[&](const Selected& selected) { add_named(selected); }}); });
    std::vector<std::pair<ProgramKey, std::uint64_t>> inputs;
    const auto note_inputs = [&](const Selected& selected) {
      const Call& call = selected.recorded.call;
      for (const Word handle :
           words_in(call.has("input_programs") ? call.bytes("input_programs") : call.bytes("input_headers"))) {
        if (const NamedObject* input = selected.names.find(handle)) {
          inputs.emplace_back(ProgramKey(selected.process, program_of(selected)), input->number);
        }
      }
    };
    const Filter joining = Filter::of_calls({CallId::clCompileProgram, CallId::clLinkProgram});
    damage.guard([&] { select_calls(trace, survey, joining, {note_inputs}); });
    for (const auto& [whole, input] : std::views::reverse(inputs)) {
      if (programs_.contains(whole)) {
        programs_.emplace(whole.first, input);
      }
    }
  }

  [[nodiscard]] bool has(const ProgramPart& part) const {
    return part.program == 0 ? failed_calls_.contains({part.process, part.call})
                             : programs_.contains({part.process, part.program}) ||
                                   (part.process < last_heir_ && inherited_.contains(part.program));
  }

 private:
  void add_named(const Selected& selected) {
    const Call& call = selected.recorded.call;
    if (call.spec().made == ObjectKind::program && call.returned == 0) {
      failed_calls_.emplace(selected.process, selected.recorded.serial);
      // A link that failed.
      for (const Word handle : words_in(call.bytes("input_programs"))) {
        const NamedObject* input = selected.names.find(handle);
        programs_.emplace(selected.process, input != nullptr ? input->number : 0);
      }
    }
    programs_.emplace(selected.process, program_of(selected));
    selected.names.for_each_kernel(selected.recorded, [&](const KnownKernel& kernel) {
      programs_.emplace(selected.process, kernel.program);
      // A forked process numbers its objects on from its parent's.
      if (kernel.built_by < survey_.sections[selected.process].front().start.serial) {
        inherited_.insert(kernel.program);
        last_heir_ = selected.process;
      }
    });
  }

  const Survey& survey_;
  std::set<ProgramKey> programs_;
  std::set<std::pair<std::uint32_t, Serial>> failed_calls_;
  std::set<std::uint64_t> inherited_;
  std::uint32_t last_heir_ = 0;
};

// After the program's name, and then the file's ending.
std::pair<std::string, std::string_view> name_parts(const ProgramPart& part) {
  switch (part.kind) {
    case Kind::source:
      return {"", ".cl"};
    case Kind::header:
      return {fmt::format("-header-{}", part.index + 1), ".h"};
    case Kind::options:
      return {"-options", ".txt"};
    case Kind::log:
      return {"-build", ".log"};
    case Kind::binary:
      return {fmt::format("-binary-{}", part.index + 1), ".bin"};
    default:
      return {"", ".spv"};
  }
}

}  // namespace

void extract_programs(Folder& folder, const Trace& trace, const Survey& survey, const Filter& filter) {
  FirstDamage damage;
  std::optional<WantedPrograms> wanted;
  if (!filter.passes_all()) {
    wanted.emplace(trace, survey, filter, damage);
  }
  // Programs ask for a binary again and again, and a second build reads the same headers.
  std::set<std::pair<std::string, Digest>> written;
  const auto write = [&](const ProgramPart& part) {
    if (wanted && !wanted->has(part)) {
      return;
    }
    const auto [middle, ending] = name_parts(part);
    const std::string stem =
        process_prefix(part.process) +
        (part.program != 0 ? fmt::format("program-{}", part.program) : fmt::format("call-{}", part.call)) + middle;
    if (part.blob == nullptr || written.emplace(stem, part.blob->digest()).second) {
      damage.guard([&, suffix = ending] {
        folder.write(stem, suffix, {{}, 0, part.process, part.call, describe_part(part)}, part.text,
                     part.blob != nullptr ? *part.blob : Blob{});
      });
    }
  };
  select_calls(trace, survey, calls_with_programs(),
               {[&](const Selected& selected) { for_each_part(trace, selected, write); }});
  damage.throw_if_any();
}

}  // namespace clmimic::inspect
