#include "sim/runtime/programs/compiler.hpp"

#include <fcntl.h>

#include <algorithm>

#include "icd/bytes.hpp"
#include "icd/file.hpp"
#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "sim/runtime/core/host_watch.hpp"
#include "sim/runtime/programs/compiler_process.hpp"
#include "sim/runtime/programs/disk_cache.hpp"

namespace clmimic::sim {
namespace {

Digest state_of(const FileAnswer& file) {
  return file.kind == FileAnswer::Kind::file ? digest_of(file.text) : Digest{static_cast<std::uint64_t>(file.kind), 0};
}

bool is_unchanged(const Dependency& dependency) { return state_of(find_file(dependency.path)) == dependency.state; }

std::optional<Outcome> find_outcome(const DiskCache& cache, const Digest& key, bool ignores_headers) {
  const std::optional<std::string> entry = cache.find(key);
  std::optional<Compilation> earlier = entry ? decode<Compilation>(*entry) : std::nullopt;
  if (earlier && ((ignores_headers && !is_sealed_mode() && earlier->outcome.has_succeeded) ||
                  std::ranges::all_of(earlier->dependencies, is_unchanged))) {
    return std::move(earlier->outcome);
  }
  return std::nullopt;
}

}  // namespace

FileAnswer find_file(const std::string& path) {
  struct stat status{};
  if (is_sealed_mode() || stat(path.c_str(), &status) != 0) {
    return {};
  }
  if (S_ISDIR(status.st_mode)) {
    return {FileAnswer::Kind::directory, "", status.st_dev, status.st_ino};
  }
  try {
    std::string text(S_ISREG(status.st_mode) ? status.st_size : 0, '\0');
    if (!S_ISREG(status.st_mode) || !File(path, O_RDONLY).read_at(0, text)) {
      return {};
    }
    return {FileAnswer::Kind::file, std::move(text), status.st_dev, status.st_ino};
  } catch (const SystemFailure&) {
    return {};
  }
}

Digest stamp_for(std::string_view encoded) {
  return digest_of(bytes_of(std::array{compiler_identity(), digest_of(encoded)}));
}

Outcome run_compiler(const Request& request, std::string_view bitcode) {
  return consult_compiler(request, false, bitcode).outcome;
}

std::optional<Outcome> cached_outcome(const Request& request) {
  return find_outcome(DiskCache(), stamp_for(encode(request)), false);
}

CompilerAnswer consult_compiler(const Request& request, bool ignores_headers, std::string_view bitcode) {
  const SimulatorAtWork at_work;
  const std::string encoded = encode(request);
  const Digest key = stamp_for(encoded);
  const DiskCache cache;
  if (std::optional<Outcome> earlier = find_outcome(cache, key, ignores_headers)) {
    return {std::move(*earlier), key, true};
  }

  Compilation compilation;
  const auto find_and_note = [&](const std::string& path) {
    FileAnswer file = find_file(path);
    compilation.dependencies.push_back({path, state_of(file)});
    return file;
  };
  compilation.outcome = ask_compiler({encoded, find_and_note, bitcode});
  if (compilation.outcome.is_repeatable) {
    cache.store(key, encode(compilation));
  }
  return {std::move(compilation.outcome), key};
}

}  // namespace clmimic::sim
