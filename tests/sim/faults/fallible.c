// Deals with every failure and frees all that it made, but for the one flaw that its argument names. The tests find its
// lines by their marks.

#include <CL/cl.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static const char* variation = "";
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static bool is(const char* name) { return strcmp(variation, name) == 0; }

static bool is_good(cl_int status) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "error %d\n", status);
  }
  return status == CL_SUCCESS;
}

static bool print_first(cl_mem buffer) {
  cl_int value = 0;
  const cl_int status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);  // [read]
  if (status != CL_SUCCESS && is("crashes")) {
    abort();
  }
  while (status != CL_SUCCESS && is("hangs")) {
    pause();
  }
  if (!is("ignores-read") && !is("reorders") && !is("indents") && !is_good(status)) {
    return false;
  }
  if (is("reorders")) {
    fputs(value != 0 ? "1\n2\n" : "2\n1\n", stdout);
  } else if (is("indents")) {
    printf("%*s\n", value + 1, "#");
  } else {
    printf("value %d\n", value);
  }
  return true;
}

static bool use_buffer(void) {
  cl_int value = 42;
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, &status);  // [buffer]
  if (!is("uses-null") && !is_good(status)) {
    return false;
  }
  const bool has_printed = print_first(buffer);
  if (has_printed || !is("leaks")) {
    clReleaseMemObject(buffer);
  }
  return has_printed;
}

static bool ask_often(int times) {
  cl_uint units = 0;
  for (int time = 0; time < times; ++time) {
    if (!is_good(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL))) {
      return false;
    }
  }
  return true;
}

static void* use_buffer_on_thread(void* has_worked) {
  *(bool*)has_worked = use_buffer();
  return NULL;
}

static bool use_two_threads(void) {
  bool has_other_worked = false;
  pthread_t other;
  pthread_create(&other, NULL, use_buffer_on_thread, &has_other_worked);
  const bool has_worked = use_buffer();
  pthread_join(other, NULL);
  return has_worked && has_other_worked;
}

static bool work(void) {
  if (is("prints-time")) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    printf("process %d began at %ld\n", getpid(), now.tv_nsec);
  }
  if (is("prints-clock")) {
    // As if the clean runs had fallen in one second, and the rest in the next.
    printf("began at 23:59:5%d\n", getenv("CLMIMIC_FAIL") != NULL);
  }
  if (is("loops")) {
    return ask_often(1000000);
  }
  return is("threads") ? use_two_threads() : use_buffer();
}

int main(int count, char** arguments) {
  cl_platform_id platform = NULL;
  cl_int status = CL_SUCCESS;
  variation = count > 1 ? arguments[1] : "";
  if (is("locks") && flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB) != 0) {
    return 1;
  }
  if (!is_good(clGetPlatformIDs(1, &platform, NULL)) ||
      !is_good(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))) {
    return 1;
  }
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  if (!is_good(status)) {
    return 1;
  }
  queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  const bool has_worked = is_good(status) && work();
  if (queue != NULL) {
    clReleaseCommandQueue(queue);
  }
  clReleaseContext(context);
  return has_worked && !is("fails") ? 0 : 1;
}
