// Helpers for main.c. They choose the device, read the data and compare results; the calls under test are in main.c.

#define _CRT_SECURE_NO_WARNINGS
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/opencl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AS_RECORDED = 0, DIFFERENT = 1, CANNOT_RUN = 2 };

static const char* program_path;
static const char* wanted_device;
static struct {
  long long calls, results, differences, failures, failures_reproduced;
} count;

static void start(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    fprintf(stderr, "usage: %s [DEVICE], where DEVICE is a number from 0, or part of a device's name\n", argv[0]);
    exit(CANNOT_RUN);
  }
  program_path = argv[0];
  wanted_device = argc == 2 ? argv[1] : NULL;
  // Nothing that was printed may be lost if the driver crashes.
  setvbuf(stdout, NULL, _IONBF, 0);
}

static int conclude(void) {
  if (count.failures != 0) {
    printf("The recorded failure %s: of %lld that failed in the recording, %lld failed in the same way here.\n",
           count.failures_reproduced == count.failures ? "REPRODUCES"
           : count.failures_reproduced == 0            ? "DOES NOT REPRODUCE"
                                                       : "REPRODUCES IN PART",
           count.failures, count.failures_reproduced);
  }
  if (count.differences != 0) {
    printf("Different from the recording in %lld place%s.\n", count.differences, count.differences == 1 ? "" : "s");
    return DIFFERENT;
  }
  printf("All as recorded. Calls checked: %lld. Results compared: %lld.\n", count.calls, count.results);
  return AS_RECORDED;
}

//= is_worth_printing(
static int is_worth_printing(long long occurrence) {
  enum { MOST_PRINTED = 20 };
  if (occurrence == MOST_PRINTED + 1) {
    printf("More like these are only counted.\n");
  }
  return occurrence <= MOST_PRINTED;
}

//= print_status(
static void print_status(cl_int code) {
  // clang-format off
  static const char* const names[] = {
      "SUCCESS", "DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "COMPILER_NOT_AVAILABLE", "MEM_OBJECT_ALLOCATION_FAILURE",
      "OUT_OF_RESOURCES", "OUT_OF_HOST_MEMORY", "PROFILING_INFO_NOT_AVAILABLE", "MEM_COPY_OVERLAP",
      "IMAGE_FORMAT_MISMATCH", "IMAGE_FORMAT_NOT_SUPPORTED", "BUILD_PROGRAM_FAILURE", "MAP_FAILURE",
      "MISALIGNED_SUB_BUFFER_OFFSET", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "COMPILE_PROGRAM_FAILURE",
      "LINKER_NOT_AVAILABLE", "LINK_PROGRAM_FAILURE", "DEVICE_PARTITION_FAILED", "KERNEL_ARG_INFO_NOT_AVAILABLE",
      [30] = "INVALID_VALUE", "INVALID_DEVICE_TYPE", "INVALID_PLATFORM", "INVALID_DEVICE", "INVALID_CONTEXT",
      "INVALID_QUEUE_PROPERTIES", "INVALID_COMMAND_QUEUE", "INVALID_HOST_PTR", "INVALID_MEM_OBJECT",
      "INVALID_IMAGE_FORMAT_DESCRIPTOR", "INVALID_IMAGE_SIZE", "INVALID_SAMPLER", "INVALID_BINARY",
      "INVALID_BUILD_OPTIONS", "INVALID_PROGRAM", "INVALID_PROGRAM_EXECUTABLE", "INVALID_KERNEL_NAME",
      "INVALID_KERNEL_DEFINITION", "INVALID_KERNEL", "INVALID_ARG_INDEX", "INVALID_ARG_VALUE", "INVALID_ARG_SIZE",
      "INVALID_KERNEL_ARGS", "INVALID_WORK_DIMENSION", "INVALID_WORK_GROUP_SIZE", "INVALID_WORK_ITEM_SIZE",
      "INVALID_GLOBAL_OFFSET", "INVALID_EVENT_WAIT_LIST", "INVALID_EVENT", "INVALID_OPERATION", "INVALID_GL_OBJECT",
      "INVALID_BUFFER_SIZE", "INVALID_MIP_LEVEL", "INVALID_GLOBAL_WORK_SIZE", "INVALID_PROPERTY",
      "INVALID_IMAGE_DESCRIPTOR", "INVALID_COMPILER_OPTIONS", "INVALID_LINKER_OPTIONS",
      "INVALID_DEVICE_PARTITION_COUNT", "INVALID_PIPE_SIZE", "INVALID_DEVICE_QUEUE", "INVALID_SPEC_ID",
      "MAX_SIZE_RESTRICTION_EXCEEDED"};
  // clang-format on
  if (code <= 0 && code > -(cl_int)(sizeof names / sizeof *names) && names[-code] != NULL) {
    printf("CL_%s", names[-code]);
  } else {
    printf("%d", code);
  }
}

//= CHECK(
// For a call that succeeded in the recording. `call` is its number there.
#define CHECK(call, ...) check(call, __LINE__, __VA_ARGS__)
static void check(long long call, int line, cl_int result) {
  ++count.calls;
  if (result != CL_SUCCESS) {
    printf("Call #%lld (main.c:%d) failed with ", call, line);
    print_status(result);
    printf("; in the recording it succeeded. Stopping here.\n");
    ++count.differences;
    exit(conclude());
  }
}

//= expect_error(
// For a call that failed in the recording.
static void expect_error(long long call, const char* name, cl_int recorded, cl_int result) {
  ++count.calls;
  ++count.failures;
  if (is_worth_printing(result == recorded ? ++count.failures_reproduced : ++count.differences)) {
    printf("Call #%lld (%s) gave ", call, name);
    print_status(result);
    if (result == recorded) {
      printf(", as in the recording.\n");
    } else {
      printf("; in the recording it gave ");
      print_status(recorded);
      printf(".\n");
    }
  }
}

//= expect_ending(
// How a command ended. Any negative status means that it failed, and drivers choose different ones.
static void expect_ending(long long call, const char* name, cl_event event, cl_int recorded) {
  cl_int ending = CL_QUEUED;
  const cl_int error = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof ending, &ending, NULL);
  ending = error == CL_SUCCESS ? ending : error;
  if (recorded >= 0 && ending >= 0) {
    return;
  }
  count.failures += recorded < 0;
  if (is_worth_printing(recorded < 0 && ending < 0 ? ++count.failures_reproduced : ++count.differences)) {
    printf("The command of call #%lld (%s) ended with ", call, name);
    print_status(ending);
    printf("; in the recording it ended with ");
    print_status(recorded);
    printf(".\n");
  }
}

//= expect_no_return(
static void expect_no_return(long long call, const char* name) {
  printf("Call #%lld (%s) never returned in the recording. If this program crashes or hangs now, that REPRODUCES.\n",
         call, name);
}

static void note_return(long long call) {
  printf("Call #%lld returned.\n", call);
  ++count.failures;
  ++count.differences;
}
