// Builds a kernel with a mistake in it, and prints only the error code, not knowing that there is a build log.

#include <stdio.h>

#include "examples/support.h"

static const char* source =
    "__kernel void scale(__global float* values, __local int n) {\n"
    "  values[get_global_id(0)] *= n;\n"
    "}\n";

int main(void) {
  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  CHECK(status);

  status = clBuildProgram(program, 1, &device, NULL, NULL, NULL);
  printf("clBuildProgram returned %d\n", status);

  CHECK(clReleaseProgram(program));
  CHECK(clReleaseContext(context));
  return status == CL_SUCCESS ? 0 : 1;
}
