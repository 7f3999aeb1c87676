// Halves a picture three times, and prints each thumbnail's brightness. docs/bug-reports.md hunts its one mistake.
//
// Usage: example-thumbnails [fixed]

#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define WIDTH 200
#define HEIGHT 120
#define THUMBNAILS 3

// The mistake is in FOUR_PIXELS.
#define SOURCE(FOUR_PIXELS)                                                     \
  "kernel void to_float(global const uchar* bytes, global float* pixels) {\n"   \
  "  pixels[get_global_id(0)] = bytes[get_global_id(0)];\n"                     \
  "}\n"                                                                         \
  "\n"                                                                          \
  "kernel void count_dark(global const uchar* bytes, global uint* dark) {\n"    \
  "  if (bytes[get_global_id(0)] < 32) atomic_inc(dark);\n"                     \
  "}\n"                                                                         \
  "\n"                                                                          \
  "float4 four_pixels(global const float* first) {\n"                           \
  "  return " FOUR_PIXELS                                                       \
  ";\n"                                                                         \
  "}\n"                                                                         \
  "\n"                                                                          \
  "kernel void halve(global const float* in, global float* out, int width) {\n" \
  "  const int x = min(4 * (int)get_global_id(0), width - 4);\n"                \
  "  const int y = get_global_id(1);\n"                                         \
  "  global const float* top = in + 2 * y * width + x;\n"                       \
  "  const float4 sums = four_pixels(top) + four_pixels(top + width);\n"        \
  "  vstore2((sums.even + sums.odd) / 4, 0, out + y * (width / 2) + x / 2);\n"  \
  "}\n"

static cl_mem create_buffer(cl_context context, size_t size, void* contents) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(context, contents != NULL ? CL_MEM_COPY_HOST_PTR : 0, size, contents, &status);
  CHECK(status);
  return buffer;
}

static cl_kernel create_kernel(cl_program program, const char* name) {
  cl_int status;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  CHECK(status);
  return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_mem in, cl_mem out, size_t columns, size_t rows) {
  const size_t range[] = {columns, rows};
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL));
}

static void print_brightness(cl_command_queue queue, cl_mem thumbnail, int width, int height) {
  static float pixels[WIDTH * HEIGHT];
  CHECK(clEnqueueReadBuffer(queue, thumbnail, CL_TRUE, 0, sizeof(float) * width * height, pixels, 0, NULL, NULL));
  double sum = 0;
  for (int i = 0; i < width * height; ++i) {
    sum += pixels[i];
  }
  printf("%d x %d: brightness %.2f\n", width, height, sum / (width * height));
}

int main(int argc, char** argv) {
  (void)argv;
  const char* source = argc > 1 ? SOURCE("vload4(0, first)") : SOURCE("*(global const float4*)first");
  static unsigned char picture[WIDTH * HEIGHT];
  const size_t size = sizeof picture;
  for (size_t i = 0; i < size; ++i) {
    picture[i] = (unsigned char)(i % WIDTH ^ i / WIDTH);
  }

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = create_queue(context, device, 0);
  cl_program program = build_program(context, device, source, NULL);
  cl_kernel to_float = create_kernel(program, "to_float");
  cl_kernel count_dark = create_kernel(program, "count_dark");
  cl_kernel halve = create_kernel(program, "halve");

  cl_uint dark = 0;
  cl_mem bytes = create_buffer(context, size, picture);
  cl_mem counter = create_buffer(context, sizeof dark, &dark);
  launch(queue, count_dark, bytes, counter, size, 1);
  CHECK(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof dark, &dark, 0, NULL, NULL));
  printf("%u dark pixels\n", dark);

  cl_mem larger = create_buffer(context, sizeof(float) * size, NULL);
  launch(queue, to_float, bytes, larger, size, 1);
  for (int level = 0; level < THUMBNAILS; ++level) {
    const cl_int width = WIDTH >> level;
    const int height = HEIGHT >> level;
    cl_mem smaller = create_buffer(context, sizeof(float) * width * height / 4, NULL);
    CHECK(clSetKernelArg(halve, 2, sizeof width, &width));
    launch(queue, halve, larger, smaller, (width + 3) / 4, height / 2);
    CHECK(clFinish(queue));
    print_brightness(queue, smaller, width / 2, height / 2);
    CHECK(clReleaseMemObject(larger));
    larger = smaller;
  }

  CHECK(clReleaseMemObject(larger));
  CHECK(clReleaseMemObject(counter));
  CHECK(clReleaseMemObject(bytes));
  CHECK(clReleaseKernel(halve));
  CHECK(clReleaseKernel(count_dark));
  CHECK(clReleaseKernel(to_float));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
