#include "replayer/inspect/npy.hpp"

#include <set>

#include "icd/bytes.hpp"
#include "icd/report.hpp"

namespace clmimic::inspect {
namespace {

constexpr std::string_view magic_and_version{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t header_alignment = 64;
// NumPy refuses a header of more than 10,000 bytes unless it is told to trust the file.
constexpr std::size_t max_dtype_length = 9000;

std::string scalar_dtype(values::Scalar scalar) {
  const bool is_signed = scalar.kind == values::Kind::signed_integer || scalar.kind == values::Kind::signed_normalized;
  return fmt::format("'{}{}{}'", scalar.size == 1 ? '|' : '<',
                     scalar.kind == values::Kind::floating ? 'f'
                     : is_signed                           ? 'i'
                                                           : 'u',
                     scalar.size);
}

// Python reads the header as a literal, so a name from the trace keeps only what can't end a string.
std::string field_name(std::string_view member) {
  std::string name(member.substr(member.starts_with('.') ? 1 : 0));
  const auto is_odd = [](unsigned char letter) {
    return letter > 'z' || (std::isalnum(letter) == 0 &&
                            std::string_view(".[]").find(static_cast<char>(letter)) == std::string_view::npos);
  };
  std::ranges::replace_if(name, is_odd, '_');
  return name;
}

// Padding is a field with no name. Empty if the members overlap, or can't be told apart.
std::string structure_dtype(const values::ElementType& type) {
  std::vector<std::string> fields;
  std::set<std::string> names{""};
  Word end = 0;
  const auto pad_to = [&](Word offset) {
    if (offset > end) {
      fields.push_back(fmt::format("('', '|V{}')", offset - end));
    }
  };
  for (const values::Member& member : type.members) {
    const std::string name = field_name(member.name);
    if (member.offset < end || !names.insert(name).second) {
      return {};
    }
    pad_to(member.offset);
    fields.push_back(fmt::format("('{}', {}{})", name, scalar_dtype(member.scalar),
                                 member.count == 1 ? "" : fmt::format(", ({},)", member.count)));
    end = member.offset + member.count * member.scalar.size;
  }
  pad_to(type.size);
  return end > type.size ? "" : fmt::format("[{}]", fmt::join(fields, ", "));
}

}  // namespace

ArrayForm array_form(const Region& region, const values::Type& type) {
  ArrayForm form{"'|u1'", {}, "bytes"};
  if (region.slices > 1) {
    form.shape.push_back(region.slices);
  }
  if (region.slices > 1 || region.rows > 1) {
    form.shape.push_back(region.rows);
  }
  form.shape.push_back(region.row_size);
  if (!type || !type->is_known() || type->members.empty() || region.row_size % type->size != 0) {
    return form;
  }

  const values::Member& first = type->members.front();
  // A packed pixel is one integer.
  const bool is_plain = first.scalar.bits != 0 || (type->members.size() == 1 && first.name.empty());
  const std::string dtype = is_plain ? scalar_dtype(first.scalar) : structure_dtype(*type);
  if (dtype.empty() || dtype.size() > max_dtype_length) {
    return form;
  }
  form.dtype = dtype;
  form.shape.back() /= type->size;
  form.text = fmt::format("{}[{}]", printable(type->name), fmt::join(form.shape, "]["));
  if (is_plain && type->size > first.scalar.size) {
    form.shape.push_back(type->size / first.scalar.size);
  }
  return form;
}

std::string npy_header(const ArrayForm& form) {
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", form.dtype,
                                 fmt::join(form.shape, ", "), form.shape.size() == 1 ? "," : "");
  const std::size_t unpadded = magic_and_version.size() + sizeof(std::uint16_t) + text.size() + 1;
  text.append(-unpadded % header_alignment, ' ').push_back('\n');
  return fmt::format("{}{}{}", magic_and_version, bytes_of(static_cast<std::uint16_t>(text.size())), text);
}

}  // namespace clmimic::inspect
