// Bounds what a stranger's source can make the compiler do. A few macros can ask for more than any machine has.
#pragma once

namespace clmimic::sim {

// Call before each request. At a limit the process ends, and its last words start with `passed_limit_words`.
void limit_next_request();

}  // namespace clmimic::sim
