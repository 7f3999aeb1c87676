// Opens the ICD loader at run time, as OpenCV and hashcat do, and closes it before it exits.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define LOAD(name) api.name = (cl_api_##name)dlsym(loader, #name)

static void require(int condition, const char* step) {
  if (!condition) {
    printf("FAILED: %s\n", step);
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  require(loader != NULL, "dlopen");
  cl_icd_dispatch api;
  LOAD(clGetPlatformIDs);
  LOAD(clGetDeviceIDs);
  LOAD(clCreateContext);
  LOAD(clCreateCommandQueue);
  LOAD(clCreateBuffer);
  LOAD(clEnqueueReadBuffer);
  LOAD(clReleaseMemObject);
  LOAD(clReleaseCommandQueue);
  LOAD(clReleaseContext);

  cl_platform_id platform;
  cl_device_id device;
  require(api.clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS, "clGetPlatformIDs");
  require(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS, "clGetDeviceIDs");
  cl_context context = api.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = api.clCreateCommandQueue(context, device, 0, NULL);

  char sent[] = "there and back";
  char received[sizeof sent] = "";
  cl_mem buffer = api.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sent, sent, NULL);
  require(api.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sent, received, 0, NULL, NULL) == CL_SUCCESS,
          "clEnqueueReadBuffer");
  puts(received);

  api.clReleaseMemObject(buffer);
  api.clReleaseCommandQueue(queue);
  api.clReleaseContext(context);
  return dlclose(loader);
}
