// Prints what each of its calls returns, and stops where it would have to use what a failed one should have made.

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { count = 256, large_size = 1 << 20, not_called = 1000 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static atomic_int callback_status = not_called;

static cl_int tell(const char* what, cl_int status) {
  printf("%s %d\n", what, status);
  fflush(stdout);
  return status;
}

static void need(const char* what, cl_int status) {
  if (tell(what, status) != CL_SUCCESS) {
    exit(1);
  }
}

static void open_device(void) {
  cl_platform_id platform = NULL;
  cl_int status = CL_SUCCESS;
  need("platform", clGetPlatformIDs(1, &platform, NULL));
  need("device", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  need("context", status);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  need("queue", status);
}

static cl_program build(void) {
  const char* source =
      "kernel void fill(global int* v) { v[get_global_id(0)] = 20; }\n"
      "kernel void add(global int* v) { v[get_global_id(0)] += 1; }\n";
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  need("program", status);
  if (tell("build", clBuildProgram(program, 1, &device, "", NULL, NULL)) != CL_SUCCESS) {
    char log[256] = "";
    cl_build_status state = CL_BUILD_NONE;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    printf("build-status %d\nlog %s\n", state, log);
    need("second-build", clBuildProgram(program, 1, &device, "", NULL, NULL));
  }
  return program;
}

static cl_mem use_large_buffer(const char* name) {
  const cl_int zero = 0;
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, large_size, NULL, &status);
  if (tell(name, status) == CL_SUCCESS) {
    tell("its-first-use", clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof zero, &zero, 0, NULL, NULL));
  }
  return buffer;
}

static void release(cl_mem buffer) {
  if (buffer != NULL) {
    clReleaseMemObject(buffer);
  }
}

static cl_event launch(cl_program program, const char* name, cl_mem buffer) {
  const size_t items = count;
  cl_event event = NULL;
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  need("kernel", status);
  need("argument", clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  need(name, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
  return event;
}

static void CL_CALLBACK note_status(cl_event event, cl_int status, void* unused) {
  (void)event;
  (void)unused;
  callback_status = status;
}

static void await(cl_event event) {
  cl_int state = CL_QUEUED;
  tell("wait", clWaitForEvents(1, &event));
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  tell("event", state);
  need("set-callback", clSetEventCallback(event, CL_COMPLETE, note_status, NULL));
  while (callback_status == not_called) {
    usleep(100);
  }
  tell("callback", callback_status);
}

int main(void) {
  cl_int values[count] = {0};
  cl_int status = CL_SUCCESS;
  open_device();
  cl_program program = build();
  cl_mem small = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
  need("small", status);
  cl_mem first = use_large_buffer("large-1");
  release(use_large_buffer("large-2"));
  release(first);
  release(use_large_buffer("large-3"));

  launch(program, "fill", small);
  await(launch(program, "add", small));
  tell("finish", clFinish(queue));
  need("read", clEnqueueReadBuffer(queue, small, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  tell("value", values[0]);
  return 0;
}
