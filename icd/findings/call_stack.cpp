#include "icd/findings/call_stack.hpp"

namespace clmimic {

CallStack current_call_stack() { return CallStack::unknown; }

}  // namespace clmimic
