// clmimic's libraries lie side by side, in a build tree and in an installed one.
#pragma once

#include <dlfcn.h>

#include <filesystem>

#include "icd/report.hpp"

namespace clmimic {

// The file that this code is in may have been loaded by a relative path, so ask before the program changes directory.
inline std::filesystem::path directory_of_libraries() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&directory_of_libraries), &self);
  std::error_code gone;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(self.dli_fname, gone), gone).parent_path();
}

// Loads the library for good. Throws a Failure.
inline void* symbol_in(const std::filesystem::path& library, const char* name) {
  void* loaded = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = loaded == nullptr ? nullptr : dlsym(loaded, name);
  if (symbol == nullptr) {
    throw Failure(fmt::format("cannot load {}: {}", library.filename().native(), dlerror()));
  }
  return symbol;
}

}  // namespace clmimic
