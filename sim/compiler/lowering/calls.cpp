// The translator's calls: intrinsics, primitives, the work-item functions and printf.

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/lowering/guards.hpp"
#include "sim/compiler/lowering/translator.hpp"
#include "sim/compiler/primitives.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint32_t dimensions = 3;
constexpr std::string_view printf_name = "printf";

struct RangeFunction {
  std::string_view name;
  // None if it is computed from the others.
  std::optional<Input::Kind> input;
  // The answer for a dimension that the range does not have.
  std::uint64_t beyond;
};

constexpr std::array range_functions{
    RangeFunction{"get_global_size", Input::Kind::global_size, 1},
    RangeFunction{"get_global_offset", Input::Kind::global_offset, 0},
    RangeFunction{"get_local_size", Input::Kind::local_size, 1},
    RangeFunction{"get_enqueued_local_size", Input::Kind::enqueued_local_size, 1},
    RangeFunction{"get_num_groups", Input::Kind::group_count, 1},
    RangeFunction{"get_group_id", Input::Kind::group_id, 0},
    RangeFunction{"get_local_id", Input::Kind::local_id, 0},
    RangeFunction{"get_global_id", std::nullopt, 0},
};

const RangeFunction* find_range_function(std::string_view name) {
  const auto* found = std::ranges::find(range_functions, name, &RangeFunction::name);
  return found == range_functions.end() ? nullptr : found;
}

// Empty unless the mangled name is that of a work-item function.
std::string_view work_item_name(llvm::StringRef mangled) {
  std::size_t length = 0;
  if (!mangled.consume_front("_Z") || mangled.consumeInteger(10, length) || mangled.size() != length + 1) {
    return {};
  }
  const std::string_view name = mangled.drop_back();
  const bool is_nullary = name == "get_work_dim" || name == "get_global_linear_id" || name == "get_local_linear_id";
  return (mangled.back() == 'v' && is_nullary) || (mangled.back() == 'j' && find_range_function(name) != nullptr) ? name
                                                                                                                  : "";
}

constexpr std::array math_names{
#define MATH(name, ...) std::string_view(#name),
#include "sim/program/math_functions.def"
#undef MATH
};

std::uint8_t constant_argument(const llvm::CallInst& call, unsigned index) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  if (constant == nullptr) {
    refuse("a call to " + call.getCalledFunction()->getName() + " whose kind is not a constant");
  }
  return static_cast<std::uint8_t>(constant->getZExtValue());
}

}  // namespace

bool is_translatable_call(const llvm::Function& callee) {
  const std::string_view name = callee.getName();
  return callee.isIntrinsic() || name.starts_with(primitives::prefix) || name == primitives::sampler_initializer ||
         name == printf_name || !work_item_name(name).empty();
}

Translator::Parts Translator::call(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr) {
    refuse("inline assembly, or a call through a pointer or with the wrong types");
  }
  if (const llvm::Value* value = guarded_value(call)) {
    return parts_of(value);
  }
  if (callee->isIntrinsic()) {
    return intrinsic(call);
  }
  if (const std::string_view name = work_item_name(callee->getName()); !name.empty()) {
    return {builder_.resize(work_item_function(call, name), Scalars::width_for(call.getType()->getScalarSizeInBits()))};
  }
  const std::string_view name = callee->getName().split('.').first;
  return name == printf_name ? printf(call) : primitive(call, name);
}

Translator::Parts Translator::intrinsic(const llvm::CallInst& call) {
  const auto& intrinsic = llvm::cast<llvm::IntrinsicInst>(call);
  const llvm::Intrinsic::ID id = intrinsic.getIntrinsicID();
  if (id == llvm::Intrinsic::is_constant) {
    return {builder_.narrow(0)};
  }
  if (call.getType()->isVoidTy() && (intrinsic.isAssumeLikeIntrinsic() || id == llvm::Intrinsic::prefetch)) {
    return {};
  }
  if (call.arg_empty() || !(call.getType()->isIntOrIntVectorTy() || call.getType()->isFPOrFPVectorTy())) {
    refuse("the intrinsic " + call.getCalledFunction()->getName());
  }
  llvm::SmallVector<Parts, max_operation_operands> arguments;
  for (const llvm::Value* argument : call.args()) {
    arguments.push_back(parts_of(argument));
  }
  Parts parts;
  for (std::size_t element = 0; element < arguments.front().size(); ++element) {
    Parts operands;
    for (const Parts& argument : arguments) {
      operands.push_back(argument[element % argument.size()]);
    }
    parts.push_back(scalars_.intrinsic(id, *call.getArgOperand(0)->getType()->getScalarType(),
                                       *call.getType()->getScalarType(), operands));
  }
  return parts;
}

