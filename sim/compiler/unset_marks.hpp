// Notes in a module what the uninitialised check needs and only the syntax tree knows: where variables are declared,
// and which bytes of a copied structure are members. lowering/unset_values.hpp gives the form of the notes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace clang {
class ASTConsumer;
}

namespace llvm {
class Module;
}

namespace clmimic::sim {

struct UnsetMarks {
  // By line and size, since that is all that a copy keeps of its source. A byte is one for a member, and else zero.
  std::map<std::pair<unsigned, std::uint64_t>, std::string> copies;
  // Whether a pointer to a structure with padding, in local or global memory, is cast from or to another type.
  bool casts_padding = false;
};

// It must see each declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> make_unset_finder(UnsetMarks& marks);

void apply_unset_marks(const UnsetMarks& marks, llvm::Module& module);

}  // namespace clmimic::sim
