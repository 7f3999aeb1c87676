// y = factor * x + y, the smallest useful OpenCL program.
//
// Usage: example-saxpy [FACTOR]

#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define COUNT 1024

static const char* const source =
    "kernel void saxpy(global float* y, global const float* x, float factor) {\n"
    "  size_t i = get_global_id(0);\n"
    "  y[i] = factor * x[i] + y[i];\n"
    "}\n";

int main(int argc, char** argv) {
  const float factor = argc > 1 ? strtof(argv[1], NULL) : 2.0f;
  float x[COUNT];
  float y[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    x[i] = (float)i;
    y[i] = 1.0f;
  }

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = create_queue(context, device, 0);
  cl_program program = build_program(context, device, source, NULL);
  cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
  CHECK(status);

  cl_mem x_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
  CHECK(status);
  cl_mem y_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
  CHECK(status);

  const size_t work_items = COUNT;
  CHECK(clSetKernelArg(kernel, 0, sizeof y_buffer, &y_buffer));
  CHECK(clSetKernelArg(kernel, 1, sizeof x_buffer, &x_buffer));
  CHECK(clSetKernelArg(kernel, 2, sizeof factor, &factor));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));
  printf("y = %g %g %g ... %g\n", y[0], y[1], y[2], y[COUNT - 1]);

  CHECK(clReleaseMemObject(y_buffer));
  CHECK(clReleaseMemObject(x_buffer));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
