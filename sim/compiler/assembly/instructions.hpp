// The instruction sets. Each function writes one instruction's code, or throws Invalid or NotSimulated.
#pragma once

#include "sim/compiler/assembly/machine.hpp"

namespace clmimic::sim::assembly {

void translate_ptx(Machine& machine, const Statement& statement);
void translate_gcn(Machine& machine, const Statement& statement);

// ptx_video.cpp: vadd, vadd2, vadd4 and their kind.
void translate_video(Machine& machine, Mnemonic& mnemonic, Operands operands);

}  // namespace clmimic::sim::assembly
