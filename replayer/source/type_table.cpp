#include "replayer/source/type_table.hpp"

#include <utility>

#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

constexpr int max_type_nesting = 64;

// Whether nothing before this position, such as an attribute, can belong to a declaration that starts at it.
bool starts_declaration(const ProgramText& text, std::size_t at) {
  const Token& before = text[at - 1];
  return before.is(";") || before.is("{") || before.is("}") || before.kind == TokenKind::end ||
         text.is_directive(at - 1);
}

}  // namespace

TypeTable::TypeTable(const ProgramText& text) : text_(text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at].is("typedef")) {
      collect_typedef(at);
    } else if (is_tag_keyword(text[at].text)) {
      collect_tag(at);
    }
  }
}

void TypeTable::collect_typedef(std::size_t keyword) {
  TokenRange range{keyword + 1, keyword + 1};
  while (!text_[range.end].is(";") && !text_[range.end].is("typedef") && text_[range.end].kind != TokenKind::end &&
         text_.partner(range.end).value_or(range.end) >= range.end) {
    range.end = text_.skip(range.end);
  }
  const bool is_whole = starts_declaration(text_, keyword) && text_[range.end].is(";");
  const auto declaration = is_whole ? parse_declaration(text_, range) : std::nullopt;
  if (!declaration || !declaration->declarators.back().name) {
    collect_unreadable_typedef(range);
    return;
  }
  for (const Declarator& declarator : declaration->declarators) {
    if (declarator.name) {
      typedefs_[text_[*declarator.name].text].definitions.push_back({declaration->type, declarator});
    }
  }
}

// Any word but a built-in type may be the name defined.
void TypeTable::collect_unreadable_typedef(TokenRange range) {
  for (std::size_t at = range.begin; at < range.end; at = text_.skip(at)) {
    const std::size_t word = text_[at].is("(") && text_[at + 1].is("*") ? at + 2 : at;
    if (text_[word].is_identifier() && (!arithmetic_type(text_[word].text) || word + 1 == range.end)) {
      typedefs_[text_[word].text].definitions.emplace_back();
    }
  }
}

void TypeTable::collect_tag(std::size_t keyword) {
  std::size_t brace = keyword + 1;
  while ((text_[brace].is_identifier() && !is_tag_keyword(text_[brace].text)) || text_.is_directive(brace) ||
         (text_[brace].is("(") && (text_.is_macro(brace - 1) || is_attribute(text_[brace - 1].text)))) {
    brace = text_.skip(brace);
  }
  if (!text_[brace].is("{")) {
    return;
  }
  const std::size_t after = text_.skip(brace);
  const bool nothing_follows =
      text_[after].is(";") || text_[after].is("*") || (text_.is_plain_word(after) && !is_attribute(text_[after].text));
  Definition definition;
  if (text_.is_keyword(keyword, "struct") && brace == keyword + 2 && text_.partner(brace) && nothing_follows) {
    definition.type.body = brace;
  }
  for (std::size_t at = keyword + 1; at < brace; at = text_.skip(at)) {
    tags_[text_[at].text].definitions.push_back(definition);
  }
}

TypeLayout TypeTable::layout(const TypeSpecifier& type) {
  if (depth_ == max_type_nesting) {
    return {};
  }
  ++depth_;
  TypeLayout result;
  if (type.body) {
    result = body_layout(*type.body);
  } else if (!type.tag.empty()) {
    result = named_layout(tags_, type.tag, std::nullopt);
  } else if (!type.name.empty()) {
    result = named_layout(typedefs_, type.name, arithmetic_type(type.name));
  }
  --depth_;
  return result;
}

// Headers shared with a host often define built-in names such as `uint`, in a branch that may or may not be taken.
TypeLayout TypeTable::named_layout(NamedTypes& types, std::string_view name,
                                   const std::optional<ArithmeticType>& built_in) {
  const auto found = types.find(name);
  if (found == types.end()) {
    return built_in ? layout_of(*built_in) : TypeLayout();
  }
  NamedType& named = found->second;
  if (named.layout) {
    return *named.layout;
  }
  named.layout.emplace();  // What a type that contains itself sees.
  if (!built_in && text_.may_be_declared_by_macro(name)) {
    return {};
  }
  std::optional<TypeLayout> common = built_in ? std::optional(layout_of(*built_in)) : std::nullopt;
  for (const Definition& definition : named.definitions) {
    TypeLayout one = declared_layout(definition.type, definition.declarator);
    common = common ? common_layout(*common, one) : std::move(one);
  }
  named.layout = std::move(common);
  return *named.layout;
}

TypeLayout TypeTable::body_layout(std::size_t open_brace) {
  if (const auto [known, is_new] = bodies_.try_emplace(open_brace); !is_new) {
    return known->second;
  }
  std::vector<TypeLayout> members;
  for (const TokenRange range : text_.split({open_brace + 1, *text_.partner(open_brace)}, ";")) {
    if (range.begin == range.end) {
      continue;
    }
    const auto declaration = parse_declaration(text_, range);
    if (!declaration) {
      return {};
    }
    for (const Declarator& declarator : declaration->declarators) {
      if (!declarator.name || text_.is_macro(*declarator.name)) {
        return {};
      }
      members.push_back(declared_layout(declaration->type, declarator));
    }
  }
  const TypeLayout natural = struct_layout(members);
  return bodies_[open_brace] = text_.may_pack_structs() ? without_offsets(natural) : natural;
}

TypeLayout TypeTable::declared_layout(const TypeSpecifier& type, const Declarator& declarator) {
  if (declarator.stars > 0) {
    return {};
  }
  TypeLayout result = layout(type);
  for (const std::size_t count : declarator.dimensions) {
    result = array_layout(result, count);
  }
  return result;
}

}  // namespace clmimic
