#include "sim/program/protocol.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "icd/bytes.hpp"
#include "icd/socket.hpp"
#include "sim/program/region.hpp"

// A structured binding names every member, so one that is added to a message can't be forgotten here.
#define MEMBERS(Message, ...)                          \
  template <typename Archive>                          \
  void serialize(Archive& archive, Message& message) { \
    auto& [__VA_ARGS__] = message;                     \
    archive(__VA_ARGS__);                              \
  }

namespace clmimic {
MEMBERS(Digest, low, high)
}  // namespace clmimic

namespace clmimic::sim {

MEMBERS(ArgumentInfo, kind, size, alignment, image_type, is_depth_image, name, type_name, space, access, qualifiers)
MEMBERS(KernelInfo, name, arguments, offers_argument_info, wave_width, type_hint, size_hint, attributes, group_size,
        local_size, private_size, code)
MEMBERS(Relocation, offset, size, target, addend)
MEMBERS(VariableInfo, space, size, alignment, initial_bytes, relocations)
MEMBERS(SourceFile, name, text)
MEMBERS(ProgramInfo, type, bitcode, sources, needs_uniform_groups, flushes_denormals, kernels, variables, constant_size)
MEMBERS(Treatments, all)
MEMBERS(Leniency, kind, file, line, column)
MEMBERS(MacroEdit, text, defines)
MEMBERS(CompilerTarget, assembly, wave_widths, address_bits, extensions, features, macros, lowering, treatments,
        log_style, names_options)
MEMBERS(CompileOptions, version, macros, driver_macros, directories, unoptimised, single_precision, relaxed, finite,
        liberties, uniform, flushes, argument_info, hides, fails, is_assumed)
MEMBERS(CompileRequest, target, options, source, headers, type)
MEMBERS(LinkOptions, type, flushes_denormals)
MEMBERS(LinkRequest, lowering, treatments, options, inputs)
MEMBERS(LowerRequest, lowering, bitcode, kernel)
MEMBERS(Outcome, has_succeeded, is_repeatable, log, warnings, errors, reasons, undefined, repeated, program, code,
        leniencies)
MEMBERS(FileQuery, path)
MEMBERS(FileAnswer, kind, text, device, inode)
MEMBERS(Dependency, path, state)
MEMBERS(Compilation, dependencies, outcome)
MEMBERS(Instruction, opcode, variant, width, element_bytes, space, is_volatile, alignment, is_incidental, is_shadow,
        detail, site, targets, operands, results)
MEMBERS(Block, parameters, instructions)
MEMBERS(Input, kind, size, index, bits, value, may_be_padding)
MEMBERS(MemoryObject, kind, space, index, size, alignment, name)
MEMBERS(Site, file, line, column)
MEMBERS(PrintfField, kind, element_bytes, elements)
MEMBERS(KernelCode, wave_width, widths, inputs, blocks, objects, argument_names, files, sites, printf_layouts,
        unset_names)
MEMBERS(Slot, offset)
MEMBERS(Term, kind, slot, scale)
MEMBERS(AddressMode, displacement, uniform, uniform_count, index)
MEMBERS(RegionValue, width, slot, source, is_output, constant, stride)
MEMBERS(RegionAccess, offset, kind, alignment, number)
MEMBERS(CodeRegion, values, blocks, accesses, exits, least_chunks)
MEMBERS(LaneLayout, run_lanes, slice_chunks, most_chunks, chunks_hold_one_group, has_one_group, has_rows)
MEMBERS(TranslateRequest, regions)
MEMBERS(RegionSet, instructions, layout, regions)

template <typename Archive>
void serialize(Archive& /*archive*/, BitcodeQuery& /*query*/) {}

namespace {

class ViewBuffer : public std::streambuf {
 public:
  explicit ViewBuffer(std::string_view bytes) {
    char* start = const_cast<char*>(bytes.data());
    setg(start, start, start + bytes.size());
  }
};

}  // namespace

template <typename Message>
std::string encode(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <typename Message>
std::optional<Message> decode(std::string_view bytes) {
  ViewBuffer buffer(bytes);
  std::istream stream(&buffer);
  Message message;
  try {
    cereal::BinaryInputArchive{stream}(message);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return message;
}

template std::string encode(const Request&);
template std::string encode(const Reply&);
template std::string encode(const FileAnswer&);
template std::string encode(const Compilation&);
template std::string encode(const CompilerTarget&);
template std::string encode(const ProgramInfo&);
template std::string encode(const KernelCode&);
template std::string encode(const RegionSet&);
template std::optional<RegionSet> decode(std::string_view);
template std::optional<KernelCode> decode(std::string_view);
template std::optional<Request> decode(std::string_view);
template std::optional<Reply> decode(std::string_view);
template std::optional<FileAnswer> decode(std::string_view);
template std::optional<Compilation> decode(std::string_view);
template std::optional<ProgramInfo> decode(std::string_view);

// The length and the bytes go in one piece, so that the other side wakes once.
bool send_message(int socket, std::string_view bytes) {
  return send_all(socket, std::string(bytes_of(std::uint64_t{bytes.size()})).append(bytes));
}

std::optional<std::string> receive_message(int socket) {
  std::uint64_t size = 0;
  if (!receive_all(socket, {reinterpret_cast<char*>(&size), sizeof size})) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  return receive_all(socket, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace clmimic::sim
