#include "replayer/values/preprocessor.hpp"

#include <algorithm>

#include "replayer/values/conditions.hpp"

namespace clmimic::values {
namespace {

constexpr int max_depth = 64;
// In tokens handled.
constexpr std::size_t least_budget = 200'000;
constexpr std::size_t budget_per_byte = 32;
constexpr std::size_t most_budget = 8'000'000;
constexpr std::size_t max_tokens_kept = 1'000'000;

constexpr std::string_view typical_macros = R"(
#define __OPENCL_VERSION__ 300
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __ENDIAN_LITTLE__ 1
#define __IMAGE_SUPPORT__ 1
#define cl_khr_fp16 1
#define cl_khr_fp64 1
#define __opencl_c_fp64 1
#define _Pragma(text)
)";

// On the stack of tokens still to expand, it marks where the named macro's replacement ends.
Token end_of_macro(std::string_view name) { return {name, 0, TokenKind::directive_end}; }
bool is_end_of_macro(const Token& token) { return token.kind == TokenKind::directive_end; }

bool is_call_next(const std::vector<Token>& stack) {
  const auto next = std::find_if_not(stack.rbegin(), stack.rend(), is_end_of_macro);
  return next != stack.rend() && next->is("(");
}

}  // namespace

Preprocessor::Preprocessor(std::string_view source, std::span<const Header> headers, std::string_view options)
    : headers_(headers), budget_(least_budget + budget_per_byte * (source.size() + options.size())) {
  for (const Header& header : headers) {
    budget_ += budget_per_byte * header.text.size();
  }
  budget_ = std::min(budget_, most_budget);

  read_file(typical_macros, 0);
  for (const BuildOption& option : split_build_options(options)) {
    if (option.flag == "-D") {
      read_file(made_texts_.emplace_back(define_directive(option.value)), 0);
    } else if (option.names_included_file()) {
      read_file(made_texts_.emplace_back("#include \"" + option.value + "\""), 0);
    }
  }
  read_file(source, 0);
  expand(unexpanded_, output_, 0);
}

bool Preprocessor::spend(std::size_t work) {
  budget_ -= std::min(work, budget_);
  return budget_ != 0 && output_.size() + unexpanded_.size() < 2 * max_tokens_kept;
}

void Preprocessor::read_file(std::string_view text, int depth) {
  if (depth > max_depth || included_once_.contains(text.data()) || !spend(text.size() / 8)) {
    return;
  }
  Lexer& lexer = lexers_.emplace_back(text);
  std::vector<Branch> branches;
  for (Token token = lexer.next(); token.kind != TokenKind::end && spend(1); token = lexer.next()) {
    const bool is_active = branches.empty() || branches.back().is_active;
    if (token.kind == TokenKind::directive_start) {
      const Tokens directive = lexer.rest_of_directive();
      if (!directive.empty() && spend(directive.size()) && !follow_conditional(directive, branches) && is_active) {
        obey(directive, text, depth);
      }
    } else if (is_active && unexpanded_.size() < max_tokens_kept) {
      unexpanded_.push_back(token);
    }
  }
}

bool Preprocessor::follow_conditional(const Tokens& directive, std::vector<Branch>& branches) {
  const std::string_view name = directive.front().text;
  if (name.starts_with("if")) {
    const bool is_reached = branches.empty() || branches.back().is_active;
    branches.push_back({false, !is_reached});
  } else if (branches.empty() || (!name.starts_with("el") && name != "endif")) {
    return false;
  }
  if (name == "endif") {
    branches.pop_back();
  } else {
    Branch& branch = branches.back();
    branch.is_active = !branch.was_taken && (name == "else" || holds(directive));
    branch.was_taken = branch.was_taken || branch.is_active;
  }
  return true;
}

bool Preprocessor::holds(const Tokens& directive) {
  const auto is_defined = [&](std::size_t at) { return at < directive.size() && macros_.contains(directive[at].text); };
  if (directive.front().text.ends_with("def")) {
    return is_defined(1) != directive.front().text.ends_with("ndef");
  }
  Tokens condition;
  for (std::size_t at = 1; at < directive.size(); ++at) {
    if (!directive[at].is("defined")) {
      condition.push_back(directive[at]);
      continue;
    }
    const bool has_brackets = at + 1 < directive.size() && directive[at + 1].is("(");
    condition.push_back({is_defined(at + (has_brackets ? 2 : 1)) ? "1" : "0", 0, TokenKind::number});
    at += has_brackets ? 3 : 1;
  }
  Tokens expanded;
  expand(condition, expanded, 0);
  return evaluate(expanded, Names::are_zero).value_or(0) != 0;
}

