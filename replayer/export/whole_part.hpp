// Exporting what can be read of a damaged trace.
#pragma once

#include "icd/report.hpp"

namespace clmimic::exporting {

// Returns why `read` stopped early, or nothing. A failure to write is not the trace's doing, and is passed on.
template <typename Read>
std::string read_whole_part(Read&& read) {
  try {
    read();
  } catch (const SystemFailure&) {
    throw;
  } catch (const Failure& damage) {
    return damage.what();
  }
  return {};
}

}  // namespace clmimic::exporting
