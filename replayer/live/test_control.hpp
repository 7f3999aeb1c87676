// The replayer as the testing library starts and ends it, once for each cassette.
#pragma once

#include "icd/test_control.hpp"

namespace clmimic {

const TestControl& replayers_test_control();

// Unwinds a call that would otherwise end the process. The rest of the tests must go on.
struct ReplayStopped {};

// If a test is in charge, this tells it why the replay can't go on, and throws ReplayStopped.
void stop_cassette(int status, std::string_view message);

}  // namespace clmimic
