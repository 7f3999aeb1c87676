// MOCK_FAULT, which features.hpp describes.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "objects.hpp"

namespace mock {

cl_int fault(std::string_view call) {
  const char* setting = std::getenv("MOCK_FAULT");
  const std::string rule = setting != nullptr ? setting : "";
  if (rule.substr(0, rule.find('@')) != call) {
    return CL_SUCCESS;
  }
  static int calls = 0;
  if (++calls != std::stoi(rule.substr(call.size() + 1))) {
    return CL_SUCCESS;
  }

  const std::string result = rule.substr(rule.find('=') + 1);
  if (result == "segfault") {
    std::raise(SIGSEGV);
  } else if (result == "abort") {
    std::abort();
  } else if (result == "hang") {
    dprintf(STDOUT_FILENO, "hanging %d\n", getpid());
    for (;;) {
      pause();
    }
  }
  return std::stoi(result);
}

}  // namespace mock
