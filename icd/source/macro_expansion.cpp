#include "icd/source/macro_expansion.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace clmimic {
namespace {

constexpr int max_argument_nesting = 64;

// One runaway macro must not starve the other directives, and many must not make the time more than linear.
constexpr std::size_t budget_per_directive = std::size_t{1} << 18U;
constexpr std::size_t budget_earned_per_directive = std::size_t{1} << 10U;

// A token that owns its text, since # and ## make new ones.
struct Piece {
  std::string text;
  bool follows_space = false;
  bool is_final = false;    // Met inside its own expansion, so never to be expanded.
  bool ends_macro = false;  // No token: marks where the expansion of the macro named by `text` ends.
};
using Pieces = std::vector<Piece>;

Piece to_piece(const Token& token) { return {std::string(token.text), token.follows_space}; }

// Nothing is escaped, because a header's name has no escapes.
std::string spell(const Pieces& pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    if (piece.follows_space && !text.empty()) {
      text += ' ';
    }
    text += piece.text;
  }
  return text;
}

// Steps through the combinations of definitions like an odometer, with a wheel for each macro in the order met.
class Choices {
 public:
  const Macro* choose(const std::string& name, std::span<const Macro> definitions) {
    const auto [wheel, is_new] = wheel_of_.emplace(definitions.data(), wheels_.size());
    if (is_new) {
      wheels_.push_back({name, definitions, 0});
    }
    const std::size_t position = wheels_[wheel->second].position;
    return position < definitions.size() ? &definitions[position] : nullptr;
  }

  bool advance() {
    while (!wheels_.empty()) {
      auto& [name, definitions, position] = wheels_.back();
      const bool try_undefined = !definitions.front().is_function_like;
      if (++position < definitions.size() + (try_undefined ? 1 : 0)) {
        return true;
      }
      wheel_of_.erase(definitions.data());
      wheels_.pop_back();
    }
    return false;
  }

  [[nodiscard]] std::vector<MacroChoice> made() const {
    std::vector<MacroChoice> choices;
    choices.reserve(wheels_.size());
    for (const Wheel& wheel : wheels_) {
      choices.push_back({wheel.name, wheel.position < wheel.definitions.size() ? wheel.position + 1 : 0});
    }
    return choices;
  }

 private:
  struct Wheel {
    std::string name;
    std::span<const Macro> definitions;
    std::size_t position;
  };

  std::vector<Wheel> wheels_;
  std::unordered_map<const Macro*, std::size_t> wheel_of_;
};

// One expansion under one combination. Input is held in reverse, so that a replacement is pushed back for rescanning.
class Expander {
 public:
  Expander(const MacroTable& macros, Choices& choices, std::size_t& budget)
      : macros_(macros), choices_(choices), budget_(budget) {}

  std::optional<std::string> run(const Pieces& input) {
    const Pieces output = expand(input, 0);
    return failed_ ? std::nullopt : std::optional(spell(output));
  }

 private:
  Pieces expand(const Pieces& input, int nesting) {
    failed_ = failed_ || nesting > max_argument_nesting;
    Pieces pending(input.rbegin(), input.rend());
    Pieces output;
    while (has_more(pending)) {
      Piece piece = take(pending);
      const Macro* macro = macro_for(piece);
      if (macro == nullptr || (macro->is_function_like && !(has_more(pending) && pending.back().text == "("))) {
        output.push_back(std::move(piece));
        continue;
      }
      const auto arguments = macro->is_function_like ? take_arguments(*macro, pending) : std::vector<Pieces>();
      Pieces replacement = substitute(*macro, arguments, nesting);
      if (!replacement.empty()) {
        replacement.front().follows_space = piece.follows_space;
      }
      active_.insert(piece.text);
      pending.push_back({.text = piece.text, .ends_macro = true});
      pending.insert(pending.end(), replacement.rbegin(), replacement.rend());
    }
    return output;
  }

  bool has_more(Pieces& pending) {
    while (!pending.empty() && pending.back().ends_macro) {
      active_.erase(pending.back().text);
      pending.pop_back();
    }
    return !pending.empty() && !failed_;
  }

