// Where findings and failures go: to the test's handler, or else to standard error and the exit status. Any thread may
// call these.
#pragma once

#include <string_view>

namespace clmimic::testing {

// Null for none.
void set_problem_handler(void (*handler)(const char* text, void* user_data), void* user_data);

// Each is a TestHost::takes_problem. The first declines if there is no handler, and the second never does.
bool offer_problem(int status, std::string_view text);
bool report_problem(int status, std::string_view text);

}  // namespace clmimic::testing
