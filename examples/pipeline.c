// Overlaps transfers on one queue with kernels on another, without blocking until the end.
// A user event starts the whole batch, callbacks count the finished kernels, and the device's clock times them.

#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

#include "support.h"

#define CHUNKS 3
#define COUNT 2048

static const char* const source =
    "kernel void collatz(global uint* values) {\n"
    "  size_t i = get_global_id(0);\n"
    "  uint steps = 0;\n"
    "  for (uint n = values[i]; n > 1; ++steps) {\n"
    "    n = n % 2 ? 3 * n + 1 : n / 2;\n"
    "  }\n"
    "  values[i] = steps;\n"
    "}\n";

struct Chunk {
  cl_uint numbers[COUNT];
  cl_mem buffer;
  cl_uint* steps;  // Mapped; readable once `mapped` is complete.
  cl_event uploaded;
  cl_event computed;
  cl_event mapped;
};

static atomic_int finished_kernels;

static void CL_CALLBACK count_kernel(cl_event event, cl_int status, void* data) {
  (void)event;
  (void)data;
  CHECK(status);
  atomic_fetch_add(&finished_kernels, 1);
}

static void upload(struct Chunk* chunk, cl_context context, cl_command_queue queue, cl_event start) {
  cl_int status;
  chunk->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof chunk->numbers, NULL, &status);
  CHECK(status);
  CHECK(clEnqueueWriteBuffer(queue, chunk->buffer, CL_FALSE, 0, sizeof chunk->numbers, chunk->numbers, 1, &start,
                             &chunk->uploaded));
}

static void compute(struct Chunk* chunk, cl_kernel kernel, cl_command_queue queue) {
  const size_t work_items = COUNT;
  CHECK(clSetKernelArg(kernel, 0, sizeof chunk->buffer, &chunk->buffer));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 1, &chunk->uploaded, &chunk->computed));
  CHECK(clSetEventCallback(chunk->computed, CL_COMPLETE, count_kernel, NULL));
}

static void map(struct Chunk* chunk, cl_command_queue queue) {
  cl_int status;
  chunk->steps = clEnqueueMapBuffer(queue, chunk->buffer, CL_FALSE, CL_MAP_READ, 0, sizeof chunk->numbers, 1,
                                    &chunk->computed, &chunk->mapped, &status);
  CHECK(status);
}

static void report(const struct Chunk* chunk) {
  CHECK(clWaitForEvents(1, &chunk->mapped));
  int longest = 0;
  for (int i = 0; i < COUNT; ++i) {
    if (chunk->steps[i] > chunk->steps[longest]) {
      longest = i;
    }
  }

  cl_ulong start;
  cl_ulong end;
  CHECK(clGetEventProfilingInfo(chunk->computed, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  CHECK(clGetEventProfilingInfo(chunk->computed, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  printf("%u takes %u steps, the most up to %u (kernel: %llu ns)\n", chunk->numbers[longest], chunk->steps[longest],
         chunk->numbers[COUNT - 1], (unsigned long long)(end - start));
}

static void release(struct Chunk* chunk, cl_command_queue queue) {
  CHECK(clEnqueueUnmapMemObject(queue, chunk->buffer, chunk->steps, 0, NULL, NULL));
  CHECK(clReleaseEvent(chunk->mapped));
  CHECK(clReleaseEvent(chunk->computed));
  CHECK(clReleaseEvent(chunk->uploaded));
  CHECK(clReleaseMemObject(chunk->buffer));
}

int main(void) {
  static struct Chunk chunks[CHUNKS];
  for (int i = 0; i < CHUNKS * COUNT; ++i) {
    chunks[i / COUNT].numbers[i % COUNT] = (cl_uint)i + 1;
  }

  cl_int status;
  cl_device_id device = choose_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  cl_command_queue kernels = create_queue(context, device, CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue transfers = create_queue(context, device, 0);
  cl_program program = build_program(context, device, source, NULL);
  cl_kernel kernel = clCreateKernel(program, "collatz", &status);
  CHECK(status);
  cl_event start = clCreateUserEvent(context, &status);
  CHECK(status);

  for (int i = 0; i < CHUNKS; ++i) {
    upload(&chunks[i], context, transfers, start);
    compute(&chunks[i], kernel, kernels);
  }
  for (int i = 0; i < CHUNKS; ++i) {
    map(&chunks[i], transfers);
  }
  CHECK(clSetUserEventStatus(start, CL_COMPLETE));
  CHECK(clFlush(transfers));
  CHECK(clFlush(kernels));

  for (int i = 0; i < CHUNKS; ++i) {
    report(&chunks[i]);
    release(&chunks[i], transfers);
  }
  CHECK(clFinish(transfers));

  // A driver may call back from a thread of its own, after the wait has returned.
  while (atomic_load(&finished_kernels) < CHUNKS) {
    thrd_yield();
  }
  printf("%d kernels called back\n", atomic_load(&finished_kernels));

  CHECK(clReleaseEvent(start));
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseProgram(program));
  CHECK(clReleaseCommandQueue(transfers));
  CHECK(clReleaseCommandQueue(kernels));
  CHECK(clReleaseContext(context));
  return 0;
}
