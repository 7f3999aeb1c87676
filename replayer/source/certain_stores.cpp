#include "replayer/source/certain_stores.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <vector>

#include "replayer/source/operands.hpp"
#include "replayer/source/stable_variables.hpp"

namespace clmimic {
namespace {

// These can give a name another meaning, or change a variable with no operator beside it.
constexpr auto unsupported_words = std::to_array<std::string_view>(
    {"typedef", "enum", "asm", "__asm", "__asm__", "_Generic", "__builtin_choose_expr"});

// Cuts after each `;` and block. So a piece that depends on a condition starts with a keyword, such as `if` or `else`.
std::vector<TokenRange> statements_of(const ProgramText& text, TokenRange block) {
  std::vector<TokenRange> statements;
  std::size_t begin = block.begin;
  for (std::size_t at = block.begin; at < block.end; at = text.skip(at)) {
    if (text[at].is(";") || text[at].is("{")) {
      statements.push_back({begin, text.skip(at)});
      begin = text.skip(at);
    }
  }
  return statements;
}

// Walks the statements that every work-item runs, until one may leave the kernel.
class StoreSearch {
 public:
  StoreSearch(const ProgramText& text, TokenRange body, const Words& integers)
      : text_(text), body_(body), integers_(integers), variables_(text, body) {}

  CertainStores run() && {
    if (std::ranges::any_of(unsupported_words, [&](auto word) { return variables_.may_contain(word); })) {
      return {};
    }
    for (const TokenRange statement : statements_of(text_, body_)) {
      if (!visit(statement)) {
        break;
      }
    }
    return std::move(stores_);
  }

 private:
  // Returns whether the work-items below `bound_` all reach the next statement.
  bool visit(TokenRange statement) {
    std::size_t at = statement.begin;
    if (const auto bound = accept_condition(at, ">=", "<="); bound && is_return(at)) {
      bound_ = *bound;
      return true;
    }
    at = statement.begin;
    if (const auto bound = accept_condition(at, "<", ">")) {
      visit_branch(text_[at].is("{") ? TokenRange{at + 1, statement.end - 1} : TokenRange{at, statement.end}, *bound);
    }
    if (may_leave(statement)) {
      return false;
    }
    note_index(statement.begin);
    note_store(statement.begin, bound_);
    return true;
  }

  // Only here can a name be shadowed: the body's outermost block shares its scope with the parameters.
  void visit_branch(TokenRange branch, std::string_view bound) {
    for (const TokenRange statement : statements_of(text_, branch)) {
      if (may_leave(statement)) {
        break;
      }
      note_store(statement.begin, bound);
      note_declared_names(statement);
    }
    shadowed_.clear();
  }

  // Takes every word left of an initialiser, other than in a subscript. A declaration never starts with its name.
  void note_declared_names(TokenRange statement) {
    const auto starts_with = [&](std::string_view word) { return text_.is_keyword(statement.begin, word); };
    if (starts_with("if") || starts_with("for") || starts_with("while")) {
      return;
    }
    for (const TokenRange part : text_.split(statement, ",")) {
      for (std::size_t at = part.begin; at < part.end && !is_assignment(text_[at]);) {
        shadowed_.insert(text_[at].text);
        at = text_[at].is("[") ? text_.skip(at) : at + 1;
      }
    }
  }

  bool may_leave(TokenRange statement) const {
    const bool macros_may_leave = variables_.may_be_hidden("return") || variables_.may_be_hidden("goto");
    for (std::size_t at = statement.begin; at < statement.end; ++at) {
      if (text_[at].is("return") || text_[at].is("goto") || text_.is_directive(at) ||
          (macros_may_leave && text_.is_macro(at))) {
        return true;
      }
    }
    return false;
  }

  // const int i = get_global_id(0);
  void note_index(std::size_t at) {
    accept(at, {"const"});
    if (!accept_index_type(at) || !text_.is_plain_word(at)) {
      return;
    }
    const std::string_view name = text_[at++].text;
    if (accept(at, {"="}) && accept_id(at) && (text_[at].is(";") || text_[at].is(",")) &&
        variables_.is_stable_local(name)) {
      indices_.insert(name);
    }
  }

  // p[i] =
  void note_store(std::size_t at, std::string_view bound) {
    const std::size_t pointer = at++;
    if (text_.is_plain_word(pointer) && !shadowed_.contains(text_[pointer].text) && accept(at, {"["}) &&
        accept_id(at) && accept(at, {"]", "="})) {
      const auto store = stores_.emplace(text_[pointer].text, bound).first;
      store->second = bound.empty() ? bound : store->second;
    }
  }

  bool is_return(std::size_t at) const { return accept(at, {"return", ";"}) || accept(at, {"{", "return", ";", "}"}); }

  // `if (i < n)` or `if (n > i)`, for the given signs. Returns n.
  std::optional<std::string_view> accept_condition(std::size_t& at, std::string_view sign,
                                                   std::string_view mirrored) const {
    if (!accept(at, {"if", "("})) {
      return std::nullopt;
    }
    std::size_t bound = at;
    bool compares = false;
    if (is_bound(bound)) {
      ++at;
      compares = accept(at, {mirrored}) && accept_id(at);
    } else if (accept_id(at) && accept(at, {sign})) {
      bound = at++;
      compares = is_bound(bound);
    }
    return compares && accept(at, {")"}) ? std::optional(text_[bound].text) : std::nullopt;
  }

  // A proof has room for one bound, so after a guard no other will do.
  bool is_bound(std::size_t at) const {
    const std::string_view name = text_[at].text;
    return text_.is_plain_word(at) && integers_.contains(name) && variables_.is_stable_parameter(name) &&
           (bound_.empty() || bound_ == name);
  }

  bool accept_id(std::size_t& at) const {
    if (accept(at, {"("}) && !(accept_index_type(at) && accept(at, {")"}))) {
      return false;
    }
    if (indices_.contains(text_[at].text) && !shadowed_.contains(text_[at].text)) {
      ++at;
      return true;
    }
    return accept(at, {"get_global_id", "(", "0", ")"});
  }

  // Those of 32 bits or more.
  bool accept_index_type(std::size_t& at) const {
    const bool is_unsigned = accept(at, {"unsigned"});
    const bool has_size = accept(at, {"int"}) || accept(at, {"long"});
    return is_unsigned || has_size || accept(at, {"uint"}) || accept(at, {"ulong"}) || accept(at, {"size_t"});
  }

  // Moves on only if all the tokens are there.
  bool accept(std::size_t& at, std::initializer_list<std::string_view> spellings) const {
    std::size_t next = at;
    const bool found = std::ranges::all_of(spellings, [&](auto it) { return text_.is_keyword(next++, it); });
    at = found ? next : at;
    return found;
  }

  const ProgramText& text_;
  TokenRange body_;
  const Words& integers_;
  StableVariables variables_;
  Words indices_;
  Words shadowed_;
  std::string_view bound_;
  CertainStores stores_;
};

}  // namespace

CertainStores find_certain_stores(const ProgramText& text, TokenRange body, const Words& integers,
                                  const Words& functions) {
  return functions.contains("get_global_id") ? CertainStores() : StoreSearch(text, body, integers).run();
}

}  // namespace clmimic
