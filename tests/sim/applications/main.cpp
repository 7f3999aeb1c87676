// Runs one of the bugs, or its corrected twin, on whatever driver the loader finds.

#include <iostream>

#include "tests/sim/applications/bugs.hpp"

namespace {

int run(const simtest::Bug& bug, bool corrected) {
  try {
    bug.run(corrected);
    std::cout << "right\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const bool corrected = arguments.size() == 2 && arguments[1] == "corrected";
  std::string names;
  for (const auto bugs :
       {simtest::kernel_bugs(), simtest::host_bugs(), simtest::portability_bugs(), simtest::luck_bugs()}) {
    for (const simtest::Bug& bug : bugs) {
      if ((arguments.size() == 1 || corrected) && arguments[0] == bug.name) {
        return run(bug, corrected);
      }
      names.append("  ").append(bug.name).append("\n");
    }
  }
  std::cerr << "usage: application-bugs NAME [corrected], where NAME is one of\n" << names;
  return 2;
}
