// What the ICD that the loader loads asks of the testing library, which does all the work.
#pragma once

#include <span>

#include "icd/opencl.hpp"

namespace clmimic::testing {

constexpr const char* library_file = "libclmimic-testing.so";
constexpr const char* icd_file = "libclmimic-testing-icd.so";

struct IcdLink {
  // The library exports one of these under this name. It is no part of the C interface.
  static constexpr const char* name = "clmimic_private_icd_link";

  std::span<const cl_platform_id> (*list_platforms)(bool is_layer_coming);
  // As in icd/layer.hpp.
  const cl_icd_dispatch* (*open_layer)(const cl_icd_dispatch& loader);
};

}  // namespace clmimic::testing
