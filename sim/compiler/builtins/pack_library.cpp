// A tool of the build: pack-library BITCODE OUTPUT turns the compiled sim/builtins into library_format.hpp's form.

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <string>
#include <vector>

#include "sim/compiler/builtins/library_format.hpp"
#include "sim/compiler/builtins/signature.hpp"

namespace clmimic::sim {
namespace {

// Keeps only what tells passes how a call may be moved. The rest is about Clang's options, and takes time to read.
void trim_attributes(llvm::Function& function) {
  if (function.isIntrinsic()) {
    return;
  }
  const bool is_pure = function.doesNotAccessMemory();
  function.setAttributes({});
  function.setDoesNotThrow();
  if (is_pure) {
    function.setDoesNotAccessMemory();
    function.setWillReturn();
  } else {
    function.setConvergent();
  }
}

void trim_instructions(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      // Branch weights stay: they stop later passes from turning a rare case into selects.
      instruction.dropUnknownNonDebugMetadata(instruction.isTerminator() ? llvm::LLVMContext::MD_prof
                                                                         : llvm::LLVMContext::MD_dbg);
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        call->setAttributes({});
      }
    }
  }
}

// Takes the function out of its module, and destroys it.
std::string extract(llvm::Function& function) {
  llvm::Module alone("", function.getContext());
  trim_attributes(function);
  trim_instructions(function);
  function.setName("");
  function.setLinkage(llvm::Function::InternalLinkage);
  move_function(function, alone, [&](llvm::Function& callee) {
    if (!callee.isDeclaration()) {
      llvm::report_fatal_error(callee.getName() + " was not inlined", /*gen_crash_diag=*/false);
    }
    trim_attributes(callee);
    return declare_like(callee, alone);
  });
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(alone, stream);
  return bitcode;
}

void write_library(const std::map<std::string, std::string>& functions, llvm::raw_ostream& output) {
  const auto count = static_cast<std::uint32_t>(functions.size());
  const std::size_t start = sizeof count + count * sizeof(LibraryEntry);
  std::string bytes;
  const auto append = [&](const std::string& part) {
    const LibrarySpan span{static_cast<std::uint32_t>(start + bytes.size()), static_cast<std::uint32_t>(part.size())};
    bytes += part;
    return span;
  };

  // The keys go together, so that a search touches few pages.
  std::vector<LibraryEntry> entries(count);
  for (auto entry = entries.begin(); const auto& [key, bitcode] : functions) {
    entry++->key = append(key);
  }
  for (auto entry = entries.begin(); const auto& [key, bitcode] : functions) {
    entry++->bitcode = append(bitcode);
  }
  output.write(reinterpret_cast<const char*>(&count), sizeof count);
  output.write(reinterpret_cast<const char*>(entries.data()), count * sizeof(LibraryEntry));
  output << bytes;
}

void pack(const char* input_path, const char* output_path) {
  const llvm::ExitOnError check("pack-library: ");
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const auto input = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(input_path)));
  const auto library = check(llvm::parseBitcodeFile(*input, context));

  std::map<std::string, std::string> functions;
  for (llvm::Function& function : llvm::make_early_inc_range(*library)) {
    if (!function.isDeclaration()) {
      const std::string key = overload_key(demangle(function.getName()).value());
      functions[key] = extract(function);
    }
  }
  check(llvm::writeToOutput(output_path, [&](llvm::raw_ostream& output) {
    write_library(functions, output);
    return llvm::Error::success();
  }));
}

}  // namespace
}  // namespace clmimic::sim

int main(int argc, char** argv) {
  if (argc != 3) {
    llvm::errs() << "usage: pack-library BITCODE OUTPUT\n";
    return 1;
  }
  try {
    clmimic::sim::pack(argv[1], argv[2]);
  } catch (const std::exception& failure) {
    llvm::errs() << "pack-library: " << failure.what() << "\n";
    return 1;
  }
  return 0;
}
