#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLATFORMS 16

void check_status(cl_int status, const char* file, int line) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, status);
    exit(EXIT_FAILURE);
  }
}

static cl_device_id find_device(cl_device_type type) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) {
    return NULL;
  }
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; ++i) {
    cl_device_id device = NULL;
    if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) {
      return device;
    }
  }
  return NULL;
}

cl_device_id choose_device(void) {
  cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
  if (device == NULL) {
    device = find_device(CL_DEVICE_TYPE_ALL);
  }
  if (device == NULL) {
    fprintf(stderr, "no OpenCL device found\n");
    exit(EXIT_FAILURE);
  }

  char name[256];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
  printf("device: %s\n", name);
  return device;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  cl_platform_id platform;
  char version[256];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
  CHECK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));

  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
  cl_int status;
  cl_command_queue queue =
      strncmp(version, "OpenCL 1.", strlen("OpenCL 1.")) == 0
          ? clCreateCommandQueue(context, device, flags, &status)
          : clCreateCommandQueueWithProperties(context, device, flags == 0 ? NULL : properties, &status);
  CHECK(status);
  return queue;
}

cl_program build_program(cl_context context, cl_device_id device, const char* source, const char* options) {
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  CHECK(status);

  status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    char log[16384];
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    fprintf(stderr, "%s\n", log);
  }
  CHECK(status);
  return program;
}
