// Describes the first device, and checks no error. On a machine with no platform it prints garbage.

#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_uint compute_units;
  } found;
  // Stands in for whatever was on the stack.
  memset(&found, 0x5a, sizeof found);

  clGetPlatformIDs(1, &found.platform, NULL);
  clGetDeviceIDs(found.platform, CL_DEVICE_TYPE_ALL, 1, &found.device, NULL);
  clGetDeviceInfo(found.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof found.compute_units, &found.compute_units, NULL);
  printf("compute units: %u\n", found.compute_units);
  return 0;
}
