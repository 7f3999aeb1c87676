// Ends the process as a driver that crashes would.
#pragma once

namespace clmimic {

// The program's handler runs first, as it would for a real fault. If that returns, the signal comes again, unhandled.
[[noreturn]] void die_by_signal(int signal);

}  // namespace clmimic
