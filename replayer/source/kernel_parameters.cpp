#include "replayer/source/kernel_parameters.hpp"

#include <algorithm>

#include "replayer/source/certain_stores.hpp"
#include "replayer/source/declarations.hpp"
#include "replayer/source/parameter_uses.hpp"
#include "replayer/source/type_words.hpp"
#include "replayer/source/visible_accesses.hpp"

namespace clmimic {
namespace {

// A lone word, or a call, is no parameter at all unless it is a macro from a header that we were not given.
bool is_one_parameter(const ProgramText& text, TokenRange range) {
  for (std::size_t at = range.begin; at < range.end; at = text.skip(at)) {
    const bool is_call = text[at].is("(") && !is_attribute(text[at - 1].text) && !text[at + 1].is("*");
    if (is_call || text.is_directive(at) || (text.effects(at) & effect::commas) != 0) {
      return false;
    }
  }
  return range.end - range.begin > 1 || text.is_macro(range.begin);
}

// Empty if the name is hidden in a macro.
std::string_view name_of(const ProgramText& text, TokenRange range) {
  std::string_view name;
  for (std::size_t at = range.begin; at < range.end; at = text.skip(at)) {
    if (text[at].is_identifier() && !is_attribute(text[at].text)) {
      name = text.is_macro(at) ? std::string_view() : text[at].text;
    } else if (text[at].is("*") || text[at + 1].is("*")) {
      name = {};
    }
  }
  return name;
}

// Takes the array syntax of a parameter for a pointer.
std::size_t indirections(const Declarator& declarator) { return declarator.stars + declarator.dimensions.size(); }

void set_layout(KernelParameter& parameter, const TypeLayout& layout) {
  parameter.may_hold_pointers = layout.may_hold_pointers;
  parameter.scalar_size = layout.scalar_size;
  if (!layout.holes.empty()) {
    parameter.padding = {layout.size, layout.holes};
  }
}

class ParameterDescriber {
 public:
  ParameterDescriber(const ProgramText& text, TypeTable& types) : text_(text), types_(types) {}

  // `use` is null if the body or the name is unknown.
  void describe(KernelParameter& parameter, TokenRange range, const ParameterUse* use) {
    const auto declaration = parse_declaration(text_, range);
    if (!declaration) {
      return;
    }
    const TypeSpecifier& type = declaration->type;
    const Declarator& declarator = declaration->declarators.front();
    if (indirections(declarator) > 0) {
      describe_pointer(parameter, *declaration, use);
    } else if (is_image_type(type.name)) {
      const bool is_either = type.qualifiers.has_macro || type.qualifiers.is_read_write;
      parameter.may_read = is_either || !type.qualifiers.is_write_only;
      parameter.may_write = is_either || type.qualifiers.is_write_only;
      parameter.may_hold_pointers = false;
    } else if (type.name == "sampler_t") {
      parameter.may_write = false;
      parameter.may_hold_pointers = false;
    } else {
      const TypeLayout layout = types_.layout(type);
      set_layout(parameter, seen_through_casts(layout, use));
      parameter.may_write = layout == TypeLayout();  // An unknown type may be a typedef for a pointer or an image.
    }
  }

 private:
  void describe_pointer(KernelParameter& parameter, const Declaration& declaration, const ParameterUse* use) {
    const Qualifiers& pointee = declaration.declarators.front().pointee_qualifiers;
    const bool loses_const =
        use != nullptr && !std::ranges::all_of(use->casts, [&](auto it) { return keeps_const(it); });
    parameter.may_read = use == nullptr || !use->only_stores;
    parameter.may_write = !pointee.is_constant && (!pointee.is_const || loses_const);
    set_layout(parameter, seen_through_casts(pointee_layout(declaration), use));
  }

  TypeLayout pointee_layout(const Declaration& declaration) {
    return indirections(declaration.declarators.front()) == 1 ? types_.layout(declaration.type) : TypeLayout();
  }

  // Through another type, a kernel can read the padding, store smaller units and find pointers.
  TypeLayout seen_through_casts(TypeLayout layout, const ParameterUse* use) {
    for (const TokenRange range : use != nullptr ? std::span(use->casts) : std::span<const TokenRange>()) {
      const auto cast = parse_declaration(text_, range);
      const TypeLayout other = cast ? pointee_layout(*cast) : TypeLayout();
      const std::size_t smallest = std::min(layout.scalar_size, other.scalar_size);
      layout = common_layout(layout, other);
      layout.scalar_size = smallest;
    }
    return layout;
  }

