// Blurs a picture of a ring with images and a sampler, and prints the result as text.

#include <stdio.h>

#include "support.h"

#define WIDTH 48
#define HEIGHT 20
#define CHANNELS 4

// Sampling at a pixel's four corners with a linear filter gives a 3 x 3 Gaussian in four reads.
static const char* const source =
    "kernel void blur(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {\n"
    "  int2 pixel = (int2)(get_global_id(0), get_global_id(1));\n"
    "  float2 corner = convert_float2(pixel);\n"
    "  float4 sum = read_imagef(in, sampler, corner) +\n"
    "               read_imagef(in, sampler, corner + (float2)(1, 0)) +\n"
    "               read_imagef(in, sampler, corner + (float2)(0, 1)) +\n"
    "               read_imagef(in, sampler, corner + (float2)(1, 1));\n"
    "  write_imagef(out, pixel, sum / 4);\n"
    "}\n";

static cl_uchar picture[HEIGHT][WIDTH][CHANNELS];

static void draw_ring(void) {
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      // A character is about twice as tall as it is wide.
      const int dx = x - WIDTH / 2;
      const int dy = 2 * (y - HEIGHT / 2);
      const int squared = dx * dx + dy * dy;
      for (int channel = 0; channel < CHANNELS; ++channel) {
        picture[y][x][channel] = squared > 10 * 10 && squared < 16 * 16 ? 255 : 0;
      }
    }
  }
}

static void print_picture(void) {
  static const char shades[] = " .:-=+*#";
  for (int y = 0; y < HEIGHT; ++y) {
    putchar('|');
    for (int x = 0; x < WIDTH; ++x) {
      putchar(shades[picture[y][x][0] / 32]);
    }
    puts("|");
  }
}

int main(void) {
  draw_ring();

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue queue = create_queue(context, device, 0);
  cl_program program = build_program(context, device, source, NULL);
  cl_kernel kernel = clCreateKernel(program, "blur", &status);
  CHECK(status);

  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
  cl_mem in = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, picture, &status);
  CHECK(status);
  cl_mem out = clCreateImage(context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, &status);
  CHECK(status);
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, &status);
  CHECK(status);

  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {WIDTH, HEIGHT, 1};
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, region, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadImage(queue, out, CL_TRUE, origin, region, 0, 0, picture, 0, NULL, NULL));
  print_picture();

  CHECK(clReleaseSampler(sampler));
  CHECK(clReleaseMemObject(out));
  CHECK(clReleaseMemObject(in));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clReleaseContext(context));
  return 0;
}
