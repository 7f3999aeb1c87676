#include "replayer/source/kernel_signatures.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "icd/source/build_options.hpp"
#include "replayer/source/global_variables.hpp"
#include "replayer/source/kernel_parameters.hpp"
#include "replayer/source/program_text.hpp"
#include "replayer/source/type_table.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

using Parameters = std::vector<KernelParameter>;

struct Functions {
  Words names;
  Words kernels;
  std::unordered_map<std::string_view, std::vector<FunctionDefinition>> definitions;
};

std::optional<TokenRange> enclosed_by(const ProgramText& text, std::size_t open) {
  const auto close = text.partner(open);
  return close ? std::optional(TokenRange{open + 1, *close}) : std::nullopt;
}

// Absent for a prototype. Whatever is not plainly one may be a definition.
std::optional<FunctionDefinition> definition_at(const ProgramText& text, std::size_t open) {
  std::size_t after = text.skip(open);
  while (is_attribute(text[after].text)) {
    after = text.skip(after + 1);
  }
  if (text[after].is(";")) {
    return std::nullopt;
  }
  return FunctionDefinition{enclosed_by(text, open), text[after].is("{") ? enclosed_by(text, after) : std::nullopt};
}

Functions find_functions(const ProgramText& text) {
  Functions functions;
  bool may_be_kernel = false;
  for (std::size_t at = 0; at < text.size(); at = text.skip(at)) {
    const Token& token = text[at];
    if (token.is(";") || token.is("{")) {
      may_be_kernel = false;
    } else if (spells(token.text, "kernel") || text.is_macro(at)) {
      may_be_kernel = true;
    } else if (token.is_identifier() && text[at + 1].is("(") && !is_attribute(token.text)) {
      functions.names.insert(token.text);
      if (may_be_kernel) {
        functions.kernels.insert(token.text);
      }
      if (const auto definition = definition_at(text, at + 1)) {
        functions.definitions[token.text].push_back(*definition);
      }
    }
  }
  return functions;
}

void keep_what_is_shared(KernelParameter& parameter, const KernelParameter& other) {
  parameter.may_read |= other.may_read;
  parameter.may_write |= other.may_write;
  parameter.may_hold_pointers |= other.may_hold_pointers;
  parameter.visibly_reads |= other.visibly_reads;
  parameter.visibly_writes |= other.visibly_writes;
  if (parameter.coverage != other.coverage) {
    parameter.coverage.reset();
  }
  if (parameter.name != other.name) {
    parameter.name.clear();
  }
  if (parameter.scalar_size != other.scalar_size) {
    parameter.scalar_size = 0;
  }
  if (parameter.padding != other.padding) {
    parameter.padding = {};
  }
}

// What holds whichever of a kernel's definitions the preprocessor picks.
std::optional<Parameters> shared_parameters(const ProgramText& text, TypeTable& types, const Words& function_names,
                                            std::span<const FunctionDefinition> definitions) {
  std::optional<Parameters> shared = describe_parameters(text, types, function_names, definitions.front());
  for (const FunctionDefinition& definition : definitions.subspan(1)) {
    const std::optional<Parameters> other = describe_parameters(text, types, function_names, definition);
    if (!shared || !other || shared->size() != other->size()) {
      return std::nullopt;
    }
    for (std::size_t index = 0; index < other->size(); ++index) {
      keep_what_is_shared((*shared)[index], (*other)[index]);
    }
  }
  return shared;
}

bool selects_cpp(const BuildOption& option) {
  return option.flag.starts_with("-cl-std=") && option.flag.find("++") != std::string::npos;
}

bool selects_version_2_or_later(const BuildOption& option) {
  return option.flag.starts_with("-cl-std=") && option.flag.find("1.") == std::string::npos;
}

}  // namespace

ProgramAnalysis::ProgramAnalysis(std::span<const std::string_view> texts, std::string_view options) {
  const std::vector<BuildOption> split = split_build_options(options);
  if (std::ranges::any_of(split, selects_cpp)) {
    return;  // With references and overloaded operators, even an assignment may read.
  }
  const ProgramText text(texts, split);
  has_global_variables_ = may_have_global_variables(text, std::ranges::any_of(split, selects_version_2_or_later));

  TypeTable types(text);
  const Functions functions = find_functions(text);
  for (const auto& [name, definitions] : functions.definitions) {
    if (functions.kernels.contains(name) && !text.may_be_declared_by_macro(name)) {
      if (auto shared = shared_parameters(text, types, functions.names, definitions)) {
        kernels_.emplace(name, std::move(*shared));
      }
    }
  }
}

const std::vector<KernelParameter>* ProgramAnalysis::parameters(std::string_view kernel) const {
  const auto found = kernels_.find(kernel);
  return found == kernels_.end() ? nullptr : &found->second;
}

}  // namespace clmimic