  Piece take(Pieces& pending) {
    Piece piece = std::move(pending.back());
    pending.pop_back();
    spend(piece);
    piece.is_final = piece.is_final || active_.contains(piece.text);
    return piece;
  }

  const Macro* macro_for(const Piece& piece) {
    const auto definitions = macros_.definitions(piece.text);
    return piece.is_final || definitions.empty() ? nullptr : choices_.choose(piece.text, definitions);
  }

  std::vector<Pieces> take_arguments(const Macro& macro, Pieces& pending) {
    take(pending);  // (
    std::vector<Pieces> arguments(1);
    std::size_t depth = 0;
    while (has_more(pending)) {
      Piece piece = take(pending);
      if (depth == 0 && piece.text == ")") {
        return arguments;
      }
      const bool takes_the_rest = macro.is_variadic && arguments.size() == macro.parameters.size();
      if (depth == 0 && piece.text == "," && !takes_the_rest) {
        arguments.emplace_back();
        continue;
      }
      depth += piece.text == "(" ? 1 : 0;
      depth -= piece.text == ")" ? 1 : 0;
      arguments.back().push_back(std::move(piece));
    }
    failed_ = true;
    return arguments;
  }

  Pieces substitute(const Macro& macro, const std::vector<Pieces>& arguments, int nesting) {
    const std::vector<Token>& body = macro.body;
    Pieces result;
    for (std::size_t at = 0; at < body.size() && !failed_; ++at) {
      if (body[at].is("##")) {
        spend(to_piece(body[at]));
        continue;
      }
      const bool follows_space = body[at].follows_space;
      const bool is_pasted_on = at > 0 && body[at - 1].is("##");
      const bool is_stringified = macro.is_function_like && body[at].is("#") && at + 1 < body.size();
      at += is_stringified ? 1 : 0;
      Pieces operand = operand_for(body[at], macro, arguments);
      const bool is_pasted = is_pasted_on || (at + 1 < body.size() && body[at + 1].is("##"));
      if (is_stringified) {
        operand = {{'"' + spell(operand) + '"'}};
      } else if (!is_pasted && macro.parameters.contains(body[at].text)) {
        operand = expand(operand, nesting + 1);
      }
      append(result, std::move(operand), follows_space, is_pasted_on);
    }
    std::erase_if(result, [](const Piece& piece) { return piece.text.empty(); });
    return result;
  }

  static Pieces operand_for(const Token& token, const Macro& macro, const std::vector<Pieces>& arguments) {
    const auto parameter = macro.parameters.find(token.text);
    if (parameter == macro.parameters.end()) {
      return {to_piece(token)};
    }
    return parameter->second < arguments.size() ? arguments[parameter->second] : Pieces();
  }

  // An empty operand leaves a piece with no text, so that a following ## does not reach past it.
  void append(Pieces& result, Pieces operand, bool follows_space, bool is_pasted_on) {
    if (operand.empty()) {
      operand.emplace_back();
    }
    operand.front().follows_space = follows_space;
    for (Piece& piece : operand) {
      spend(piece);
      if (std::exchange(is_pasted_on, false) && !result.empty()) {
        result.back().text += piece.text;
        result.back().is_final = false;
      } else {
        result.push_back(std::move(piece));
      }
    }
  }

  void spend(const Piece& piece) {
    budget_ -= std::min(budget_, piece.text.size() + 1);
    failed_ = failed_ || budget_ == 0;
  }

  const MacroTable& macros_;
  Choices& choices_;
  std::size_t& budget_;
  std::unordered_set<std::string> active_;
  bool failed_ = false;
};

}  // namespace

std::vector<Expansion> IncludeExpander::possible_expansions(std::span<const Token> tokens, const MacroTable& macros) {
  budget_ += budget_earned_per_directive;
  std::size_t budget = std::min(budget_, budget_per_directive);
  budget_ -= budget;

  Pieces input(tokens.size());
  std::ranges::transform(tokens, input.begin(), to_piece);
  std::vector<Expansion> expansions;
  Choices choices;
  do {
    if (auto text = Expander(macros, choices, budget).run(input)) {
      expansions.push_back({std::move(*text), choices.made()});
    }
  } while (budget > 0 && choices.advance());
  budget_ += budget;
  return expansions;
}

}  // namespace clmimic