void Preprocessor::obey(const Tokens& directive, std::string_view text, int depth) {
  if (directive.size() < 2) {
    return;
  }
  expand(unexpanded_, output_, 0);
  unexpanded_.clear();
  const std::string_view name = directive[0].text;
  const auto operand = std::span(directive).subspan(1);
  if (name == "define") {
    macros_[operand[0].text] = read_macro(operand);
  } else if (name == "undef") {
    macros_.erase(operand[0].text);
  } else if (is_include_directive(name)) {
    include(operand, depth);
  } else if (name == "pragma" && operand[0].is("once")) {
    included_once_.insert(text.data());
  } else if (name == "pragma" && operand[0].is("pack")) {
    output_.push_back({packing_pragma, 0, TokenKind::punctuator});
  }
}

void Preprocessor::include(std::span<const Token> operand, int depth) {
  Tokens expanded;
  expand(operand, expanded, 0);
  std::string spelling;
  for (const Token& token : expanded) {
    spelling += spend(token.text.size()) ? token.text : "";
  }
  if (spelling.size() > 2 && spend(headers_.size())) {
    const auto header = std::ranges::find(headers_, spelling.substr(1, spelling.size() - 2), &Header::name);
    if (header != headers_.end()) {
      read_file(header->text, depth + 1);
    }
  }
}

void Preprocessor::expand(std::span<const Token> input, Tokens& output, int depth) {
  Tokens stack(input.rbegin(), input.rend());
  while (!stack.empty()) {
    const Token token = stack.back();
    stack.pop_back();
    if (is_end_of_macro(token)) {
      expanding_.erase(token.text);
      continue;
    }
    const auto found = token.is_identifier() ? macros_.find(token.text) : macros_.end();
    if (found != macros_.end() && depth < max_depth && !expanding_.contains(token.text) &&
        spend(1 + expanding_.size()) && (!found->second.is_function_like || is_call_next(stack))) {
      const Tokens replacement = substitute(found->second, take_arguments(found->second, stack), depth);
      expanding_.insert(token.text);
      stack.push_back(end_of_macro(token.text));
      stack.insert(stack.end(), replacement.rbegin(), replacement.rend());
    } else if (output.size() < max_tokens_kept) {
      output.push_back(token);
    }
  }
}

std::vector<Preprocessor::Tokens> Preprocessor::take_arguments(const Macro& macro, Tokens& stack) {
  std::vector<Tokens> arguments;
  for (int nesting = 0; macro.is_function_like && !stack.empty() && (nesting > 0 || arguments.empty());) {
    const Token token = stack.back();
    stack.pop_back();
    spend(1);
    nesting += static_cast<int>(token.is("(")) - static_cast<int>(token.is(")"));
    const bool takes_the_rest = macro.is_variadic && arguments.size() == macro.parameters.size();
    if (is_end_of_macro(token)) {
      expanding_.erase(token.text);
    } else if (arguments.empty() || (nesting == 1 && token.is(",") && !takes_the_rest)) {
      arguments.emplace_back();
    } else if (nesting > 0) {
      arguments.back().push_back(token);
    }
  }
  return arguments;
}

Preprocessor::Tokens Preprocessor::substitute(const Macro& macro, const std::vector<Tokens>& arguments, int depth) {
  const Tokens& body = macro.body;
  Tokens result;
  // Where the left operand of a ## would start. It may be empty.
  std::size_t operand_start = 0;
  for (std::size_t at = 0; at < body.size() && result.size() < max_tokens_kept && spend(1); ++at) {
    if (body[at].is("##") || body[at].is("#")) {
      continue;
    }
    const auto parameter = macro.parameters.find(body[at].text);
    const bool is_parameter = parameter != macro.parameters.end();
    std::span<const Token> piece(&body[at], is_parameter ? 0 : 1);
    if (is_parameter && parameter->second < arguments.size()) {
      piece = arguments[parameter->second];
    }
    spend(piece.size());
    const bool is_pasted_on = at > 0 && body[at - 1].is("##");
    if (!is_pasted_on) {
      operand_start = result.size();
    } else if (result.size() > operand_start && !piece.empty() && !result.back().is(",")) {
      paste(result.back(), piece.front());
      piece = piece.subspan(1);
    }
    if (at > 0 && body[at - 1].is("#")) {
      // Only the name of a header can matter to a type, and that is one word.
      Token text{"\"", 0, TokenKind::literal};
      std::ranges::for_each(piece, [&](const Token& token) { paste(text, token); });
      paste(text, {"\""});
      result.push_back(text);
    } else if (!is_parameter || is_pasted_on || (at + 1 < body.size() && body[at + 1].is("##"))) {
      result.insert(result.end(), piece.begin(), piece.end());
    } else {
      expand(piece, result, depth + 1);
    }
  }
  return result;
}

void Preprocessor::paste(Token& left, const Token& right) {
  if (spend(left.text.size() + right.text.size())) {
    left.text = made_texts_.emplace_back(left.text).append(right.text);
  }
}

}  // namespace clmimic::values
