// Writes one recorded process into another trace, whole or in part.
#pragma once

#include "icd/progress.hpp"
#include "replayer/trim/fates.hpp"
#include "traces/noted_finding.hpp"

namespace clmimic::trim {

struct CopyOptions {
  // Null to keep every call. Otherwise those that the process inherited become its own.
  Fates* fates = nullptr;
  bool drops_data = false;
  // Noted again, at the new number of its call.
  std::optional<NotedFinding> finding = {};
};

void copy_process(const Trace& from, std::uint32_t process, TraceSink& to, const CopyOptions& options,
                  Progress& progress);

}  // namespace clmimic::trim
