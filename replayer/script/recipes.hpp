// How each program, and each binary that one gave out, came from source.
#pragma once

#include <unordered_map>

#include "replayer/script/script.hpp"
#include "traces/call_reader.hpp"

namespace clmimic::script {

// Its texts stay in the trace until they are needed.
struct Recipe {
  // clBuildProgram, clCompileProgram or clLinkProgram; clCreateProgramWithSource until one of those.
  CallId call = CallId::clCreateProgramWithSource;
  ProgramPlace program;
  Blob source;
  std::vector<Data> headers;
  // The object of each is the number of the program that it is.
  std::vector<Data> embedded;
  std::string options;
  std::vector<std::shared_ptr<const Recipe>> linked;
  // The recipes that it is made of, with itself.
  std::size_t parts = 1;
};

using RecipeRef = std::shared_ptr<const Recipe>;

// A recipe's texts, read from the trace.
class RecipeTexts {
 public:
  RecipeTexts(const Recipe& recipe, const Trace& trace);
  [[nodiscard]] RecordedBuild build() const { return {source_, options_, headers_, embedded_}; }

 private:
  std::string source_;
  std::string options_;
  std::vector<Header> headers_;
  std::vector<Header> embedded_;
};

// Whether a call to build or compile got as far as the compiler.
bool reached_compiler(const RecordedCall& recorded);

class Recipes {
 public:
  Recipes(const Trace& trace, std::uint32_t process) : trace_(trace), process_(process) {}

  // For each of the process's calls in order.
  void hear(const RecordedCall& recorded);

  // Null unless the program came from source, perhaps through a binary that was made earlier in this process.
  [[nodiscard]] RecipeRef of_program(Word handle) const;
  // Looks in the other processes too.
  RecipeRef of_binary(const Blob& binary);

 private:
  struct Entry {
    RecipeRef recipe;
    bool is_reloaded = false;
  };

  void hear_creation(const RecordedCall& recorded);
  void hear_build(const RecordedCall& recorded);
  [[nodiscard]] RecipeRef link(const Call& call) const;

  const Trace& trace_;
  std::uint32_t process_;
  std::uint64_t programs_made_ = 0;
  std::unordered_map<Word, Entry> programs_;
  std::unordered_map<Digest, RecipeRef, DigestHash> binaries_;
  std::uint32_t processes_searched_ = 0;
};

}  // namespace clmimic::script
