// Builds a source that is empty by mistake, as when its file was not found, and asks for its kernels in the way that
// the C++ bindings did: first for their number, and then for that many.

#include <stdio.h>

#include "examples/support.h"

int main(void) {
  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_program program = build_program(context, device, "", NULL);

  cl_uint count = 0;
  CHECK(clCreateKernelsInProgram(program, 0, NULL, &count));
  printf("the build succeeded, with %u kernels\n", count);

  cl_kernel kernels[1];
  status = clCreateKernelsInProgram(program, count, kernels, NULL);
  printf("clCreateKernelsInProgram returned %d\n", status);

  CHECK(clReleaseProgram(program));
  CHECK(clReleaseContext(context));
  return status == CL_SUCCESS ? 0 : 1;
}
