#include "replayer/values/type_reader.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "replayer/source/brackets.hpp"
#include "replayer/source/type_words.hpp"
#include "replayer/values/conditions.hpp"
#include "replayer/values/preprocessor.hpp"
#include "replayer/values/structure_builder.hpp"

namespace clmimic::values {
namespace {

constexpr std::size_t max_members_in_program = 100'000;

Type other_built_in_type(std::string_view word) {
  if (word.starts_with("atomic_")) {
    return built_in_type(word.substr(word.find('_') + 1));
  }
  // Nearly every device has addresses of 64 bits.
  if (word == "size_t" || word == "uintptr_t" || word == "ptrdiff_t" || word == "intptr_t") {
    return built_in_type(word == "size_t" || word == "uintptr_t" ? "ulong" : "long");
  }
  return word == "bool" ? built_in_type("uchar") : nullptr;
}

Type integer_type(std::span<const Token> words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word, &Token::text) != 0; };
  std::string name = "int";
  for (const char* width : {"char", "short", "long"}) {
    name = has(width) ? width : name;
  }
  return built_in_type(has("unsigned") ? "u" + name : name);
}

}  // namespace

TypeReader::TypeReader(std::vector<Token> tokens) : tokens_(std::move(tokens)) {
  pair_brackets();
  drop_attributes();
  pair_brackets();
  // A structure is read at its end and a typedef at its semicolon, when all that they hold is known.
  std::vector<std::size_t> open;
  std::optional<std::size_t> open_typedef;
  for (std::size_t at = 0; at < size(); ++at) {
    const Token& token = tokens_[at];
    if (closer(at) != at) {
      if (open.empty() && token.is("(") && (*this)[closer(at) + 1].is("{")) {
        read_function(at);
      }
      open.push_back(at);
    } else if (!open.empty() && closer(open.back()) == at) {
      read_structure(open.back());
      open.pop_back();
    } else if (token.is("typedef")) {
      open_typedef = at;
    } else if (token.is(";") && open_typedef && (open.empty() || open.back() < *open_typedef)) {
      read_typedef(*std::exchange(open_typedef, std::nullopt));
    }
  }
}

void TypeReader::pair_brackets() {
  closers_.resize(size());
  std::iota(closers_.begin(), closers_.end(), 0);
  std::vector<std::size_t> open;
  for (std::uint32_t at = 0; at < size(); ++at) {
    if (closer_of(tokens_[at]) != '\0') {
      open.push_back(at);
    } else if (is_closer(tokens_[at]) && !open.empty()) {
      closers_[open.back()] = at;
      open.pop_back();
    }
  }
}

void TypeReader::drop_attributes() {
  const auto changes_layout = [](const Token& token) {
    return token.text.find("packed") != std::string_view::npos ||
           token.text.find("aligned") != std::string_view::npos || token.text.find("vector_") != std::string_view::npos;
  };
  std::size_t kept = 0;
  for (std::size_t at = 0; at < size(); ++at) {
    if (is_attribute(tokens_[at].text) && at + 1 < size()) {
      if (std::any_of(&tokens_[at], &tokens_[closer(at + 1)], changes_layout)) {
        layout_attributes_.push_back(kept);
      }
      at = closer(at + 1);
    } else if (tokens_[at].is(packing_pragma)) {
      first_packing_pragma_ = std::min(first_packing_pragma_, kept);
    } else {
      tokens_[kept++] = tokens_[at];
    }
  }
  tokens_.resize(kept);
}

void TypeReader::read_structure(std::size_t open) {
  const bool has_tag = (*this)[open - 2].is("struct");
  if (!tokens_[open].is("{") || (!has_tag && !(*this)[open - 1].is("struct"))) {
    return;
  }
  const std::size_t end = closer(open);
  const auto attribute = std::ranges::lower_bound(layout_attributes_, open - (has_tag ? 2 : 1));
  if (first_packing_pragma_ <= end || (attribute != layout_attributes_.end() && *attribute <= end + 2) ||
      members_made_ > max_members_in_program) {
    return;
  }
  StructureBuilder builder(has_tag ? "struct " + std::string(tokens_[open - 1].text) : "struct");
  for (std::size_t at = open + 1; at < end; ++at) {
    const Declared specifier = read_specifier(at);
    for (bool has_more = true; has_more; at += has_more ? 1 : 0) {
      Word count = 1;
      const Declared member = read_declarator(specifier, at, count);
      has_more = (*this)[at].is(",");
      const bool is_plain = has_more || (*this)[at].is(";");
      if (!is_plain || !builder.add(member.name, member.is_pointer ? address_type() : member.type, count)) {
        members_made_ += builder.members();
        return;
      }
    }
  }
  members_made_ += builder.members();
  structures_[open] = builder.finish();
  if (has_tag) {
    tags_[tokens_[open - 1].text] = structures_[open];
  }
}

