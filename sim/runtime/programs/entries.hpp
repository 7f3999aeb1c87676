// The parts of add_program_entries.
#pragma once

#include <CL/cl_icd.h>

namespace clmimic::sim {

void add_program_query_entries(cl_icd_dispatch& table);
void add_build_entries(cl_icd_dispatch& table);
void add_link_entries(cl_icd_dispatch& table);
void add_kernel_entries(cl_icd_dispatch& table);
void add_argument_entries(cl_icd_dispatch& table);
void add_launch_entries(cl_icd_dispatch& table);

}  // namespace clmimic::sim
