// Built with LeakSanitizer. It loses no memory of its own, and keeps its handles to the end.
// With no argument it makes no call, which shows whether the sanitizer works on this machine.

#include <CL/cl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void CL_CALLBACK ignore(cl_event event, cl_int status, void* data) { (void)event, (void)status, (void)data; }

int main(int argc, char** argv) {
  if (argc < 2) {
    return 0;
  }
  const char* source = "kernel void fill(global int* out) { out[get_global_id(0)] = 1; }";
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device = NULL;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "fill", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * sizeof(cl_int), NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);

  const size_t items = strcmp(argv[1], "overrun") == 0 ? 5 : 4;
  cl_event launched = NULL;
  if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &launched) != CL_SUCCESS) {
    return 1;
  }
  clFinish(queue);
  if (strcmp(argv[1], "fork") != 0) {
    return clSetEventCallback(launched, CL_COMPLETE, ignore, NULL);
  }
  int status = 0;
  if (fork() != 0) {
    wait(&status);
  }
  return status != 0;
}
