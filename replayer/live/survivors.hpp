// Decides whether junk that the program uploaded, and that differs from the recording's, can have been seen.
//
// A kernel that only stores to a buffer may have overwritten the junk. Where the recorded read-back differs from the
// recorded junk, it did. Where the two are equal it may not have, and the program would get the recording's junk
// in place of its own.
#pragma once

#include "replayer/model/command.hpp"
#include "replayer/model/content_store.hpp"

namespace clmimic {

// `seen` holds the recorded bytes of the access, if the host got them. Without them nothing can be shown to be gone.
// Returns what to tell the user, if some differing byte may be left.
std::optional<std::string> find_survivor(ContentStore& contents, const Command& command, const Buried& live,
                                         const Buried& recorded, const Blob* seen);

}  // namespace clmimic
