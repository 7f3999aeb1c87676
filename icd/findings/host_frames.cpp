#include "icd/findings/host_frames.hpp"

#include <backtrace.h>
#include <cxxabi.h>
#include <link.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "icd/call_table.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

// A line in a small helper says little without its callers.
constexpr std::size_t most_frames_shown = 3;

struct Loadings {
  std::uint64_t count = 0;
  std::uintptr_t programs_base = 0;
};

Loadings loadings_so_far() {
  Loadings loadings;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t /*size*/, void* data) {
        *static_cast<Loadings*>(data) = {first->dlpi_adds, first->dlpi_addr};
        return 1;
      },
      &loadings);
  return loadings;
}

// What can't be read is shown as an offset.
void ignore_error(void* /*data*/, const char* /*message*/, int /*error*/) {}

backtrace_state* new_state(const char* program) { return backtrace_create_state(program, 0, ignore_error, nullptr); }

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// The loader may be linked into the program, and a project may have its own copy of Khronos' C++ wrapper.
bool is_wrapper(const HostFrame& frame) {
  const fs::path file = fs::path(frame.file).lexically_normal();
  const fs::path name = file.filename();
  return starts_with_any(file.native(), {"/usr/include/", "/usr/lib/", "/usr/local/include/"}) ||
         file.native().find("/include/c++/") != std::string::npos || name == "opencl.hpp" || name == "cl2.hpp" ||
         name == "cl.hpp" || frame.function == "_start" || find_call(frame.function) != nullptr ||
         starts_with_any(frame.function, {"_ZN2cl", "_ZNK2cl", "_ZSt", "_ZNSt", "_ZNKSt"});
}

// Without its result's type, its template's arguments and its parameters.
std::string plain_name(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  std::string name = demangled ? demangled.get() : symbol;
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous)) {
    name.erase(at, anonymous.size());
  }
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '(' && depth == 0) {
      break;
    }
    depth += letter == '<' ? 1 : 0;
    plain.append(depth == 0 ? 1 : 0, letter);
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  return printable(plain.substr(plain.rfind(' ') + 1));
}

// The reader wants a line of the program, and of a library with no lines only the function that led into it.
void keep_most_telling(std::vector<HostFrame>& frames, const std::string& program) {
  std::vector<HostFrame> kept;
  for (HostFrame& frame : frames) {
    const bool is_same_library = !kept.empty() && kept.back().line == 0 && frame.line == 0 &&
                                 kept.back().library == frame.library && frame.library != program;
    if (!is_same_library) {
      kept.push_back(std::move(frame));
    } else if (!frame.function.empty()) {
      kept.back() = std::move(frame);
    }
  }
  const auto first_line = std::ranges::find_if(kept, [](const HostFrame& frame) { return frame.line != 0; });
  if (first_line != kept.end() && std::cmp_greater_equal(first_line - kept.begin(), most_frames_shown)) {
    kept[most_frames_shown - 1] = *first_line;
  }
  // Callers with no line add little to one that has it.
  const auto has_no_line = [](const HostFrame& frame) { return frame.line == 0; };
  kept.erase(std::remove_if(std::ranges::find_if_not(kept, has_no_line), kept.end(), has_no_line), kept.end());
  kept.resize(std::min(kept.size(), most_frames_shown));
  frames = std::move(kept);
}

}  // namespace

Symboliser::Reader Symboliser::reader_for(const ReturnAddress& frame) {
  const Library& library = *frame.library;
  const auto [known, is_new] = readers_.try_emplace(&library);
  if (!is_new) {
    return known->second;
  }
  const Loadings loadings = loadings_so_far();
  if (!library.is_loaded_at(frame.address - 1)) {
    // libbacktrace reads whichever file it is told is the program, and places that where the program is.
    return known->second = {new_state(library.path.c_str()), loadings.programs_base};
  }
  if (std::exchange(loadings_known_, loadings.count) != loadings.count) {
    newest_state_ = new_state(nullptr);
  }
  return known->second = {newest_state_, library.base};
}

std::vector<HostFrame> Symboliser::frames_at(const ReturnAddress& frame) {
  // The call is the instruction before.
  const std::uintptr_t offset = frame.address - 1 - frame.library->base;
  const Reader reader = reader_for(frame);
  std::vector<HostFrame> frames;
  const auto take_line = [](void* data, std::uintptr_t /*address*/, const char* file, int line, const char* function) {
    HostFrame& taken = static_cast<std::vector<HostFrame>*>(data)->emplace_back();
    taken.file = file == nullptr ? "" : file;
    taken.line = file == nullptr ? 0 : line;
    taken.function = function == nullptr ? "" : function;
    return 0;
  };
  const auto take_symbol = [](void* data, std::uintptr_t /*address*/, const char* name, std::uintptr_t /*start*/,
                              std::uintptr_t /*size*/) {
    static_cast<HostFrame*>(data)->function = name == nullptr ? "" : name;
  };
  if (reader.state != nullptr) {
    backtrace_pcinfo(reader.state, reader.base + offset, take_line, ignore_error, &frames);
  }
  frames.resize(std::max<std::size_t>(frames.size(), 1));
  if (reader.state != nullptr && frames.back().function.empty()) {
    backtrace_syminfo(reader.state, reader.base + offset, take_symbol, ignore_error, &frames.back());
  }
  for (HostFrame& found : frames) {
    found.library = frame.library->file();
    found.offset = offset;
  }
  return frames;
}

std::vector<HostFrame> Symboliser::telling_frames(CallStack stack) {
  if (is_recorded_call(stack)) {
    const std::uint32_t number = static_cast<std::uint32_t>(stack) - recorded_call_mark;
    return {{"", 0, fmt::format("call #{}{}", settings::recorded_process.value(), number), "", 0}};
  }
  std::vector<HostFrame> frames;
  for (const ReturnAddress& address : addresses_of(stack)) {
    if (address.library != nullptr && !address.library->is_of_system()) {
      std::ranges::remove_copy_if(frames_at(address), std::back_inserter(frames), is_wrapper);
    }
  }
  keep_most_telling(frames, Library().file());
  for (HostFrame& frame : frames) {
    frame.file = shown_path(frame.file);
    frame.function = plain_name(frame.function);
    frame.library = shown_path(frame.library);
  }
  return frames;
}

std::string Symboliser::shown_path(const fs::path& path) const {
  std::error_code error;
  const fs::path real = path.is_absolute() ? fs::weakly_canonical(path, error) : path;
  const fs::path normal = (error ? path : real).lexically_normal();
  const fs::path below = normal.lexically_relative(root_);
  return printable((below.empty() || *below.begin() == ".." ? normal : below).native());
}

}  // namespace clmimic
