#include "tests/sim/support/simulator.hpp"
