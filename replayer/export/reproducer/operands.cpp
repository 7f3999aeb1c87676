#include "replayer/export/reproducer/operands.hpp"

#include <cmath>

#include "icd/constants.hpp"

namespace clmimic::exporting {
namespace {

using script::Operand;

// An operand's bytes as words, some of which stand for variables.
class Words {
 public:
  Words(const Variables& variables, const Operand& operand) : variables_(variables), bytes_(operand.bytes) {
    for (const script::Patch& patch : operand.patches) {
      patches_[patch.offset / sizeof(Word)] = &patch;
    }
  }

  [[nodiscard]] std::size_t size() const { return (bytes_.size() + sizeof(Word) - 1) / sizeof(Word); }
  [[nodiscard]] Word operator[](std::size_t index) const { return load<Word>(bytes_, index); }
  [[nodiscard]] std::optional<CText> variable_at(std::size_t index) const {
    const auto found = patches_.find(index);
    return found == patches_.end() ? std::nullopt : std::optional(patch_value(variables_, *found->second));
  }

 private:
  const Variables& variables_;
  std::string_view bytes_;
  std::map<std::size_t, const script::Patch*> patches_;
};

// C has no empty arrays.
template <typename Element>
CText braced(std::size_t count, Element&& element) {
  CText list = count == 0 ? "{0" : "{";
  for (std::size_t index = 0; index < count; ++index) {
    list << (index == 0 ? "" : ", ") << element(index);
  }
  return list << "}";
}

template <typename Element>
CText array_of(std::string_view type, std::size_t count, Element&& element) {
  return c_text("(", type, "[])", braced(count, element));
}

CText handle_list(std::string_view type, const Words& words) {
  if (const auto only = words.size() == 1 && type != "void*" ? words.variable_at(0) : std::nullopt;
      only && only->pattern != "NULL") {
    return c_text("&", *only);
  }
  return array_of(type, words.size(), [&](std::size_t index) { return words.variable_at(index).value_or("NULL"); });
}

std::string_view property_type(const CallSpec& call) {
  switch (call.id) {
    case CallId::clCreateSubDevices:
      return "cl_device_partition_property";
    case CallId::clCreateSubDevicesEXT:
      return "cl_device_partition_property_ext";
    case CallId::clCreateCommandQueueWithProperties:
      return "cl_queue_properties";
    case CallId::clCreateSamplerWithProperties:
      return "cl_sampler_properties";
    case CallId::clCreatePipe:
      return "cl_pipe_properties";
    default:
      return call.made == ObjectKind::memory ? "cl_mem_properties" : "cl_context_properties";
  }
}

CText property_list(const CallSpec& call, const Parameter& parameter, const Words& words) {
  const std::string_view type = property_type(call);
  return array_of(type, words.size(), [&](std::size_t index) -> CText {
    if (const auto handle = words.variable_at(index)) {
      return c_text("(", type, ")", *handle);
    }
    const Word name = index == 0 ? 0 : words[index - 1];
    const bool is_name = parameter.role == Role::partition ? index == 0 : index % 2 == 0;
    if (is_name || name == CL_SAMPLER_ADDRESSING_MODE || name == CL_SAMPLER_FILTER_MODE) {
      return constant_text(words[index]);
    }
    return name == CL_QUEUE_PROPERTIES ? number_text(words[index], Notation::queue_properties) : c_text(words[index]);
  });
}

CText image_description(const Operand& operand, const Words& words) {
  const auto image = load<cl_image_desc>(operand.bytes);
  CText text = c_text("&(cl_image_desc){.image_type = ", constant_text(image.image_type));
  const std::initializer_list<std::pair<std::string_view, Word>> fields{
      {"image_width", image.image_width},         {"image_height", image.image_height},
      {"image_depth", image.image_depth},         {"image_array_size", image.image_array_size},
      {"image_row_pitch", image.image_row_pitch}, {"image_slice_pitch", image.image_slice_pitch},
      {"num_mip_levels", image.num_mip_levels},   {"num_samples", image.num_samples}};
  for (const auto& [name, value] : fields) {
    if (value != 0) {
      text << ", ." << name << " = " << value;
    }
  }
  if (const auto parent = words.variable_at(offsetof(cl_image_desc, buffer) / sizeof(Word))) {
    text << ", .buffer = " << *parent;
  }
  return text << "}";
}

CText plain_bytes(const Operand& operand, const Words& words) {
  const std::string_view bytes = operand.bytes;
  if (!operand.patches.empty()) {
    return array_of("cl_ulong", words.size(), [&](std::size_t index) {
      const auto variable = words.variable_at(index);
      return variable ? c_text("(uintptr_t)(", *variable, ")") : fmt::format("{:#x}", words[index]);
    });
  }
  if (bytes.size() % sizeof(cl_uint) == 0) {
    return array_of("cl_uint", bytes.size() / sizeof(cl_uint), [&](std::size_t index) {
      // A small number is likely to be a count, and a large one a float or a mask.
      const Word word = load<cl_uint>(bytes, index);
      return word < (1U << 24U) ? c_text(word) : fmt::format("{:#x}", word);
    });
  }
  return array_of("cl_uchar", bytes.size(), [&](std::size_t index) { return Word{load<cl_uchar>(bytes, index)}; });
}

// Absent for a NaN, whose bits no literal keeps.
template <typename Float>
std::optional<CText> float_literal(Float value, std::string_view suffix) {
  if (std::isnan(value)) {
    return std::nullopt;
  }
  if (std::isinf(value)) {
    return value < 0 ? "-CL_INFINITY" : "CL_INFINITY";
  }
  const std::string digits = fmt::format("{}", value);
  return c_text(digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

std::optional<CText> scalar_literal(values::Scalar scalar, std::string_view bytes) {
  if (scalar.kind == values::Kind::floating && scalar.size != sizeof(cl_half)) {
    return scalar.size == sizeof(float) ? float_literal(load<float>(bytes), "f")
                                        : float_literal(load<double>(bytes), "");
  }
  if (scalar.kind != values::Kind::signed_integer || values::number_in(scalar, bytes) >= 0) {
    return c_text(load<Word>(bytes));
  }
  const auto number = static_cast<std::int64_t>(values::number_in(scalar, bytes));
  return number == INT64_MIN ? "CL_LONG_MIN" : std::to_string(number);
}

// "cl_float". Empty if C has no such type.
std::string scalar_type(values::Scalar scalar) {
  const auto rank = static_cast<std::size_t>(std::countr_zero(scalar.size)) % 4;
  constexpr std::array integers{"char", "short", "int", "long"};
  constexpr std::array floats{"uchar", "half", "float", "double"};
  switch (scalar.kind) {
    case values::Kind::signed_integer:
      return fmt::format("cl_{}", integers[rank]);
    case values::Kind::unsigned_integer:
      return fmt::format("cl_u{}", integers[rank]);
    case values::Kind::floating:
      return fmt::format("cl_{}", floats[rank]);
    default:
      return {};
  }
}

}  // namespace

CText patch_value(const Variables& variables, const script::Patch& patch) {
  const auto* object = std::get_if<script::ObjectId>(&patch.value);
  return object != nullptr ? variables.name(*object) : variables.pointer(std::get<script::Address>(patch.value));
}

CText pointer_to_input(const Variables& variables, const CallSpec& call, const Parameter& parameter,
                       const Operand& operand) {
  const Words words(variables, operand);
  switch (parameter.role) {
    case Role::text:
    case Role::options:
      return string_literal(operand.bytes);
    case Role::handles:
    case Role::wait_list:
      return handle_list(c_type_of(parameter.object), words);
    case Role::svm_pointers:
      return handle_list("void*", words);
    case Role::properties:
    case Role::partition:
      return property_list(call, parameter, words);
    default:
      break;
  }
  if (parameter.notation == Notation::image_format) {
    const auto format = load<cl_image_format>(operand.bytes);
    return c_text("&(cl_image_format){", constant_text(format.image_channel_order), ", ",
                  constant_text(format.image_channel_data_type), "}");
  }
  if (parameter.notation == Notation::image_desc) {
    return image_description(operand, words);
  }
  if (parameter.name == "buffer_create_info") {
    return c_text("&(cl_buffer_region){", words[0], ", ", words[1], "}");
  }
  if (parameter.notation == Notation::sizes || parameter.name == "lengths") {
    return array_of("size_t", words.size(), [&](std::size_t index) { return words[index]; });
  }
  return plain_bytes(operand, words);
}

std::optional<TypedValue> typed_value(const Variables& variables, const Operand& operand,
                                      const values::ElementType* type) {
  const std::string_view bytes = operand.bytes;
  if (!operand.patches.empty()) {
    const auto* object = std::get_if<script::ObjectId>(&operand.patches.front().value);
    if (object == nullptr || variables.noun(*object).empty() || bytes.size() != sizeof(Word)) {
      return std::nullopt;
    }
    return TypedValue{std::string(c_type_of(object->kind)), c_text("&", variables.name(*object))};
  }
  if (type == nullptr || type->size != bytes.size() || type->members.size() != 1 || !type->members[0].name.empty()) {
    return std::nullopt;
  }
  const values::Scalar scalar = type->members[0].scalar;
  const Word lanes = type->members[0].count;
  const Word room = lanes == 3 ? 4 : lanes;
  std::vector<CText> numbers;
  if (scalar_type(scalar).empty() || !std::has_single_bit(room) || room > 16 || room * scalar.size != bytes.size()) {
    return std::nullopt;
  }
  for (Word lane = 0; lane < lanes; ++lane) {
    const auto number = scalar_literal(scalar, bytes.substr(lane * scalar.size, scalar.size));
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  const std::string name = scalar_type(scalar) + (lanes == 1 ? "" : std::to_string(lanes));
  const CText list = braced(lanes, [&](std::size_t lane) { return numbers[lane]; });
  return TypedValue{name, lanes == 1 ? c_text("&(", name, ")", list) : c_text("&(", name, "){", list, "}")};
}

}  // namespace clmimic::exporting
