// A library that `careless` loads, and closes before its mistake.

#include <CL/cl.h>
#include <stdlib.h>

__attribute__((visibility("default"))) cl_mem plugin_buffer(cl_context context) {
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * sizeof(cl_int), NULL, NULL);  // [in plugin]
  if (buffer == NULL) {
    abort();
  }
  return buffer;
}
