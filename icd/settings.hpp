// Every option, with its environment variable. The launcher parses the first, and the ICDs read the second.
#pragma once

#include <cstdlib>
#include <string_view>

namespace clmimic {

struct Setting {
  // Empty for what only the launcher sets, to reach an ICD.
  std::string_view option;
  const char* variable;
  std::string_view help;

  [[nodiscard]] std::string_view value() const {
    const char* text = std::getenv(variable);
    return text == nullptr ? "" : text;
  }
};

// Parts the values of an option that is given more than once.
constexpr char list_separator = ',';

namespace settings {

constexpr Setting output{"-o,--output", "CLMIMIC_OUTPUT", "The file to write"};
constexpr Setting force{"--force", "CLMIMIC_FORCE", "Replace the file if it exists"};
constexpr Setting platform{"--platform", "CLMIMIC_PLATFORM",
                           "Use only this platform: its index, or part of its name, vendor or device's name"};
// It has a variable of its own, so that one which is set for `run` can't take a recording off the real driver.
constexpr Setting recorded_profile{"--as", "CLMIMIC_RECORD_AS",
                                   "Record a run on the simulator, as this profile, and not on a real driver"};
constexpr Setting cold{"--cold", "CLMIMIC_COLD",
                       "Give the program an empty cache directory, so that it builds from source"};

constexpr Setting trace{"trace", "CLMIMIC_TRACE", "The trace to read"};
constexpr Setting partial{"--partial", "CLMIMIC_PARTIAL", "Allow recorded commands to be left over"};
constexpr Setting on_miss{"--on-miss", "CLMIMIC_ON_MISS",
                          "At the first difference from the recording: fail, the default, or simulate from there on"};
constexpr Setting ignore_arg{"--ignore-arg", "CLMIMIC_IGNORE_ARG",
                             "Leave a kernel's argument, given by index or name, out of matching"};
constexpr Setting ignore_bytes{
    "--ignore-bytes", "CLMIMIC_IGNORE_BYTES",
    "Leave some bytes of a kernel's argument, or of the buffer that it names, out of matching"};
constexpr Setting tolerance{"--tolerance", "CLMIMIC_TOLERANCE",
                            "How far floating-point results may differ, or 0 for the same bits; by default 1e-4 for "
                            "float, 1e-9 for double and 1e-2 for half"};
constexpr Setting second_trace{"other", "CLMIMIC_OTHER_TRACE", "The trace to compare it with"};
constexpr Setting wait_limit{"--wait-limit", "CLMIMIC_WAIT_LIMIT",
                             "Seconds that a call may wait while the program makes no progress"};
constexpr double default_wait_limit = 10;

constexpr Setting profile{"--as", "CLMIMIC_AS",
                          "The driver to simulate: a profile's name, or the path of a profile or a trace"};
constexpr Setting check{
    "--check", "CLMIMIC_CHECK",
    "The mistakes to look for: default, all, none, or names with commas between; a minus removes one"};
constexpr Setting report{"--report", "CLMIMIC_REPORT",
                         "Also write the findings to this file: .json, .xml (JUnit), .sarif or .sarif.json"};
constexpr Setting suppressions{"--suppressions", "CLMIMIC_SUPPRESSIONS",
                               "A file that lists the findings to silence, by check, kernel or library"};
constexpr Setting stop_at_first{"--stop-at-first", "CLMIMIC_STOP_AT_FIRST",
                                "End the process at its first finding, or break into its debugger"};
constexpr Setting fail{"--fail", "CLMIMIC_FAIL",
                       "Make calls fail: CALL[:KERNEL][:SIZE[+]][@N[+]]=RESULT, or memory=SIZE"};
constexpr Setting seed{"--seed", "CLMIMIC_SEED",
                       "Vary what the specification leaves open; 'run' also takes a range, such as 1..100"};
constexpr Setting vector_limit{"--vector-limit", "CLMIMIC_VECTOR_LIMIT",
                               "The widest instructions that kernels may run on: none, sse4, avx2 or avx512"};
constexpr Setting machine_code{"--machine-code", "CLMIMIC_MACHINE_CODE",
                               "Which kernels are translated to machine code: hot, the default, all or none"};
constexpr Setting work_limit{"--work-limit", "CLMIMIC_WORK_LIMIT",
                             "Billions of operations that one launch may take; 0 for no limit"};
// For a trace's kernels. A program's own have no limit unless one is given.
constexpr double default_work_limit = 400;
constexpr Setting cache_dir{"--cache-dir", "CLMIMIC_CACHE_DIR", "Where compiled kernels are kept"};
constexpr Setting cache_size{"--cache-size", "CLMIMIC_CACHE_SIZE", "Megabytes of compiled kernels to keep; 0 for none"};

constexpr Setting real{"--real", "CLMIMIC_REAL", "Use this machine's own driver, and a GPU if it has one"};
constexpr Setting source{"--source", "CLMIMIC_SOURCE",
                         "An edited source or header, or a folder from 'show --extract', in place of the recorded one"};
constexpr Setting build_options{"--build-options", "CLMIMIC_BUILD_OPTIONS", "More options for every build"};
constexpr Setting ignore_results{"--ignore-results", "CLMIMIC_IGNORE_RESULTS",
                                 "Compare no data with the recording, as when a fix changes the results"};
constexpr Setting call_time_limit{"--time-limit", "CLMIMIC_CALL_TIME_LIMIT", "Seconds that one call may take"};
constexpr double default_call_time_limit = 600;

constexpr Setting faults{"--faults", "CLMIMIC_FAULTS", "Also run the probes whose kernels fault on the device"};
constexpr Setting only{"--only", "CLMIMIC_ONLY", "Run only the probes whose names match, as in 'buffer.*'"};
constexpr Setting list{"--list", "CLMIMIC_LIST", "Print the probes' names, and run none"};
constexpr Setting from{"--from", "CLMIMIC_FROM", "Begin with these results, and measure only what --only names"};
constexpr Setting compare{"--compare", "CLMIMIC_COMPARE", "Print how the readings differ from these results"};
constexpr Setting jobs{"-j,--jobs", "CLMIMIC_JOBS", "How many processes to run at once; by default, one for each core"};
constexpr Setting probe_time_limit{"--time-limit", "CLMIMIC_TIME_LIMIT",
                                   "Seconds that a probe may go without a reading before it counts as hung"};
constexpr double default_probe_time_limit = 10;

constexpr Setting profiles{"--as", "CLMIMIC_MATRIX", "A profile to run under; by default, one for each vendor"};
constexpr Setting run_time_limit{"--time-limit", "CLMIMIC_RUN_TIME_LIMIT", "Seconds that one run may take"};
constexpr double default_run_time_limit = 600;

constexpr Setting shard{"--shard", "CLMIMIC_SHARD", "Do only the Kth of N parts of the work, counted from 1"};
constexpr Setting junit{"--junit", "CLMIMIC_JUNIT", "Write JUnit XML to this file, with a test case for each run"};

constexpr Setting swept_calls{"--call", "CLMIMIC_SWEEP_CALL",
                              "Fail only calls of this name, which may be a pattern: 'clCreate*'"};
constexpr Setting swept_results{"--also", "CLMIMIC_SWEEP_ALSO",
                                "Try this too wherever it applies: later, device-lost, or an error"};
constexpr Setting case_time_limit{
    "--time-limit", "CLMIMIC_CASE_TIME_LIMIT",
    "Seconds after which a case counts as hung; by default, five more than ten times a run with no fault"};

constexpr Setting record_cassettes{"", "CLMIMIC_RECORD_CASSETTES",
                                   "Has a test that uses a cassette record it anew, if there is a GPU"};

constexpr Setting subject{"name", "CLMIMIC_SUBJECT", "The profile, quirk or trace to show; by default, all are listed"};

constexpr Setting json{"--json", "CLMIMIC_JSON", "Print JSON"};
constexpr Setting summary{"--summary", "CLMIMIC_SUMMARY", "Print the summary without the calls"};
constexpr Setting show_call{"--call", "CLMIMIC_CALL", "Only calls of this name, which may be a pattern: 'clEnqueue*'"};
constexpr Setting show_kernel{"--kernel", "CLMIMIC_KERNEL",
                              "Only this kernel's creation, arguments and launches, or those of its Nth launch"};
constexpr Setting show_thread{"--thread", "CLMIMIC_THREAD", "Only this thread's calls"};
constexpr Setting show_process{"--process", "CLMIMIC_PROCESS", "Only this process's calls"};
constexpr Setting show_range{"--range", "CLMIMIC_RANGE",
                             "Only the calls with these numbers; either end may be left out"};
constexpr Setting show_failed{"--failed", "CLMIMIC_FAILED",
                              "Only what failed or never returned, with build logs and the driver's messages"};
constexpr Setting extract{"--extract", "CLMIMIC_EXTRACT",
                          "Write sources, logs, binaries and buffers to this directory"};
constexpr Setting extract_format{"--format", "CLMIMIC_FORMAT",
                                 "How to extract buffers: both (the default), raw, npy or none"};
constexpr Setting extract_limit{"--limit", "CLMIMIC_LIMIT", "The most transfers to extract; by default 1000"};
constexpr Setting show_private{"--private", "CLMIMIC_PRIVATE", "Say what the trace gives away to whoever gets it"};

constexpr Setting keep{"--keep", "CLMIMIC_KEEP",
                       "The launch to keep, counted from 1, or all calls; by default, the first failure"};
constexpr Setting drop_data{"--drop-data", "CLMIMIC_DROP_DATA", "Leave out the contents of buffers, images and SVM"};

constexpr Setting export_format{"--to", "CLMIMIC_EXPORT_TO", "c for a stand-alone program, or perfetto for a timeline"};
constexpr Setting export_output{"-o,--output", "CLMIMIC_OUTPUT", "The folder for the program, or the timeline's file"};
constexpr Setting exported_process{"--process", "CLMIMIC_PROCESS",
                                   "The process to write as C; by default, the first that failed, or the busiest"};

constexpr Setting record_to{"", "CLMIMIC_RECORD_TO", "The trace that the launcher has begun"};
constexpr Setting staged_trace{"", "CLMIMIC_STAGED_TRACE", "Where a forced recording waits until it is needed"};
constexpr Setting real_vendors{"", "CLMIMIC_REAL_VENDORS", "OCL_ICD_VENDORS as the user had it"};
constexpr Setting real_filenames{"", "CLMIMIC_REAL_FILENAMES", "OCL_ICD_FILENAMES as the user had it"};
constexpr Setting scoreboard{"", "CLMIMIC_SCOREBOARD", "Where replayed processes tell the launcher how far they got"};
constexpr Setting run_status{"", "CLMIMIC_RUN_STATUS", "Where simulated processes tell the launcher of findings"};
constexpr Setting journal{"", "CLMIMIC_JOURNAL", "Where simulated processes tell the launcher how calls were answered"};
constexpr Setting fault_tally{"", "CLMIMIC_FAULT_TALLY", "Where processes tell the launcher which fault rules fired"};
constexpr Setting sweep_ledger{"", "CLMIMIC_SWEEP_LEDGER", "Where processes tell a sweep of call sites and findings"};
constexpr Setting begun_report{"", "CLMIMIC_BEGUN_REPORT",
                               "The report that a launcher has emptied, for others to add to"};
constexpr Setting report_root{"", "CLMIMIC_REPORT_ROOT", "The directory to which findings give their paths"};
constexpr Setting sealed{
    "", "CLMIMIC_SEALED",
    "Set when the calls are a stranger's: the simulator reads no file and loads no binary for them"};
constexpr Setting recorded_process{"", "CLMIMIC_RECORDED_PROCESS",
                                   "What goes before a recorded call's number, as in '3.'"};
constexpr Setting loader_layers{"", "OPENCL_LAYERS", "The layers for the loader, the nearest to the driver first"};

// Whether a value of `profile` is a file's path, and not the name of a built-in profile.
constexpr bool is_profile_path(std::string_view value) {
  return value.find('/') != std::string_view::npos || value.ends_with(".toml");
}

}  // namespace settings
}  // namespace clmimic
