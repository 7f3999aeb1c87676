// For a launcher that should not wait for a driver whose hang is being imitated.
#pragma once

namespace clmimic::sim {

// Tells the launcher, if there is one, that the current call will never return.
void announce_hang();

}  // namespace clmimic::sim
