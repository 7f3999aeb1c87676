#include "replayer/source/parameter_uses.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace clmimic {
namespace {

bool remove_any_prefix(std::string_view& text, std::span<const std::string_view> prefixes) {
  const auto found = std::ranges::find_if(prefixes, [&](std::string_view it) { return text.starts_with(it); });
  text.remove_prefix(found == prefixes.end() ? 0 : found->size());
  return found != prefixes.end();
}

bool is_vector_store(std::string_view name) {
  static constexpr auto stems = std::to_array<std::string_view>({"vstorea_half", "vstore_half", "vstore"});
  static constexpr auto widths = std::to_array<std::string_view>({"2", "3", "4", "8", "16"});
  static constexpr auto roundings = std::to_array<std::string_view>({"_rte", "_rtz", "_rtp", "_rtn"});
  if (!remove_any_prefix(name, stems)) {
    return false;
  }
  remove_any_prefix(name, widths);
  remove_any_prefix(name, roundings);
  return name.empty();
}

// Recognises a few forms of store, and takes everything else for a read. A store inside parentheses never counts,
// because they may be a macro's, which can put anything around its argument.
class StoreRecogniser {
 public:
  StoreRecogniser(const ProgramText& text, TokenRange body, const Words& functions)
      : text_(text), functions_(functions) {
    for (std::size_t at = body.begin; at < body.end; ++at) {
      if (text.is_directive(at) && !text.is_directive(at - 1) && !precedes_statement(at - 1)) {
        directives_split_statements_ = true;
      }
    }
  }

  // `parentheses` are those open at the use.
  bool is_store(std::size_t use, std::span<const std::size_t> parentheses) const {
    if (parentheses.empty()) {
      return is_element_store(use) || is_dereferenced_store(use, use + 1);
    }
    const bool is_pointer_or_offset = text_[use + 1].is(")") || text_[use + 1].is("+");
    if (parentheses.size() > 1 || !is_pointer_or_offset) {
      return false;
    }
    const std::size_t open = parentheses[0];
    return use == open + 1 ? is_dereferenced_store(open, text_.skip(open)) : is_vector_store_target(use, open);
  }

 private:
  // p[i] = , p[i].x.y = , p->x =
  bool is_element_store(std::size_t use) const {
    std::size_t at = use + 1;
    if (text_[at].is("[")) {
      at = text_.skip(at);
    } else if (text_[at].is("->") && text_.is_plain_word(at + 1)) {
      at += 2;
    } else {
      return false;
    }
    while (text_[at].is(".") && text_.is_plain_word(at + 1)) {
      at += 2;
    }
    return text_[at].is("=") && starts_assignment(use);
  }

  // *p = , *(p + i) =
  bool is_dereferenced_store(std::size_t begin, std::size_t end) const {
    return text_[begin - 1].is("*") && text_[end].is("=") && starts_assignment(begin - 1);
  }

  // vstore4(value, i, p + offset)
  bool is_vector_store_target(std::size_t use, std::size_t open) const {
    const std::string_view function = text_[open - 1].text;
    return text_[use - 1].is(",") && text_.is_plain_word(open - 1) && is_vector_store(function) &&
           !functions_.contains(function) && starts_assignment(open - 1);
  }

  // Rules out `*p[i] = ` and `*(T*)p[i] = `, which load an address from p.
  bool starts_assignment(std::size_t at) const {
    if (text_.is_directive(at - 1)) {
      return !directives_split_statements_;
    }
    return precedes_statement(at - 1) || text_[at - 1].is("=") || text_[at - 1].is(",");
  }

  bool precedes_statement(std::size_t at) const {
    const Token& token = text_[at];
    if (const auto open = token.is(")") ? text_.partner(at) : std::nullopt) {
      return text_.is_keyword(*open - 1, "if") || text_.is_keyword(*open - 1, "for") ||
             text_.is_keyword(*open - 1, "while");
    }
    return token.is(";") || token.is("{") || token.is("}") || token.is(":") || text_.is_keyword(at, "else") ||
           text_.is_keyword(at, "do");
  }

  const ProgramText& text_;
  const Words& functions_;
  bool directives_split_statements_ = false;
};

// Sees `(T*)p`, `(T*)&p[i]` and `(T*)(p + i)`.
std::optional<TokenRange> cast_before(const ProgramText& text, std::size_t use) {
  std::size_t close = use - 1;
  while (text[close].is("(") || text[close].is("&")) {
    --close;
  }
  if (!text[close].is(")") || !text.partner(close)) {
    return std::nullopt;
  }
  std::size_t star = close - 1;
  while (text[star].is_identifier()) {
    --star;
  }
  const std::size_t first = *text.partner(close) + 1;
  const bool is_condition = text[first - 2].is("if") || text[first - 2].is("for") || text[first - 2].is("while");
  return text[star].is("*") && !is_condition ? std::optional(TokenRange{first, close}) : std::nullopt;
}

// A macro can use a parameter without the body spelling its name.
void account_for_macros(const ProgramText& text, TokenRange body,
                        std::unordered_map<std::string_view, ParameterUse>& uses) {
  bool pastes = false;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    pastes = pastes || (text.effects(at) & effect::pastes) != 0;
  }
  Words body_words;
  for (std::size_t at = body.begin; pastes && at < body.end; ++at) {
    body_words.insert(text[at].text);
  }
  const MacroEffects& macros = text.macro_effects();
  const auto is_available = [&](std::string_view word) {
    return body_words.contains(word) || macros.is_in_a_body(word);
  };
  for (auto& [name, use] : uses) {
    if (macros.of(name) != 0 || macros.is_in_a_body(name) ||
        (pastes && may_be_pasted(name, name.size(), is_available))) {
      use.only_stores = false;
    }
  }
}

}  // namespace

std::unordered_map<std::string_view, ParameterUse> find_parameter_uses(const ProgramText& text, TokenRange body,
                                                                       std::span<const std::string_view> names,
                                                                       const Words& functions) {
  std::unordered_map<std::string_view, ParameterUse> uses;
  for (const std::string_view name : names) {
    uses[name];
  }
  account_for_macros(text, body, uses);

  const StoreRecogniser stores(text, body, functions);
  std::vector<std::size_t> parentheses;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    if (text[at].is("(")) {
      parentheses.push_back(at);
    } else if (text[at].is(")") && !parentheses.empty()) {
      parentheses.pop_back();
    }
    const bool may_name_parameter = text[at].is_identifier() && !text[at - 1].is(".") && !text[at - 1].is("->");
    if (const auto found = may_name_parameter ? uses.find(text[at].text) : uses.end(); found != uses.end()) {
      ParameterUse& use = found->second;
      use.only_stores = use.only_stores && stores.is_store(at, parentheses);
      if (const auto cast = cast_before(text, at)) {
        use.casts.push_back(*cast);
      }
    }
  }
  return uses;
}

}  // namespace clmimic
