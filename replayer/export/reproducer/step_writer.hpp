// A script's steps as statements, set out in paragraphs.
#pragma once

#include "icd/progress.hpp"
#include "replayer/export/reproducer/draft.hpp"
#include "replayer/export/reproducer/introduction.hpp"
#include "replayer/script/script.hpp"

namespace clmimic::exporting {

// If it throws a Failure, the draft has all the steps before.
void write_steps(script::Script& script, const Trace& trace, Draft& draft, Introduction& introduction,
                 Progress& progress);

}  // namespace clmimic::exporting
