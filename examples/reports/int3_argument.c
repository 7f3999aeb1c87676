// Passes an int3 to a kernel. It has the size of an int4, but one driver wanted the 12 bytes of its three elements.
//
// Usage: example-int3-argument [SIZE]

#include <stdio.h>
#include <stdlib.h>

#include "examples/support.h"

static const char* const source =
    "kernel void add_up(global int* sum, int3 terms) { *sum = terms.x + terms.y + terms.z; }";

int main(int argc, char** argv) {
  const size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : sizeof(cl_int3);

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = create_queue(context, device, 0);
  cl_program program = build_program(context, device, source, NULL);
  cl_kernel kernel = clCreateKernel(program, "add_up", &status);
  CHECK(status);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL, &status);
  CHECK(status);

  const cl_int3 terms = {{1, 20, 300}};
  const size_t work_items = 1;
  cl_int sum = 0;
  CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(clSetKernelArg(kernel, 1, size < sizeof terms ? size : sizeof terms, &terms));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
  printf("sum = %d\n", sum);

  CHECK(clReleaseMemObject(buffer));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
