// Makes calls whose text and values are hard to write as C, and uses a program after its last release.

#include <CL/cl.h>

static const char* source =
    "typedef struct { char tag; float weight; } Item;\n"
    "kernel void pack(global Item* items, Item first, int3 steps, float scale, long least) {\n"
    "  int i = get_global_id(0);\n"
    "  items[i].tag = first.tag + steps.z * i + (least < 0);\n"
    "  items[i].weight = first.weight + scale * i;\n"
    "}\n";

typedef struct {
  cl_char tag;
  cl_float weight;
} Item;

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  clCreateKernel(program,
                 "\"); abort(); /* ?\?/\n%n\\ */ \x1b[2J\xff\x01"
                 "1, // \\",
                 NULL);

  const size_t size = 16 * sizeof(Item);
  const Item first = {3, 0.5F};
  const cl_int3 steps = {{-1, 0, 2}};
  const cl_float scale = 0.1F;
  const cl_long least = CL_LONG_MIN;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 2 * size, NULL, NULL);
  cl_mem half = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, size}, NULL);
  cl_kernel kernel = clCreateKernel(program, "pack", NULL);

  // The kernel keeps its program, whose variable the next program would take.
  clReleaseProgram(program);
  cl_program other = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(other, 0, NULL, "-Dpack=unpack", NULL, NULL);
  clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
  kernel = clCreateKernel(program, "pack", NULL);

  clSetKernelArg(kernel, 0, sizeof(cl_mem), &half);
  clSetKernelArg(kernel, 1, sizeof first, &first);
  clSetKernelArg(kernel, 2, sizeof steps, &steps);
  clSetKernelArg(kernel, 3, sizeof scale, &scale);
  clSetKernelArg(kernel, 4, sizeof least, &least);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, NULL, 0, NULL, NULL);

  // Nothing has written the second half.
  Item all[32];
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof all, all, 0, NULL, NULL) != CL_SUCCESS ||
         all[2].tag != 8;
}
