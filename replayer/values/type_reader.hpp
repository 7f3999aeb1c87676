// Reads the declarations in preprocessed OpenCL C.
#pragma once

#include <span>
#include <unordered_map>

#include "icd/source/tokens.hpp"
#include "replayer/values/element_type.hpp"

namespace clmimic::values {

struct Declared {
  std::string_view name;
  // Of the value, or of what it points to. Null if it is unknown, or void.
  Type type;
  bool is_pointer = false;
  // Known only for a parameter.
  bool is_local = false;
};

struct Function {
  std::vector<Declared> parameters;
  // The positions of its braces.
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_kernel = false;
};

class TypeReader {
 public:
  // Finds every typedef, structure and function.
  explicit TypeReader(std::vector<Token> tokens);

  // Beyond the last there is an empty token. Attributes are gone.
  const Token& operator[](std::size_t at) const { return at < tokens_.size() ? tokens_[at] : no_token; }
  // The position of the bracket that closes the one at `at`. For any other token, its own.
  [[nodiscard]] std::size_t closer(std::size_t at) const { return at < closers_.size() ? closers_[at] : at; }
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }

  [[nodiscard]] const std::unordered_map<std::string_view, Function>& functions() const { return functions_; }
  // If a cast to a pointer type opens at `at`, the type.
  [[nodiscard]] std::optional<Declared> pointer_cast_at(std::size_t at) const;

 private:
  static constexpr Token no_token{};

  void drop_attributes();
  void pair_brackets();
  void read_structure(std::size_t open);
  void read_typedef(std::size_t keyword);
  void read_function(std::size_t open);

  // Each reads from `at`, and leaves it at the first token that it does not take.
  Declared read_specifier(std::size_t& at) const;
  Declared read_tagged_type(std::size_t& at) const;
  Declared read_declarator(Declared declared, std::size_t& at, Word& count) const;

  std::vector<Token> tokens_;
  std::vector<std::uint32_t> closers_;
  // The positions of the tokens that an attribute which changes a layout stood before, in order.
  std::vector<std::size_t> layout_attributes_;
  std::size_t first_packing_pragma_ = SIZE_MAX;
  std::size_t members_made_ = 0;
  std::unordered_map<std::string_view, Declared> typedefs_;
  std::unordered_map<std::string_view, Type> tags_;
  // By the position of the opening brace.
  std::unordered_map<std::size_t, Type> structures_;
  std::unordered_map<std::string_view, Function> functions_;
};

}  // namespace clmimic::values
