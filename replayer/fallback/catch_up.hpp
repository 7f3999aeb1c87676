// Issues what still matters of the log, which leaves every living object but the events in the simulator.
#pragma once

#include "replayer/fallback/binaries.hpp"
#include "replayer/fallback/history.hpp"
#include "replayer/fallback/stand_ins.hpp"

namespace clmimic::fallback {

// The objects that the simulator could not make, each with the reason. They do no harm until they are used.
using LostObjects = std::unordered_map<Word, std::string>;

// Throws a Failure if some contents can't be had.
LostObjects catch_up(History& history, Driver& driver, Binaries& binaries, StandIns& stand_ins);

}  // namespace clmimic::fallback
