#include "icd/argument_text.hpp"

#include "icd/constants.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

std::string format_text(const cl_image_format& format) {
  return constant_name(format.image_channel_order) + "/" + constant_name(format.image_channel_data_type);
}

std::string description_text(const cl_image_desc& image) {
  return fmt::format("{{{}, width {}, height {}, depth {}, layers {}, row pitch {}, slice pitch {}}}",
                     constant_name(image.image_type), image.image_width, image.image_height, image.image_depth,
                     image.image_array_size, image.image_row_pitch, image.image_slice_pitch);
}

}  // namespace

std::string quoted_text(std::string_view text) {
  constexpr std::size_t max_text_shown = 200;
  return fmt::format("\"{}\"{}", printable(text.substr(0, max_text_shown)), text.size() > max_text_shown ? "..." : "");
}

std::string bytes_text(std::string_view bytes) {
  constexpr std::size_t max_bytes_shown = 32;
  if (bytes.size() == sizeof(cl_uint) || bytes.size() == sizeof(Word)) {
    return fmt::format("{:#x}", load<Word>(bytes));
  }
  const std::span shown(reinterpret_cast<const unsigned char*>(bytes.data()), std::min(bytes.size(), max_bytes_shown));
  return fmt::format("<{:02x}{}>", fmt::join(shown, " "),
                     bytes.size() > shown.size() ? " ... " + counted(bytes.size(), "byte") : "");
}

std::string pointee_text(const Parameter& parameter, std::string_view bytes) {
  if (parameter.role == Role::text || parameter.role == Role::options || parameter.role == Role::texts) {
    return quoted_text(bytes);
  }
  if (parameter.role == Role::partition || parameter.role == Role::properties) {
    return list_text<Word>(bytes, constant_name);
  }
  switch (parameter.notation) {
    case Notation::sizes:
      return list_text<Word>(bytes, [](Word size) { return std::to_string(size); });
    case Notation::statuses:
      return list_text<cl_int>(bytes, error_name);
    case Notation::image_format:
      return list_text<cl_image_format>(bytes, format_text);
    case Notation::image_desc:
      return description_text(load<cl_image_desc>(bytes));
    case Notation::decimal:
      return std::to_string(load<Word>(bytes));
    default:
      return bytes_text(bytes);
  }
}

bool is_plain(const Parameter& parameter) {
  switch (parameter.role) {
    case Role::number:
    case Role::text:
    case Role::options:
      return true;
    case Role::array:
      return parameter.notation != Notation::raw;
    case Role::count:
      return parameter.key == ParameterName("arg_size");
    case Role::capacity:
      return parameter.key == ParameterName("num_kernels");
    default:
      return false;
  }
}

std::string plain_call_text(CallId id, const Arguments& arguments, std::string_view subject) {
  Call call(id, arguments);
  capture_inputs(call);
  std::vector<std::string> parts(subject.empty() ? 0 : 1, std::string(subject));
  for (std::size_t index = 0; index < call.spec().parameter_count; ++index) {
    const Parameter& parameter = call.spec().slots[index];
    const bool is_pointer = is_input_pointer(parameter.role);
    if (is_plain(parameter) && (!is_pointer || arguments[index] != 0)) {
      parts.push_back(fmt::format("{}={}", parameter.name,
                                  is_pointer ? pointee_text(parameter, call.bytes_at(index))
                                             : number_text(arguments[index], parameter.notation)));
    }
  }
  return fmt::format("{}({})", call.spec().name, fmt::join(parts, ", "));
}

}  // namespace clmimic
