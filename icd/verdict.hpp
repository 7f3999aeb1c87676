// Makes a run end with the status for a finding or a failure: this process's own, and the launcher's if there is one.
// Any thread may call these.
#pragma once

#include "icd/run_status.hpp"

namespace clmimic {

// Tells the launcher that the driver is in use. Returns its flags, or null if there is no launcher.
RunStatus::Flags* join_launchers_run();

// `status` is exit_finding or exit_failure. The first wins over the second.
void fail_run(int status);

}  // namespace clmimic
