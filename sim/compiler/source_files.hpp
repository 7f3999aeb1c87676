// The file system that Clang sees.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <functional>
#include <span>

#include "sim/program/protocol.hpp"

namespace llvm::vfs {
class FileSystem;
}

namespace clmimic::sim {

using FileFinder = std::function<FileAnswer(const std::string& path)>;

// Embedded headers lie in the current directory, over whatever `find` has there. `find` is asked once for each path.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_source_files(std::span<const SourceFile> headers, FileFinder find);

}  // namespace clmimic::sim
