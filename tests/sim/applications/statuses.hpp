#pragma once

namespace e2e {

// Of application-bugs, after an error or a wrong result.
constexpr int status_failed = 1;

}  // namespace e2e