void Translator::order_memory(Opcode opcode, std::uint32_t flags, const llvm::Instruction& source) {
  const bool is_wanted = options_.keeps_fences && (flags & (acquiring_fence | releasing_fence)) != 0;
  if (opcode != Opcode::fence || is_wanted) {
    builder_.emit({.opcode = opcode, .detail = flags, .site = site_of(source)});
  }
}

Translator::Parts Translator::primitive(const llvm::CallInst& call, std::string_view name) {
  const auto argument = [&](unsigned index) { return scalar_of(call.getArgOperand(index)); };
  if (name == primitives::barrier || name == primitives::fence) {
    const auto flags = static_cast<std::uint32_t>(builder_.constant_in(argument(0)).value_or(strongest_fence));
    order_memory(name == primitives::barrier ? Opcode::barrier : Opcode::fence, flags, call);
    return {};
  }
  if (name == primitives::wave_barrier) {
    order_memory(Opcode::wave_barrier, strongest_fence, call);
    return {};
  }
  if (name == primitives::checks_races) {
    return {builder_.narrow(options_.keeps_fences ? 1 : 0)};
  }
  if (name == primitives::check_divisor) {
    for (const ValueId divisor : parts_of(call.getArgOperand(0))) {
      if (builder_.constant_in(divisor).value_or(0) == 0) {
        builder_.emit({.opcode = Opcode::check_divisor,
                       .width = builder_.width_of(divisor),
                       .site = site_of(call),
                       .operands = {divisor}});
      }
    }
    return {};
  }
  if (name == primitives::absent) {
    refuse(call.getCalledFunction()->getName().split('.').second);
  }
  if (name == primitives::ballot) {
    return {builder_.emit({.opcode = Opcode::ballot, .operands = {argument(0)}}, 1, Width::wide).front()};
  }
  if (name == primitives::shuffle) {
    return {builder_.emit({.opcode = Opcode::shuffle, .operands = {argument(0), argument(1)}}, 1).front()};
  }
  if (name == primitives::group_scratch) {
    constexpr std::uint64_t slot = sizeof(std::uint64_t);
    const MemoryObject scratch{MemoryObject::Kind::local_variable, AddressSpace::local, 0,
                               primitives::group_scratch_slots * slot, slot};
    return {add_object(&primitives::group_scratch, scratch), builder_.wide(0)};
  }
  if (name == primitives::address_space) {
    return {builder_.pure({.opcode = Opcode::address_space, .operands = {argument(0)}}, Width::narrow)};
  }
  if (name == primitives::unsigned_multiply_high) {
    return {builder_.apply(Operation::unsigned_multiply_high, argument(0), argument(1))};
  }
  if (name == primitives::signed_multiply_high) {
    return {builder_.apply(Operation::signed_multiply_high, argument(0), argument(1))};
  }
  if (name == primitives::sampler_initializer) {
    return {argument(0)};
  }
  if (name.starts_with(primitives::math_prefix)) {
    const auto* row = std::ranges::find(math_names, name.substr(primitives::math_prefix.size()));
    if (row != math_names.end()) {
      const auto function = static_cast<MathFunction>(row - math_names.begin());
      return {scalars_.math(function, *call.getType(), argument(0), argument(call.arg_size() - 1))};
    }
  }
  return image_primitive(call, name);
}

Translator::Parts Translator::image_primitive(const llvm::CallInst& call, std::string_view name) {
  constexpr std::size_t channels = 4;
  const auto access = [&](Opcode opcode, unsigned kind, std::initializer_list<unsigned> arguments) {
    Instruction instruction{.opcode = opcode, .variant = constant_argument(call, kind), .site = site_of(call)};
    for (const unsigned index : arguments) {
      llvm::append_range(instruction.operands, parts_of(call.getArgOperand(index)));
    }
    return instruction;
  };
  Parts parts;
  if (name == primitives::image_sample) {
    Instruction sample = access(Opcode::image_sample, 2, {0, 4, 5, 6, 1});
    sample.detail = constant_argument(call, 3);
    llvm::append_range(parts, builder_.emit(std::move(sample), channels));
  } else if (name == primitives::image_read) {
    llvm::append_range(parts, builder_.emit(access(Opcode::image_read, 1, {0, 2, 3, 4}), channels));
  } else if (name == primitives::image_write) {
    builder_.emit(access(Opcode::image_write, 1, {0, 2, 3, 4, 5}));
  } else if (name == primitives::image_query) {
    parts.push_back(builder_.pure(access(Opcode::image_query, 1, {0}), Width::narrow));
  } else {
    refuse("the function " + call.getCalledFunction()->getName());
  }
  return parts;
}

