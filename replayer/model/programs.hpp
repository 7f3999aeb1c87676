// How programs and kernels get their identities.
#pragma once

#include "replayer/model/model.hpp"

namespace clmimic {

// What a call that makes or builds a program contributes, apart from its context, devices and callback.
void add_code(Model& model, const Call& call, const Code& code, Fingerprint& key);

std::shared_ptr<Program> make_program(Model& model, const Call& call, Code& code);
void apply_build(Model& model, const Call& call, const Code& code);
void specialise(Model& model, const Call& call);

std::shared_ptr<Kernel> make_kernel(const std::shared_ptr<Program>& program, std::string name);

}  // namespace clmimic
