// The statements that fill the host's memory with recorded bytes, and compare it with them.
#pragma once

#include "replayer/export/reproducer/draft.hpp"

namespace clmimic::exporting {

void write_put(Draft& draft, const script::Put& put, const ChunkSource& trace);
void write_expect(Draft& draft, const script::Expect& expect, const ChunkSource& trace);

}  // namespace clmimic::exporting
