#include "replayer/values/program_types.hpp"

#include <algorithm>

#include "replayer/values/pointer_uses.hpp"
#include "replayer/values/preprocessor.hpp"

namespace clmimic::values {
namespace {

constexpr std::size_t max_name_length = 1024;

// A pointer to these is how C passes memory of any type.
bool is_bytes(const Type& type) { return !type || type->size == 1; }

// Casts that disagree leave the type unknown. Those that differ only in their lanes give the plain scalar.
Type type_behind_casts(std::vector<Type> casts, const Type& declared) {
  std::erase_if(casts, is_bytes);
  if (casts.empty()) {
    return declared;
  }
  const Type& first = casts.front();
  if (std::ranges::count(casts, first) == std::ssize(casts)) {
    return first;
  }
  const auto is_alike = [&](const Type& cast) { return cast->common_scalar() == first->common_scalar(); };
  if (!first->common_scalar() || !std::ranges::all_of(casts, is_alike)) {
    return nullptr;
  }
  return std::ranges::min(casts, {}, [](const Type& cast) { return cast->size; });
}

// A cast may be to any offset, so no lanes can be told apart, and none of them is padding.
Type without_lanes(const Type& type) {
  const Type scalar = built_in_type(type->name.substr(0, type->name.find_first_of("0123456789")));
  return scalar && built_in_type(type->name) == type ? scalar : type;
}

std::shared_ptr<const TypedParameter> describe(const TypeReader& text, std::string_view kernel,
                                               const Function& function, std::size_t index, std::size_t& budget) {
  const Declared& declared = function.parameters[index];
  auto parameter = std::make_shared<TypedParameter>(std::string(kernel), static_cast<int>(index),
                                                    std::string(declared.name.substr(0, max_name_length)));
  parameter->is_pointer = declared.is_pointer;
  parameter->is_local = declared.is_local;
  Type type = declared.type;
  if (const auto uses = declared.is_pointer ? find_pointer_uses(text, function, index, budget) : std::nullopt) {
    parameter->is_used_once = uses->mentions == 1;
    if (is_bytes(type)) {
      type = type_behind_casts(uses->casts, type);
      parameter->is_cast = type != declared.type;
    } else if (type->size != type->members.front().count * type->members.front().scalar.size &&
               std::ranges::any_of(uses->casts, [&](const Type& cast) { return cast != declared.type; })) {
      // What seems to be padding may be in use.
      parameter->is_cast = true;
    }
    // What looks like a load of a structure's member may yield a pointer to an array in it.
    parameter->only_loads = uses->only_loads && type && type->members.front().name.empty();
  }
  if (type) {
    parameter->type = parameter->is_cast ? without_lanes(type) : type;
  }
  return parameter;
}

}  // namespace

ProgramTypes read_program_types(std::string_view source, std::span<const Header> headers, std::string_view options) {
  Preprocessor preprocessor(source, headers, options);
  const TypeReader text(preprocessor.take_tokens());
  constexpr std::size_t readings_of_each_token = 64;
  std::size_t budget = readings_of_each_token * text.size();

  ProgramTypes types;
  for (const auto& [name, function] : text.functions()) {
    if (function.is_kernel && name.size() <= max_name_length && function.parameters.size() <= max_parameters_typed) {
      auto& parameters = types.kernels[std::string(name)];
      for (std::size_t index = 0; index < function.parameters.size(); ++index) {
        parameters.push_back(describe(text, name, function, index, budget));
      }
    }
  }
  return types;
}

}  // namespace clmimic::values
