// The mock driver as a program sees it.
//
// It has the platforms "Mock Alpha" (devices "Alpha GPU" and "Alpha Accelerator") and "Mock Beta" ("Beta CPU"), runs
// each command during its call, and has no compiler. It refuses any handle that it did not make.
//
// MOCK_FAULT=CALL@N=RESULT spoils the Nth such call. RESULT is an error code, "segfault", "abort" or "hang"; before it
// hangs, the driver prints "hanging" and the process id.
#pragma once

#include <CL/cl.h>

#include <cstddef>

namespace mock {

// A larger buffer is refused, and the context's callback is told.
inline constexpr std::size_t max_allocation = std::size_t{1} << 26;

// An extension function that no recorder can know.
inline constexpr const char* concatenate_buffers_name = "clConcatenateBuffersMOCK";
using ConcatenateBuffers = cl_mem (*)(cl_context context, cl_uint count, const cl_mem* buffers, cl_int* status);

// The driver's IL. Its one kernel adds `amount` and specialization constant 0 to each word of a buffer.
struct Module {
  cl_uint magic;
  cl_uint amount;
};
inline constexpr cl_uint il_magic = 0x4b434f4d;
inline constexpr const char* kernel_name = "increase";

}  // namespace mock
