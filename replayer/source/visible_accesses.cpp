#include "replayer/source/visible_accesses.hpp"

#include <optional>
#include <vector>

#include "replayer/source/operands.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

bool is_unary(const ProgramText& text, std::size_t at, std::string_view sign) {
  return text[at].is(sign) && !ends_operand(text, at - 1);
}

// p[i], p->x, *p, *p++ or *(p + i)
std::optional<TokenRange> element_at(const ProgramText& text, std::size_t use) {
  if (text[use + 1].is("[")) {
    return TokenRange{use, text.skip(use + 1)};
  }
  if (text[use + 1].is("->")) {
    return TokenRange{use, use + 3};
  }
  if (is_unary(text, use - 1, "*")) {
    return TokenRange{use - 1, use + (is_increment(text[use + 1]) ? 2 : 1)};
  }
  if (text[use - 1].is("(") && is_unary(text, use - 2, "*")) {
    return TokenRange{use - 2, text.skip(use - 1)};
  }
  return std::nullopt;
}

TokenRange with_members(const ProgramText& text, TokenRange element) {
  element = with_parentheses(text, element);
  while (text[element.end].is(".") || text[element.end].is("[")) {
    element.end = text[element.end].is(".") ? element.end + 2 : text.skip(element.end);
    element = with_parentheses(text, element);
  }
  return element;
}

Access access_to(const ProgramText& text, TokenRange element) {
  const Token& before = text[element.begin - 1];
  const Token& after = text[element.end];
  if (is_unary(text, element.begin - 1, "&") || arithmetic_type(before.text)) {
    return {};  // An address, or the declaration of a local array.
  }
  if (after.is("=")) {
    const bool holds_the_address = before.is("*");
    return {.reads = holds_the_address, .writes = !holds_the_address};
  }
  return {.reads = true, .writes = is_assignment(after) || is_increment(before) || is_increment(after)};
}

Access access_by_built_in(std::string_view function, bool is_first_argument, bool is_last_argument) {
  if (is_first_argument && (function.starts_with("atomic_") || function.starts_with("atom_"))) {
    const bool only_stores =
        function.starts_with("atomic_store") || function == "atomic_init" || function.starts_with("atomic_flag_clear");
    return {.reads = !only_stores, .writes = !function.starts_with("atomic_load")};
  }
  return {.reads = is_last_argument && function.starts_with("vload"),
          .writes = is_last_argument && function.starts_with("vstore")};
}

// Where an argument names its pointer: `p + i`, `&p[i]` or `(T*)p`.
std::optional<std::size_t> pointer_in(const ProgramText& text, TokenRange argument) {
  std::size_t at = argument.begin;
  if (text[at].is("(") && text.skip(at) < argument.end && text[text.skip(at) - 2].is("*")) {
    at = text.skip(at);
  }
  bool takes_address = false;
  for (; text[at].is("(") || text[at].is("&"); ++at) {
    takes_address = takes_address || text[at].is("&");
  }
  const bool is_element = text[at + 1].is("[") || text[at + 1].is("->");
  return text.is_plain_word(at) && takes_address == is_element ? std::optional(at) : std::nullopt;
}

bool is_unevaluated(const Token& word) {
  return word.is("sizeof") || word.is("vec_step") || word.is("typeof") || word.text.starts_with("__typeof");
}

class AccessSearch {
 public:
  explicit AccessSearch(const ProgramText& text) : text_(text) {}

  std::unordered_map<std::string_view, Access> run(TokenRange body) && {
    const std::vector<bool> is_in_macro_call = find_macro_calls(text_, body);
    for (std::size_t at = body.begin; at < body.end; ++at) {
      if (is_unevaluated(text_[at])) {
        at = text_.skip(text_[at + 1].is("*") ? at + 2 : at + 1) - 1;
      } else if (may_name_variable(text_, at) && !is_in_macro_call[at - body.begin]) {
        visit(at);
      }
    }
    return std::move(accesses_);
  }

 private:
  void visit(std::size_t word) {
    if (text_[word + 1].is("(") && text_.partner(word + 1)) {
      visit_call(word);
    } else if (const auto element = element_at(text_, word)) {
      note(word, access_to(text_, with_members(text_, *element)));
    }
  }

  void visit_call(std::size_t function) {
    const TokenRange list{function + 2, text_.skip(function + 1) - 1};
    for (const TokenRange argument : text_.split(list, ",")) {
      if (const auto pointer = pointer_in(text_, argument)) {
        note(*pointer,
             access_by_built_in(text_[function].text, argument.begin == list.begin, argument.end == list.end));
      }
    }
  }

  void note(std::size_t pointer, Access access) {
    Access& known = accesses_[text_[pointer].text];
    known.reads |= access.reads;
    known.writes |= access.writes;
  }

  const ProgramText& text_;
  std::unordered_map<std::string_view, Access> accesses_;
};

}  // namespace

std::unordered_map<std::string_view, Access> find_visible_accesses(const ProgramText& text, TokenRange body) {
  return AccessSearch(text).run(body);
}

}  // namespace clmimic