Translator::Parts Translator::printf(const llvm::CallInst& call) {
  using Kind = PrintfKind;
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isPointerTy()) {
    refuse("a printf with no format");
  }
  Instruction instruction{.opcode = Opcode::printf,
                          .detail = static_cast<std::uint32_t>(code_.printf_layouts.size()),
                          .site = site_of(call),
                          .operands = {address_of(pointer_of(call.getArgOperand(0)))}};
  std::vector<PrintfField> fields;
  for (const llvm::Value* argument : llvm::drop_begin(call.args())) {
    llvm::Type* element = argument->getType()->getScalarType();
    const Kind kind = element->isPointerTy()         ? Kind::pointer
                      : element->isFloatingPointTy() ? Kind::floating
                                                     : Kind::integer;
    const Parts parts = kind == Kind::pointer ? Parts{address_of(pointer_of(argument))} : parts_of(argument);
    fields.push_back(
        {kind, static_cast<std::uint8_t>(layout_.getTypeStoreSize(element)), static_cast<std::uint8_t>(parts.size())});
    for (const ValueId part : parts) {
      instruction.operands.push_back(builder_.resize(part, Width::wide));
    }
  }
  code_.printf_layouts.push_back(std::move(fields));
  return {builder_.emit(std::move(instruction), 1).front()};
}

// The width is the narrowest that holds it, so callers resize.
ValueId Translator::range_input(Input::Kind kind, std::uint32_t dimension) {
  const bool is_local =
      kind == Input::Kind::local_id || kind == Input::Kind::local_size || kind == Input::Kind::enqueued_local_size;
  const Width width = options_.has_wide_ids && !is_local ? Width::wide : Width::narrow;
  const ValueId value = builder_.input({.kind = kind, .index = dimension}, width);
  if (width == Width::narrow) {
    builder_.promise_at_most(value, is_local ? max_group_size : INT32_MAX);
  }
  return builder_.resize(value, options_.has_wide_ids ? Width::wide : Width::narrow);
}

ValueId Translator::in_dimension(std::string_view name, std::uint32_t dimension) {
  if (const std::optional<Input::Kind> kind = find_range_function(name)->input) {
    return range_input(*kind, dimension);
  }
  const ValueId before = builder_.apply(Operation::multiply, range_input(Input::Kind::group_id, dimension),
                                        range_input(Input::Kind::enqueued_local_size, dimension));
  const ValueId first = builder_.apply(Operation::add, before, range_input(Input::Kind::global_offset, dimension));
  const ValueId id = builder_.apply(Operation::add, first, range_input(Input::Kind::local_id, dimension));
  if (!options_.has_wide_ids) {
    builder_.promise_at_most(id, INT32_MAX);
  }
  return id;
}

ValueId Translator::work_item_function(const llvm::CallInst& call, std::string_view name) {
  const auto wide = [&](std::string_view function, std::uint32_t dimension) {
    return builder_.resize(in_dimension(function, dimension), Width::wide);
  };
  if (name == "get_work_dim") {
    return builder_.input({.kind = Input::Kind::work_dimensions}, Width::narrow);
  }
  if (const RangeFunction* function = find_range_function(name)) {
    const ValueId asked = scalar_of(call.getArgOperand(0));
    ValueId answer = builder_.wide(function->beyond);
    for (std::uint32_t dimension = 0; dimension < dimensions; ++dimension) {
      if (builder_.constant_in(asked).value_or(dimension) == dimension) {
        const ValueId is_it = builder_.apply(Operation::equal, asked, builder_.narrow(dimension));
        answer = builder_.apply(Operation::select, is_it, wide(name, dimension), answer);
      }
    }
    return answer;
  }
  const bool is_global = name == "get_global_linear_id";
  ValueId linear = builder_.wide(0);
  for (std::uint32_t dimension = dimensions; dimension-- > 0;) {
    const ValueId id = is_global ? builder_.apply(Operation::subtract, wide("get_global_id", dimension),
                                                  wide("get_global_offset", dimension))
                                 : wide("get_local_id", dimension);
    const ValueId size = wide(is_global ? "get_global_size" : "get_local_size", dimension);
    linear = builder_.apply(Operation::add, builder_.apply(Operation::multiply, linear, size), id);
  }
  return linear;
}

}  // namespace clmimic::sim
