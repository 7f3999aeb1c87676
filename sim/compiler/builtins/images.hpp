// The read_image, write_image and get_image functions, in terms of the engine's image primitives.
#pragma once

#include <llvm/IR/Function.h>

namespace clmimic::sim {

// False for the forms that take a mipmap level or a multi-sample image.
bool is_image_builtin(const llvm::Function& declaration);

// Gives a body to a declaration that is_image_builtin accepts.
void define_image_builtin(llvm::Function& declaration);

}  // namespace clmimic::sim
