// clmimic inside a test process, for any language that can call C. <clmimic/testing.hpp> builds on it for GoogleTest.
//
// Loading the library points the ICD loader at it, so that must come before the process's first OpenCL call. Until a
// profile or a cassette is chosen, calls go to the simulator, as the profile in CLMIMIC_AS.
//
// A function that returns an int gives 0 for success, and one that returns a pointer gives null for failure. Any
// thread may call any of them, but no OpenCL call may be under way on another while a use or a test begins or ends.
#ifndef CLMIMIC_TESTING_H
#define CLMIMIC_TESTING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): these are C's names.

// Why this thread's last failed function failed. It is good until the next one does.
const char* clmimic_error(void);

// Profiles and cassettes. Each starts a driver afresh, and earlier objects are then of no more use.

// A profile's name, or the path of a profile or a trace. Null stands for the one in CLMIMIC_AS.
int clmimic_use_profile(const char* profile);
// Replays the trace. If CLMIMIC_RECORD_CASSETTES is set and the machine has a GPU, it records it anew instead.
int clmimic_use_cassette(const char* path);
int clmimic_is_recording(void);
// Ends either use, and with it the test. Recorded commands that are left over are a finding.
void clmimic_end_use(void);

// Findings

// From now on findings go to `handler`, and leave standard error and the exit status alone. So do a replay's divergence
// and whatever clmimic could not do. It may be called on any thread, and must call neither OpenCL nor this library.
// Null ends this.
void clmimic_handle_findings(void (*handler)(const char* text, void* user_data), void* user_data);
// Runs the commands and callbacks that lag. Call it before changing the handler, for the old one to get their findings.
void clmimic_catch_up(void);
// Brings out the findings that are still to come, and has later ones reported even if they repeat these.
void clmimic_end_test(void);

// Faults

struct clmimic_fault;

// A rule as --fail takes it, whose @N counts from now.
struct clmimic_fault* clmimic_add_fault(const char* rule);
// Returns how often it fired. A device that it lost is back.
uint64_t clmimic_remove_fault(struct clmimic_fault* fault);

// Calls

struct clmimic_argument {
  const char* name;
  // The number, the handle or the address.
  uint64_t value;
  // What an array, a text, a kernel's argument or an output held. The data of a transfer is not kept.
  const void* bytes;
  size_t size;
};

struct clmimic_call {
  const char* name;
  // As in "clCreateBuffer(flags=CL_MEM_READ_WRITE, size=4096) = CL_SUCCESS".
  const char* text;
  // The one that it creates, sets up, queries or launches. Empty for none.
  const char* kernel;
  int32_t status;
  uint64_t bytes_to_device;
  uint64_t bytes_from_device;
  // Copied or filled there.
  uint64_t bytes_within_device;
  const struct clmimic_argument* arguments;
  size_t argument_count;
};

struct clmimic_log;

// Keeps the calls that return from now on, and all that they point to, until it is closed.
struct clmimic_log* clmimic_open_log(void);
void clmimic_close_log(struct clmimic_log* log);
// Visits those whose names match a pattern such as "clEnqueue*", in order. It fails if no OpenCL call has such a name.
int clmimic_visit_calls(struct clmimic_log* log, const char* pattern,
                        void (*visit)(const struct clmimic_call* call, void* user_data), void* user_data);
// It fails if the call has no such parameter.
const struct clmimic_argument* clmimic_find_argument(const struct clmimic_call* call, const char* name);
// Fails if no OpenCL call has such a parameter.
int clmimic_check_parameter(const char* name);
// Describes each object, map and SVM allocation that the program has taken since the log was opened, and still holds.
int clmimic_visit_leaks(struct clmimic_log* log, void (*visit)(const char* text, void* user_data), void* user_data);

// Stand-ins for kernels

enum clmimic_argument_kind { CLMIMIC_VALUE, CLMIMIC_BUFFER, CLMIMIC_IMAGE, CLMIMIC_LOCAL };

struct clmimic_kernel_argument {
  const char* name;
  enum clmimic_argument_kind kind;
  // A value's bytes, or the device's memory: SVM counts as a buffer. Null for local memory and for a null buffer.
  void* data;
  size_t size;
  // Of an image.
  size_t row_pitch;
  size_t slice_pitch;
};

struct clmimic_launch {
  const char* kernel;
  uint32_t dimensions;
  // Sizes are one in the unused dimensions.
  size_t global_offset[3];
  size_t global_size[3];
  size_t local_size[3];
  const struct clmimic_kernel_argument* arguments;
  size_t argument_count;
};

struct clmimic_stand_in;

// Has the simulator call `run`, on any thread, in place of each launch of the kernel. It returns CL_SUCCESS, or the
// error that the command is to end with, and must not call OpenCL. Of several for one kernel, the newest is used.
struct clmimic_stand_in* clmimic_add_stand_in(const char* kernel,
                                              int32_t (*run)(const struct clmimic_launch* launch, void* user_data),
                                              void* user_data);
// Returns how often it ran.
uint64_t clmimic_remove_stand_in(struct clmimic_stand_in* stand_in);

// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
