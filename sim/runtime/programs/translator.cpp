#include "sim/runtime/programs/translator.hpp"

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/programs/compiler.hpp"

namespace clmimic::sim {
namespace {

std::optional<std::string> machine_code_for(const std::string& regions, bool only_looks) {
  const Request request = TranslateRequest{regions};
  try {
    std::optional<Outcome> outcome = only_looks ? cached_outcome(request) : run_compiler(request);
    return outcome && outcome->has_succeeded ? std::optional(std::move(outcome->code)) : std::nullopt;
  } catch (const Failure&) {
    // The steps give the same results.
    return std::nullopt;
  }
}

// Whoever asks for all of it is testing the translation, and wants to know.
std::optional<std::string> machine_code_or_failure(const std::string& regions, bool /*only_looks*/) {
  Outcome outcome = run_compiler(TranslateRequest{regions});
  if (!outcome.has_succeeded) {
    throw Failure(fmt::format("the kernel can't be translated to machine code: {}{}", outcome.reasons, outcome.log));
  }
  return std::move(outcome.code);
}

}  // namespace

MachineCodeSource chosen_translator() {
  const std::string_view kernels = settings::machine_code.value();
  if (kernels.empty() || kernels == "hot") {
    return {MachineCodeSource::When::once_hot, machine_code_for};
  }
  if (kernels == "all") {
    return {MachineCodeSource::When::always, machine_code_or_failure};
  }
  if (kernels != "none") {
    throw Failure(fmt::format("the choice of machine code is '{}', and must be hot, all or none", printable(kernels)));
  }
  return {};
}

}  // namespace clmimic::sim