  bool keeps_const(TokenRange range) const {
    const auto cast = parse_declaration(text_, range);
    return cast && cast->declarators.front().pointee_qualifiers.is_const;
  }

  const ProgramText& text_;
  TypeTable& types_;
};

// Empty unless the declaration has that many stars and no array size.
std::string_view type_name(const ProgramText& text, TokenRange range, std::size_t stars) {
  const auto declaration = parse_declaration(text, range);
  if (!declaration || !declaration->declarators.front().dimensions.empty()) {
    return {};
  }
  return declaration->declarators.front().stars == stars ? declaration->type.name : std::string_view();
}

bool is_integer(std::string_view type) { return is_integer_keyword(type.substr(type.starts_with('u') ? 1 : 0)); }

// 0 unless it is a built-in type whose every byte a store writes, which leaves out 3-vectors.
std::size_t whole_element_size(std::string_view name) {
  const auto type = arithmetic_type(name);
  return type && type->lanes != 3 ? type->scalar_size * type->lanes : 0;
}

void add_coverage(const ProgramText& text, TokenRange body, const Words& functions, std::span<const TokenRange> ranges,
                  std::span<KernelParameter> parameters) {
  if (std::ranges::all_of(parameters, &KernelParameter::may_read)) {
    return;
  }
  Words integers;
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    if (is_integer(type_name(text, ranges[index], 0))) {
      integers.insert(parameters[index].name);
    }
  }
  const CertainStores stores = find_certain_stores(text, body, integers, functions);
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    const auto store = stores.find(parameters[index].name);
    const std::size_t size = whole_element_size(type_name(text, ranges[index], 1));
    if (store == stores.end() || size == 0 || parameters[index].may_read) {
      continue;
    }
    auto& coverage = parameters[index].coverage.emplace(KernelParameter::Coverage{size, std::nullopt});
    if (!store->second.empty()) {
      coverage.bound = std::ranges::find(parameters, store->second, &KernelParameter::name) - parameters.begin();
    }
  }
}

void add_visible_accesses(const ProgramText& text, TokenRange body, std::span<KernelParameter> parameters) {
  const auto accesses = find_visible_accesses(text, body);
  for (KernelParameter& parameter : parameters) {
    if (const auto found = accesses.find(parameter.name); found != accesses.end()) {
      parameter.visibly_reads = found->second.reads && parameter.may_read;
      parameter.visibly_writes = found->second.writes && parameter.may_write;
    }
  }
}

}  // namespace

std::optional<std::vector<KernelParameter>> describe_parameters(const ProgramText& text, TypeTable& types,
                                                                const Words& functions,
                                                                const FunctionDefinition& definition) {
  if (!definition.parameters) {
    return std::nullopt;
  }
  const TokenRange list = *definition.parameters;
  if (list.begin == list.end || (list.begin + 1 == list.end && text.is_keyword(list.begin, "void"))) {
    return std::vector<KernelParameter>();
  }
  const std::vector<TokenRange> ranges = text.split(list, ",");
  if (!std::ranges::all_of(ranges, [&](TokenRange range) { return is_one_parameter(text, range); })) {
    return std::nullopt;
  }

  std::vector<std::string_view> names(ranges.size());
  std::ranges::transform(ranges, names.begin(), [&](TokenRange range) { return name_of(text, range); });
  std::unordered_map<std::string_view, ParameterUse> uses;
  if (definition.body) {
    uses = find_parameter_uses(text, *definition.body, names, functions);
    uses.erase("");
  }

  std::vector<KernelParameter> parameters(ranges.size());
  ParameterDescriber describer(text, types);
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    // Taken out, so that a repeated name is unknown the second time and its casts are read once.
    const auto use = uses.extract(names[index]);
    parameters[index].name = names[index];
    describer.describe(parameters[index], ranges[index], use ? &use.mapped() : nullptr);
  }
  if (definition.body) {
    add_visible_accesses(text, *definition.body, parameters);
    add_coverage(text, *definition.body, functions, ranges, parameters);
  }
  return parameters;
}

}  // namespace clmimic
