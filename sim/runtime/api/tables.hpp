// Each of these puts the entry points of one file into the dispatch table.
#pragma once

#include <CL/cl_icd.h>

namespace clmimic::sim {

void add_device_entries(cl_icd_dispatch& table);
void add_query_entries(cl_icd_dispatch& table);
void add_extension_function_entries(cl_icd_dispatch& table);
void add_sub_device_entries(cl_icd_dispatch& table);
void add_context_entries(cl_icd_dispatch& table);
void add_queue_entries(cl_icd_dispatch& table);
void add_event_entries(cl_icd_dispatch& table);
void add_profiling_entries(cl_icd_dispatch& table);
void add_buffer_entries(cl_icd_dispatch& table);
void add_image_entries(cl_icd_dispatch& table);
void add_image_query_entries(cl_icd_dispatch& table);
void add_pipe_entries(cl_icd_dispatch& table);
void add_sampler_entries(cl_icd_dispatch& table);
void add_transfer_entries(cl_icd_dispatch& table);
void add_image_transfer_entries(cl_icd_dispatch& table);
void add_svm_entries(cl_icd_dispatch& table);
void add_native_kernel_entries(cl_icd_dispatch& table);
void add_absent_feature_entries(cl_icd_dispatch& table);

// Programs, kernels and launches, from sim/runtime/programs.
void add_program_entries(cl_icd_dispatch& table);

}  // namespace clmimic::sim
