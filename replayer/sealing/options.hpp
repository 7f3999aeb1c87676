// Keeps the build options that can't name a file or load code, however a driver splits them.
#pragma once

#include "replayer/sealing/sealing.hpp"

namespace clmimic::sealing {

struct SiftedOptions {
  SealedOptions kept;
  // The macros that would need quoting, as lines to go before the source. Drivers disagree on what quotes protect.
  std::string directives;
};

SiftedOptions sift_options(std::string_view options);

}  // namespace clmimic::sealing
