// What every example needs before it can show anything: a device, a built program, error checks.
#pragma once

#include <CL/cl.h>

// Ends the program unless `status`, a call or the code that it stored, is CL_SUCCESS.
#define CHECK(status) check_status((status), __FILE__, __LINE__)
void check_status(cl_int status, const char* file, int line);

// Returns the first GPU, or else the first device of any kind, and prints its name.
cl_device_id choose_device(void);

// With the call that the platform's version of OpenCL has for it.
cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags);

// Builds `source`, or prints the build log and ends the program.
cl_program build_program(cl_context context, cl_device_id device, const char* source, const char* options);
