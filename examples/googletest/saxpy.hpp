// The code under test. It calls plain OpenCL, and knows nothing of clmimic.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

struct OpenClError : std::runtime_error {
  explicit OpenClError(int code) : std::runtime_error("OpenCL error " + std::to_string(code)) {}
};

// Returns factor * x + y, for each element of y.
std::vector<float> saxpy(float factor, std::vector<float> x, std::vector<float> y);
