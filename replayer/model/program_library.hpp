// What is known about program code, shared by the recorded and the live side so that both judge it alike, and once.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "icd/digest.hpp"
#include "icd/source/includes.hpp"
#include "replayer/source/kernel_signatures.hpp"

namespace clmimic {

namespace values {
struct ProgramTypes;
}  // namespace values

// The code that comes with a call: a source, a module or binaries, or the headers that a build reads from disk.
struct Code {
  std::vector<std::string> pieces;
  std::vector<Header> headers;
};

// The result of building, compiling or linking.
struct Build {
  Digest code;
  // Absent where there is no source.
  std::optional<ProgramAnalysis> analysis;
  bool calls_printf = false;
  // Kept from a compilation, for the link to analyse.
  std::vector<std::string> texts;
  std::string options;
  // Kept by a values::Provenance, if a follower has one.
  mutable std::shared_ptr<values::ProgramTypes> types;
};

class ProgramLibrary {
 public:
  enum class Unit : std::uint8_t {
    whole_program,
    // A header, or a source that is compiled to be linked: others may use its trailing constants.
    part,
  };

  // `others` are the texts that are built with it, and `others_digest` stands for their exact bytes.
  Digest digest_of_text(std::string_view text, Unit unit, std::span<const std::string_view> others = {},
                        const Digest& others_digest = {});

  [[nodiscard]] std::shared_ptr<const Build> find_build(const Digest& code) const;
  std::shared_ptr<const Build> add_build(const Digest& code, std::span<const std::string_view> texts,
                                         std::string options, bool will_be_linked);

  // The first word on a binary stands: null says that it was loaded from outside, with nothing known of its source.
  void add_binary(const Digest& binary, std::shared_ptr<const Build> build) {
    binaries_.emplace(binary, std::move(build));
  }
  // The build that binaries lead back to, if all of them lead to one.
  [[nodiscard]] std::shared_ptr<const Build> origin_of(const std::vector<std::string>& binaries) const;

  // For a program that asks for a binary which the recording lacks. It leads back here, and is no use to a driver.
  static std::string stand_in_binary(const Digest& code);

 private:
  std::unordered_map<Digest, Digest, DigestHash> canonical_;
  std::unordered_map<Digest, std::shared_ptr<const Build>, DigestHash> builds_;
  std::unordered_map<Digest, std::shared_ptr<const Build>, DigestHash> binaries_;
};

}  // namespace clmimic
