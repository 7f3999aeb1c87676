// Counts the sums of pairs of dice in local memory, with a work-group size that the device suggests.

#include <stdio.h>

#include "support.h"

#define THROWS 16384
#define BINS 13

static const char* const source =
    "kernel void histogram(global const uchar* values, uint count, global uint* bins, local uint* group_bins) {\n"
    "  for (size_t i = get_local_id(0); i < BINS; i += get_local_size(0)) {\n"
    "    group_bins[i] = 0;\n"
    "  }\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {\n"
    "    atomic_inc(&group_bins[values[i]]);\n"
    "  }\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  for (size_t i = get_local_id(0); i < BINS; i += get_local_size(0)) {\n"
    "    atomic_add(&bins[i], group_bins[i]);\n"
    "  }\n"
    "}\n";

// Not rand(), whose sequence depends on the C library: a recording replays only for the same input.
static cl_uchar throw_die(void) {
  static cl_uint state = 1;
  state = state * 1664525U + 1013904223U;
  return (cl_uchar)((state >> 16) % 6 + 1);
}

static void print_bins(const cl_uint* bins) {
  for (int sum = 2; sum < BINS; ++sum) {
    printf("%2d %5u ", sum, bins[sum]);
    for (cl_uint i = 0; i < bins[sum] / 64; ++i) {
      putchar('#');
    }
    putchar('\n');
  }
}

int main(void) {
  static cl_uchar sums[THROWS];
  for (int i = 0; i < THROWS; ++i) {
    sums[i] = throw_die() + throw_die();
  }

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = create_queue(context, device, 0);
  char options[32];
  snprintf(options, sizeof options, "-D BINS=%d", BINS);
  cl_program program = build_program(context, device, source, options);
  cl_kernel kernel = clCreateKernel(program, "histogram", &status);
  CHECK(status);

  size_t group_size;
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof group_size,
                                 &group_size, NULL));
  const size_t work_items = 16 * group_size;
  printf("%zu work-items in groups of %zu\n", work_items, group_size);

  cl_uint bins[BINS];
  const cl_uint zero = 0;
  cl_mem sums_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof sums, NULL, &status);
  CHECK(status);
  cl_mem bins_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof bins, NULL, &status);
  CHECK(status);
  CHECK(clEnqueueWriteBuffer(queue, sums_buffer, CL_FALSE, 0, sizeof sums, sums, 0, NULL, NULL));
  CHECK(clEnqueueFillBuffer(queue, bins_buffer, &zero, sizeof zero, 0, sizeof bins, 0, NULL, NULL));

  const cl_uint count = THROWS;
  CHECK(clSetKernelArg(kernel, 0, sizeof sums_buffer, &sums_buffer));
  CHECK(clSetKernelArg(kernel, 1, sizeof count, &count));
  CHECK(clSetKernelArg(kernel, 2, sizeof bins_buffer, &bins_buffer));
  CHECK(clSetKernelArg(kernel, 3, sizeof bins, NULL));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, &group_size, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, bins_buffer, CL_TRUE, 0, sizeof bins, bins, 0, NULL, NULL));
  print_bins(bins);

  CHECK(clReleaseMemObject(bins_buffer));
  CHECK(clReleaseMemObject(sums_buffer));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
