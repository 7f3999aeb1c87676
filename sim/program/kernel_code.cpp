#include "sim/program/kernel_code.hpp"

#include <algorithm>
#include <bit>

#include "icd/report.hpp"
#include "sim/program/protocol.hpp"

namespace clmimic::sim {
namespace {

using Widths = std::vector<Width>;

void require(bool condition, std::string_view what) {
  if (!condition) {
    throw Failure(fmt::format("a kernel's compiled code is malformed: {}", what));
  }
}

class Validator {
 public:
  explicit Validator(const KernelCode& code) : code_(code), is_defined_(code.value_widths.size()) {}

  void check() {
    require(std::has_single_bit(code_.wave_width) && code_.wave_width <= 64, "the wave width");
    require(!code_.blocks.empty() && code_.blocks.front().parameters.empty() && !code_.objects.empty(), "its entry");
    require(std::ranges::all_of(code_.value_widths, [](Width width) { return width <= Width::wide; }), "a width");
    require(std::ranges::all_of(code_.sites, [&](const Site& site) { return site.file < code_.files.size(); }),
            "a file");
    for (const Input& input : code_.inputs) {
      require(input.kind <= Input::Kind::local_id && input.size <= sizeof(input.bits), "an input");
      const std::size_t indices = input.kind == Input::Kind::unset ? code_.unset_names.size() : 3;
      require(input.kind == Input::Kind::argument || input.index < indices, "a dimension or a variable");
      define(input.value);
    }
    is_reached_.resize(code_.blocks.size());
    is_reached_.front() = true;
    for (BlockId id = 0; id < code_.blocks.size(); ++id) {
      check_block(id);
    }
  }

 private:
  void define(ValueId value) {
    require(value < is_defined_.size() && !is_defined_[value], "a value is defined twice");
    is_defined_[value] = true;
  }

  void check_block(BlockId id) {
    const Block& block = code_.blocks[id];
    require(is_reached_[id] && !block.instructions.empty(), "a block is empty or can't be reached");
    for (const ValueId parameter : block.parameters) {
      define(parameter);
    }
    for (const Instruction& instruction : block.instructions) {
      require(is_terminator(instruction.opcode) == (&instruction == &block.terminator()), "a block's end");
      require(instruction.site < code_.sites.size() && instruction.width <= Width::wide, "a site or a width");
      require(!instruction.is_shadow && instruction.opcode != Opcode::check_set, "a shadow");
      for (const ValueId operand : instruction.operands) {
        require(operand < is_defined_.size() && is_defined_[operand], "a value is used before it is defined");
      }
      for (const ValueId result : instruction.results) {
        define(result);
      }
      check_edges(id, instruction);
      check_shape(instruction);
    }
  }

  void check_edges(BlockId from, const Instruction& instruction) {
    for (const BlockId target : instruction.successors()) {
      require(target != 0 && target < code_.blocks.size(), "a target");
      require(instruction.opcode == Opcode::jump || (target > from && code_.blocks[target].parameters.empty()),
              "a branch");
      is_reached_[target] = true;
    }
  }

  [[nodiscard]] bool have_widths(const std::vector<ValueId>& values, std::span<const Width> widths) const {
    return std::ranges::equal(values, widths, {}, [&](ValueId value) { return code_.value_widths[value]; });
  }

  void expect(const Instruction& instruction, const Widths& operands, const Widths& results) const {
    require(have_widths(instruction.operands, operands) && have_widths(instruction.results, results),
            "an instruction's operands or results");
  }

  void check_access(const Instruction& access) const {
    const Width width = access.width;
    require(std::has_single_bit(access.element_bytes) && access.element_bytes <= 8 &&
                (access.element_bytes == 8) == (width == Width::wide),
            "an element's size");
    require(std::has_single_bit(access.alignment), "an alignment");
    Widths operands{Width::narrow, Width::wide};
    if (access.opcode == Opcode::atomic) {
      require(access.variant < static_cast<std::uint8_t>(AtomicOperation::count) && access.element_bytes >= 4,
              "an atomic");
      expect(access, {Width::narrow, Width::wide, width, width}, {width});
      return;
    }
    const bool loads = access.opcode == Opcode::load;
    const std::size_t count = loads ? access.results.size() : access.operands.size() - operands.size();
    require(count >= 1 && count <= max_access_elements, "an access's length");
    operands.resize(operands.size() + (loads ? 0 : count), width);
    expect(access, operands, Widths(loads ? count : 0, width));
  }

  void check_operation(const Instruction& instruction) const {
    require(instruction.operation() < Operation::count, "an operation");
    const OperationShape& shape = shape_of(instruction.operation(), instruction.width);
    require(have_widths(instruction.operands, std::span(shape.operands).first(shape.operand_count)) &&
                have_widths(instruction.results, {&shape.result, 1}),
            "an operation's operands or result");
  }

  void check_shape(const Instruction& instruction) const {
    constexpr Width narrow = Width::narrow;
    constexpr Width wide = Width::wide;
    Widths widths;
    switch (instruction.opcode) {
      case Opcode::operation:
        return check_operation(instruction);
      case Opcode::math:
        require(instruction.variant < static_cast<std::uint8_t>(MathFunction::count), "a function");
        return expect(instruction, Widths(2, instruction.width), {instruction.width});
      case Opcode::address_of:
      case Opcode::ballot:
        return expect(instruction, {narrow}, {wide});
      case Opcode::find_allocation:
        return expect(instruction, {wide}, {narrow});
      case Opcode::address_space:
      case Opcode::image_query:
        return expect(instruction, {narrow}, {narrow});
      case Opcode::load:
      case Opcode::store:
      case Opcode::atomic:
        return check_access(instruction);
      case Opcode::shuffle:
        return expect(instruction, {narrow, narrow}, {narrow});
      case Opcode::image_sample:
        return expect(instruction, Widths(5, narrow), Widths(4, narrow));
      case Opcode::image_read:
        return expect(instruction, Widths(4, narrow), Widths(4, narrow));
      case Opcode::image_write:
        return expect(instruction, Widths(8, narrow), {});
      case Opcode::printf:
        require(instruction.detail < code_.printf_layouts.size(), "a printf");
        for (const PrintfField& field : code_.printf_layouts[instruction.detail]) {
          widths.resize(widths.size() + field.elements, wide);
        }
        widths.push_back(wide);
        return expect(instruction, widths, {narrow});
      case Opcode::jump:
        for (const ValueId parameter : code_.blocks[instruction.targets[0]].parameters) {
          require(parameter < code_.value_widths.size(), "a parameter");
          widths.push_back(code_.value_widths[parameter]);
        }
        return expect(instruction, widths, {});
      case Opcode::check_divisor:
        return expect(instruction, {instruction.width}, {});
      case Opcode::branch:
        return expect(instruction, {narrow}, {});
      default:
        require(instruction.opcode <= Opcode::exit, "an opcode");
        return expect(instruction, {}, {});
    }
  }

  const KernelCode& code_;
  std::vector<bool> is_defined_;
  std::vector<bool> is_reached_;
};

}  // namespace

std::string encode_kernel_code(const KernelCode& code) { return encode(code); }

KernelCode decode_kernel_code(std::string_view bytes) {
  std::optional<KernelCode> code = decode<KernelCode>(bytes);
  require(code.has_value(), "its encoding");
  Validator(*code).check();
  return *std::move(code);
}

}  // namespace clmimic::sim
