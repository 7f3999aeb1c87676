// Times a switch of profile inside a test process: from the end of one use to the first device of the next.
//
// Usage: bench-switch-profiles ROUNDS PROFILE...
// For each switch it prints the profile and the milliseconds. The first also loads the simulator and the ICD loader.

#include <CL/cl.h>
#include <clmimic/testing.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  const int rounds = argc > 1 ? std::atoi(argv[1]) : 0;
  for (int round = 0; round < rounds; ++round) {
    for (int index = 2; index < argc; ++index) {
      const auto start = std::chrono::steady_clock::now();
      clmimic_end_use();
      if (clmimic_use_profile(argv[index]) != 0) {
        std::fprintf(stderr, "%s\n", clmimic_error());
        return 1;
      }
      cl_platform_id platform = nullptr;
      cl_device_id device = nullptr;
      if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
          clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) {
        std::fprintf(stderr, "%s has no device\n", argv[index]);
        return 1;
      }
      const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
      std::printf("%s %f\n", argv[index], taken.count());
      // So that the next switch has a driver to end that has been used.
      clReleaseContext(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    }
  }
}
