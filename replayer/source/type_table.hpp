// A program's typedefs and structs. A name with several definitions, in any scope or branch, has what they share.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "replayer/source/declarations.hpp"
#include "replayer/source/program_text.hpp"
#include "replayer/source/type_layout.hpp"

namespace clmimic {

// Layouts are worked out on demand, because the texts come in no particular order.
class TypeTable {
 public:
  explicit TypeTable(const ProgramText& text);

  TypeLayout layout(const TypeSpecifier& type);

 private:
  struct Definition {
    TypeSpecifier type;  // Unknown if the definition could not be read.
    Declarator declarator;
  };

  struct NamedType {
    std::vector<Definition> definitions;
    std::optional<TypeLayout> layout;
  };
  using NamedTypes = std::unordered_map<std::string_view, NamedType>;

  void collect_typedef(std::size_t keyword);
  void collect_unreadable_typedef(TokenRange range);
  void collect_tag(std::size_t keyword);

  TypeLayout named_layout(NamedTypes& types, std::string_view name, const std::optional<ArithmeticType>& built_in);
  TypeLayout body_layout(std::size_t open_brace);
  TypeLayout declared_layout(const TypeSpecifier& type, const Declarator& declarator);

  const ProgramText& text_;
  NamedTypes typedefs_;
  NamedTypes tags_;
  std::unordered_map<std::size_t, TypeLayout> bodies_;
  int depth_ = 0;
};

}  // namespace clmimic
