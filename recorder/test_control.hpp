// The recorder as the testing library starts and ends it, once for each cassette.
#pragma once

#include <functional>

#include "icd/test_control.hpp"

namespace clmimic {

const TestControl& recorders_test_control();

// icd_entry.cpp defines it. It records the finding of the platforms, and leads their handles to `table`.
void start_recording(const std::function<std::vector<RealPlatform>()>& find, const cl_icd_dispatch& table);

}  // namespace clmimic
