// One OpenCL call as C, with the check of its status. The text comes from the roles in icd/calls.def.
#pragma once

#include "replayer/export/reproducer/draft.hpp"

namespace clmimic::exporting {

void write_call(Draft& draft, const script::Issue& issue);

}  // namespace clmimic::exporting