void TypeReader::read_typedef(std::size_t keyword) {
  std::size_t at = keyword + 1;
  const Declared specifier = read_specifier(at);
  // A structure may be defined after its typedef, so the tag is kept as a name to look up.
  const bool awaits_tag = !specifier.type && (*this)[at - 2].is("struct");
  const std::string_view tag = awaits_tag ? (*this)[at - 1].text : "";
  do {
    Word count = 1;
    Declared declared = read_declarator(specifier, at, count);
    const auto attribute = std::ranges::lower_bound(layout_attributes_, keyword);
    if (count != 1 || (attribute != layout_attributes_.end() && *attribute <= at)) {
      declared.type = nullptr;
    } else if (declared.type && declared.type->name == "struct" && members_made_ <= max_members_in_program) {
      members_made_ += declared.type->members.size();
      auto named = std::make_shared<ElementType>(*declared.type);
      named->name = declared.name;
      declared.type = named;
    }
    typedefs_[declared.name] = {tag, declared.type, declared.is_pointer};
  } while ((*this)[at++].is(","));
}

void TypeReader::read_function(std::size_t open) {
  Function function{{}, closer(open) + 1, closer(closer(open) + 1)};
  for (std::size_t at = open - 1; at < open && (*this)[at].is_identifier(); --at) {
    function.is_kernel = function.is_kernel || spells(tokens_[at].text, "kernel");
  }
  for (std::size_t at = open + 1; at < closer(open); ++at) {
    Word count = 1;
    const std::size_t first = at;
    const Declared specifier = read_specifier(at);
    Declared& parameter = function.parameters.emplace_back(read_declarator(specifier, at, count));
    for (std::size_t word = first; word < at; ++word) {
      parameter.is_local = parameter.is_local || spells((*this)[word].text, "local");
    }
    parameter.is_pointer = parameter.is_pointer || (*this)[at - 1].is("]");
    for (; at < closer(open) && !tokens_[at].is(","); at = closer(at) + 1) {
      parameter.type = nullptr;
    }
  }
  functions_[(*this)[open - 1].text] = std::move(function);
}

std::optional<Declared> TypeReader::pointer_cast_at(std::size_t at) const {
  const std::size_t end = closer(at);
  if (!(*this)[at].is("(") || end == at) {
    return std::nullopt;
  }
  Word count = 1;
  const Declared specifier = read_specifier(++at);
  const Declared cast = read_declarator(specifier, at, count);
  return at == end && cast.is_pointer && cast.name.empty() ? std::optional(cast) : std::nullopt;
}

Declared TypeReader::read_specifier(std::size_t& at) const {
  while (is_qualifier((*this)[at].text)) {
    ++at;
  }
  const std::size_t first = at;
  const std::string_view word = (*this)[at].text;
  if (is_integer_keyword(word)) {
    while (is_integer_keyword((*this)[at].text) || is_qualifier((*this)[at].text)) {
      ++at;
    }
    return {"", integer_type(std::span(tokens_).subspan(first, at - first))};
  }
  if (is_tag_keyword(word)) {
    return read_tagged_type(at);
  }
  if (!(*this)[at].is_identifier()) {
    return {};
  }
  ++at;
  if (const auto named = typedefs_.find(word); named != typedefs_.end()) {
    const auto tagged = tags_.find(named->second.name);
    return {"", tagged != tags_.end() ? tagged->second : named->second.type, named->second.is_pointer};
  }
  const Type type = built_in_type(word);
  return {"", type ? type : other_built_in_type(word)};
}

Declared TypeReader::read_tagged_type(std::size_t& at) const {
  const bool is_enum = tokens_[at++].is("enum");
  Type type;
  if ((*this)[at].is_identifier()) {
    const auto tagged = tags_.find(tokens_[at++].text);
    type = tagged == tags_.end() ? nullptr : tagged->second;
  }
  if ((*this)[at].is("{")) {
    const auto defined = structures_.find(at);
    type = defined == structures_.end() ? nullptr : defined->second;
    at = closer(at) + 1;
  }
  return {"", is_enum ? built_in_type("int") : type};
}

Declared TypeReader::read_declarator(Declared declared, std::size_t& at, Word& count) const {
  for (; (*this)[at].is("*") || is_qualifier((*this)[at].text); ++at) {
    if ((*this)[at].is("*") && std::exchange(declared.is_pointer, true)) {
      declared.type = address_type();
    }
  }
  if ((*this)[at].is_identifier()) {
    declared.name = tokens_[at++].text;
  }
  for (; (*this)[at].is("[") && closer(at) != at; at = closer(at) + 1) {
    const auto length = evaluate(std::span(tokens_).subspan(at + 1, closer(at) - at - 1), Names::are_unknown);
    count = length > 0 && length <= INT32_MAX && count <= INT32_MAX ? count * *length : 0;
  }
  return declared;
}

}  // namespace clmimic::values
