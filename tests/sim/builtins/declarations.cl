// Preprocessed into the list of built-in functions that overloads_test.cpp goes through.

#include <opencl-c-base.h>

// That header turns on every extension that it knows. These are the ones that the simulator does not offer.
#undef cl_ext_float_atomics
#undef cl_khr_extended_bit_ops
#undef cl_khr_kernel_clock
#undef cl_khr_subgroup_rotate
#undef __opencl_c_integer_dot_product_input_4x8bit
#undef __opencl_c_integer_dot_product_input_4x8bit_packed
#undef __opencl_c_kernel_clock_scope_device
#undef __opencl_c_kernel_clock_scope_sub_group
#undef __opencl_c_kernel_clock_scope_work_group

#include <opencl-c.h>
