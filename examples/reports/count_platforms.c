// Makes the first call of nearly every OpenCL program, and checks it. One driver crashed in it.

#include <CL/cl.h>
#include <stdio.h>

int main(void) {
  puts("asking for the platforms");
  fflush(stdout);

  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, NULL, &count);
  printf("clGetPlatformIDs returned %d, with %u platforms\n", status, count);
  return status == CL_SUCCESS ? 0 : 1;
}
