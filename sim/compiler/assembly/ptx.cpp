// An instruction of PTX is the function of sim/builtins/ptx that is named after it, as ptx_mad_cc_lo_u32 is after
// mad.lo.cc.u32. Only those whose operands or modifiers have too many forms for that are written here.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/assembly/instructions.hpp"

namespace clmimic::sim::assembly {
namespace {

using Kind = ScalarType::Kind;
using llvm::Value;

constexpr ScalarType predicate{Kind::untyped, 1};
constexpr std::string_view memory_hints =
    "global shared local const weak relaxed acquire release acq_rel sc cta cluster gpu sys gl "
    "nc ca cg cs lu cv wb wt L1 L2";

// What .ftz and .sat do to the floats that go into and come out of an instruction.
class FloatModifiers {
 public:
  FloatModifiers(Machine& machine, Mnemonic& mnemonic)
      : machine_(machine),
        flushes_(!mnemonic.take("ftz").empty()),
        saturates_(!mnemonic.types().empty() && mnemonic.type().is_floating() && !mnemonic.take("sat").empty()) {}

  [[nodiscard]] Value* in(Value* value) const {
    return flushes_ && value->getType()->isFloatTy() ? machine_.call(machine_.library("ptx_flush"), value) : value;
  }

  [[nodiscard]] Value* out(Value* value) const {
    if (!saturates_) {
      return in(value);
    }
    Value* wide = machine_.CreateFPCast(in(value), machine_.getDoubleTy());
    return machine_.CreateFPCast(machine_.call(machine_.library("ptx_saturate"), wide), value->getType());
  }

 private:
  Machine& machine_;
  bool flushes_;
  bool saturates_;
};

void call_library(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  const FloatModifiers floats(machine, mnemonic);
  // The approximations are as exact as the rest.
  mnemonic.ignore("rn approx full");
  const std::string name = fmt::format("ptx_{}{}", mnemonic.opcode(), mnemonic.suffixes());
  llvm::Function& function = machine.library(name);
  const std::size_t results = function.getReturnType()->isVoidTy() ? 0 : 1;
  expect_operands(operands, results + function.arg_size());

  const bool is_typed = !mnemonic.types().empty() && mnemonic.type().kind != Kind::untyped;
  llvm::SmallVector<Value*> arguments = machine.read_arguments(function, operands.drop_front(results), is_typed);
  for (Value*& argument : arguments) {
    argument = floats.in(argument);
  }
  Value* result = machine.call(function, arguments);
  if (results == 0) {
    return;
  }
  const Operand& destination = operands.front();
  const bool is_pair = destination.kind == Operand::Kind::pair;
  machine.write_result(is_pair ? destination.elements[0] : destination, floats.out(result), is_typed);
  if (is_pair) {
    machine.write(destination.elements[1], machine.call(machine.library(name + "_predicate"), arguments), predicate);
  }
}

// Null if the operand is no special register.
Value* special_register(Machine& machine, const Operand& operand) {
  llvm::StringRef name = operand.name;
  if (operand.kind != Operand::Kind::name || machine.is_declared(name) || !name.consume_front("%")) {
    return nullptr;
  }
  if (name == "nsmid") {
    return machine.getInt32(machine.target().compute_units);
  }
  const auto* const families =
      "tid ntid ctaid nctaid laneid warpid nwarpid smid gridid lanemask clock globaltimer pm "
      "envreg cluster ncluster is_explicit total_smem dynamic_smem aggr_smem reserved_smem current";
  if (llvm::none_of(words_of(families, ' '), [&](std::string_view family) { return name.starts_with(family); })) {
    return nullptr;
  }
  return machine.call(
      machine.library("ptx_special_" + name + (operand.selector.empty() ? "" : "_") + operand.selector));
}

ScalarType part_of(ScalarType whole, const Operand& list) {
  const std::size_t count = list.elements.size();
  if (!llvm::isPowerOf2_64(count) || whole.bits / count < 8) {
    throw Invalid("the list does not fit the type");
  }
  return {Kind::untyped, static_cast<unsigned>(whole.bits / count)};
}

void move(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  mnemonic.expect_no_modifiers();
  const ScalarType type = mnemonic.type();
  expect_operands(operands, 2);
  llvm::IntegerType* word = machine.getIntNTy(type.bits);

  Value* value = special_register(machine, operands[1]);
  if (value != nullptr) {
    value = machine.CreateZExtOrTrunc(value, word);
  } else if (operands[1].kind == Operand::Kind::list) {
    const ScalarType part = part_of(type, operands[1]);
    value = llvm::ConstantInt::get(word, 0);
    for (const auto& [index, element] : llvm::enumerate(operands[1].elements)) {
      Value* bits = machine.CreateZExt(machine.read(element, part), word);
      value = machine.CreateOr(value, machine.CreateShl(bits, index * part.bits));
    }
  } else {
    value = machine.CreateBitCast(machine.read(operands[1], type), word);
  }

  if (operands[0].kind != Operand::Kind::list) {
    machine.write(operands[0], value, type);
    return;
  }
  const ScalarType part = part_of(type, operands[0]);
  for (const auto& [index, element] : llvm::enumerate(operands[0].elements)) {
    machine.write(element, machine.CreateTrunc(machine.CreateLShr(value, index * part.bits), machine.type_of(part)),
                  part);
  }
}

llvm::CmpInst::Predicate take_comparison(Mnemonic& mnemonic, ScalarType type) {
  using enum llvm::CmpInst::Predicate;
  using Row = std::tuple<std::string_view, llvm::CmpInst::Predicate, llvm::CmpInst::Predicate>;
  constexpr auto none = BAD_ICMP_PREDICATE;
  static constexpr auto rows = std::to_array<Row>({{"eq", ICMP_EQ, FCMP_OEQ},
                                                   {"ne", ICMP_NE, FCMP_ONE},
                                                   {"lt", ICMP_ULT, FCMP_OLT},
                                                   {"le", ICMP_ULE, FCMP_OLE},
                                                   {"gt", ICMP_UGT, FCMP_OGT},
                                                   {"ge", ICMP_UGE, FCMP_OGE},
                                                   {"lo", ICMP_ULT, none},
                                                   {"ls", ICMP_ULE, none},
                                                   {"hi", ICMP_UGT, none},
                                                   {"hs", ICMP_UGE, none},
                                                   {"equ", none, FCMP_UEQ},
                                                   {"neu", none, FCMP_UNE},
                                                   {"ltu", none, FCMP_ULT},
                                                   {"leu", none, FCMP_ULE},
                                                   {"gtu", none, FCMP_UGT},
                                                   {"geu", none, FCMP_UGE},
                                                   {"num", none, FCMP_ORD},
                                                   {"nan", none, FCMP_UNO}});
  for (const auto& [name, of_integers, of_floats] : rows) {
    const llvm::CmpInst::Predicate chosen = type.is_floating() ? of_floats : of_integers;
    if (chosen != none && !mnemonic.take(name).empty()) {
      return type.is_signed() ? llvm::ICmpInst::getSignedPredicate(chosen) : chosen;
    }
  }
  throw Invalid("it needs a comparison that suits the type");
}

// set and setp.
void compare(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  const bool sets_predicates = mnemonic.opcode() == "setp";
  const ScalarType type = mnemonic.type(sets_predicates ? 0 : 1);
  const FloatModifiers floats(machine, mnemonic);
  const llvm::CmpInst::Predicate comparison = take_comparison(mnemonic, type);
  const std::string_view logic = mnemonic.take("and or xor");
  mnemonic.expect_no_modifiers();
  expect_operands(operands, logic.empty() ? 3 : 4);

  Value* left = floats.in(machine.read(operands[1], type));
  Value* holds = machine.CreateCmp(comparison, left, floats.in(machine.read(operands[2], type)));
  Value* fails = machine.CreateNot(holds);
  if (!logic.empty()) {
    llvm::Function& combine = machine.library("ptx_" + llvm::Twine(logic) + "_pred");
    Value* other = machine.read(operands[3], predicate);
    holds = machine.call(combine, {holds, other});
    fails = machine.call(combine, {fails, other});
  }

  if (!sets_predicates) {
    llvm::Type* result = machine.type_of(mnemonic.type());
    Value* value = result->isIntegerTy() ? machine.CreateSExt(holds, result) : machine.CreateUIToFP(holds, result);
    machine.write(operands[0], value, mnemonic.type());
  } else if (operands[0].kind == Operand::Kind::pair) {
    machine.write(operands[0].elements[0], holds, predicate);
    machine.write(operands[0].elements[1], fails, predicate);
  } else {
    machine.write(operands[0], holds, predicate);
  }
}

// selp and slct.
void select(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  const FloatModifiers floats(machine, mnemonic);
  mnemonic.expect_no_modifiers();
  expect_operands(operands, 4);
  const ScalarType type = mnemonic.type();
  const bool is_by_sign = mnemonic.opcode() == "slct";
  Value* choice = floats.in(machine.read(operands[3], is_by_sign ? mnemonic.type(1) : predicate));
  if (is_by_sign) {
    choice = machine.CreateCmp(mnemonic.type(1).is_floating() ? llvm::CmpInst::FCMP_OGE : llvm::CmpInst::ICMP_SGE,
                               choice, llvm::Constant::getNullValue(choice->getType()));
  }
  Value* first = machine.read(operands[1], type);
  machine.write(operands[0], machine.CreateSelect(choice, first, machine.read(operands[2], type)), type);
}

// What OpenCL C calls the type, and its code in a mangled name.
std::pair<std::string_view, std::string_view> spelling_of(ScalarType type) {
  const auto size = llvm::Log2_32(type.bits / 8);
  const auto pick = [&](std::string_view names, std::string_view codes) {
    return std::pair(words_of(names, ' ').at(size), words_of(codes, ' ').at(size));
  };
  return type.is_floating() ? pick("- half float double", "- Dh f d")
         : type.is_signed() ? pick("char short int long", "c s i l")
                            : pick("uchar ushort uint ulong", "h t j m");
}

// Calls one of OpenCL C's convert_ functions.
Value* converted(Machine& machine, Value* value, ScalarType from, ScalarType to, std::string_view manner) {
  const std::string name = fmt::format("convert_{}{}", spelling_of(to).first, manner);
  llvm::FunctionCallee callee = machine.GetInsertBlock()->getModule()->getOrInsertFunction(
      fmt::format("_Z{}{}{}", name.size(), name, spelling_of(from).second), machine.type_of(to), value->getType());
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return machine.call(*function, value);
}

void convert(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  const ScalarType to = mnemonic.type(0);
  const ScalarType from = mnemonic.type(1);
  const FloatModifiers floats(machine, mnemonic);
  const std::string_view rounding = mnemonic.take("rn rz rm rp rni rzi rmi rpi");
  const bool saturates = !mnemonic.take("sat").empty();
  mnemonic.expect_no_modifiers();
  expect_operands(operands, 2);
  if (to.kind == Kind::untyped || from.kind == Kind::untyped) {
    throw Invalid("it does not take that type");
  }
  const bool may_be_inexact = from.is_floating() ? !to.is_floating() || to.bits < from.bits : to.is_floating();
  if (may_be_inexact && rounding.empty()) {
    throw Invalid("it needs a rounding modifier");
  }

  Value* special = special_register(machine, operands[1]);
  Value* value = special != nullptr && from.is_integer() ? machine.CreateZExtOrTrunc(special, machine.type_of(from))
                                                         : floats.in(machine.read(operands[1], from, Fit::loose));
  const std::size_t direction = rounding.empty() ? 0 : std::string_view("nzmp").find(rounding[1]);
  if (rounding.ends_with('i') && from.is_floating()) {
    constexpr std::array to_whole{llvm::Intrinsic::rint, llvm::Intrinsic::trunc, llvm::Intrinsic::floor,
                                  llvm::Intrinsic::ceil};
    value = machine.CreateUnaryIntrinsic(to_whole.at(direction), value);
  }
  const std::string_view manner = to.is_floating() ? std::array{"_rte", "_rtz", "_rtn", "_rtp"}.at(direction)
                                  : saturates || from.is_floating() ? "_sat"
                                                                    : "";
  Value* result = floats.out(converted(machine, value, from, to, manner));
  if (from.is_floating() && !to.is_floating()) {
    const std::uint64_t for_nan = std::max(from.bits, to.bits) == 64 ? std::uint64_t{1} << (to.bits - 1) : 0;
    result = machine.CreateSelect(machine.CreateFCmpUNO(value, value), machine.getIntN(to.bits, for_nan), result);
  }
  machine.write(operands[0], result, to, Fit::loose);
}

// ld, ldu and st.
void transfer(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  // An access that must see other work-items' writes may be what a loop waits on.
  const bool is_volatile = !mnemonic.take("volatile relaxed acquire cv cg").empty();
  const std::string_view vector = mnemonic.take("v2 v4");
  mnemonic.ignore(memory_hints);
  mnemonic.expect_no_modifiers();
  expect_operands(operands, 2);

  const bool is_store = mnemonic.opcode() == "st";
  const ScalarType type = mnemonic.type();
  const Operand& data = operands[is_store ? 1 : 0];
  const Operands elements = data.kind == Operand::Kind::list ? Operands(data.elements) : Operands(data);
  expect_operands(elements, vector.empty() ? 1 : vector[1] - '0');
  Value* start = machine.address(operands[is_store ? 0 : 1]);
  for (const auto& [index, element] : llvm::enumerate(elements)) {
    Value* place = machine.CreateConstGEP1_32(machine.type_of(type), start, index);
    if (is_store) {
      machine.CreateStore(machine.read(element, type, Fit::loose), place, is_volatile);
    } else {
      machine.write(element, machine.CreateLoad(machine.type_of(type), place, is_volatile), type, Fit::loose);
    }
  }
}

// atom, and red, which is an atom with no result.
void update_atomically(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  mnemonic.ignore(memory_hints);
  llvm::Function& function = machine.library("ptx_atom" + mnemonic.suffixes());
  const std::size_t results = mnemonic.opcode() == "atom" ? 1 : 0;
  expect_operands(operands, results + function.arg_size());
  const bool is_typed = mnemonic.type().kind != Kind::untyped;
  Value* old = machine.call(function, machine.read_arguments(function, operands.drop_front(results), is_typed));
  if (results != 0) {
    machine.write_result(operands[0], old, is_typed);
  }
}

// Every address space has the generic addresses.
void convert_address(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  mnemonic.ignore("to global shared local const");
  move(machine, mnemonic, operands);
}

void synchronize(Machine& machine, Mnemonic& mnemonic, Operands operands) {
  mnemonic.ignore("cta aligned");
  // A second operand makes it a barrier for part of the group.
  if (operands.size() > 1) {
    throw NotSimulated{};
  }
  llvm::Function& function = machine.library("ptx_bar" + mnemonic.suffixes());
  machine.call(function, machine.read_arguments(function, operands, false));
}

void fence(Machine& machine, Mnemonic& /*mnemonic*/, Operands operands) {
  expect_operands(operands, 0);
  machine.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
}

void branch(Machine& machine, Mnemonic& /*mnemonic*/, Operands operands) {
  expect_operands(operands, 1);
  machine.jump(operands[0].name);
}

void skip_hint(Machine& /*machine*/, Mnemonic& /*mnemonic*/, Operands operands) { expect_operands(operands, 1); }

// ".reg .u32 a, b<4>" declares a, and b0 to b3.
void declare_registers(Machine& machine, llvm::StringRef text) {
  constexpr unsigned most = 1 << 16;
  text = text.ltrim(". \t\n");
  const llvm::StringRef type_name = text.take_until(llvm::isSpace);
  const std::optional<ScalarType> type = scalar_type(type_name);
  if (!type) {
    throw NotSimulated{};
  }
  for (const llvm::StringRef item : words_of(text.drop_front(type_name.size()), ',')) {
    const auto [name, range] = item.split('<');
    unsigned count = 0;
    if (range.empty()) {
      machine.declare(name, *type);
    } else if (range.rtrim("> ").getAsInteger(10, count) || count > most) {
      throw NotSimulated{};
    }
    for (unsigned index = 0; index < count; ++index) {
      machine.declare(name.rtrim().str() + std::to_string(index), *type);
    }
  }
}

void follow_directive(Machine& machine, const Statement& statement) {
  llvm::StringRef name = statement.mnemonic;
  if (name.consume_front(".reg")) {
    declare_registers(machine, name.str() + " " + statement.operands);
  } else if (name != ".pragma") {
    throw NotSimulated{};
  }
}

}  // namespace

void translate_ptx(Machine& machine, const Statement& statement) {
  if (statement.mnemonic.starts_with('.')) {
    follow_directive(machine, statement);
    return;
  }
  Mnemonic mnemonic(statement.mnemonic, machine.target().generation);
  const llvm::StringRef opcode = mnemonic.opcode();
  // These have forms of operands that the reader does not know.
  if (is_among(opcode, "call brx tex tld4 suld sust sured vmad")) {
    throw NotSimulated{};
  }
  using Translate = void (*)(Machine&, Mnemonic&, Operands);
  const Translate translate = llvm::StringSwitch<Translate>(opcode)
                                  .Case("mov", move)
                                  .Cases("set", "setp", compare)
                                  .Cases("selp", "slct", select)
                                  .Case("cvt", convert)
                                  .Case("cvta", convert_address)
                                  .Cases("ld", "ldu", "st", transfer)
                                  .Cases("atom", "red", update_atomically)
                                  .Cases("bar", "barrier", synchronize)
                                  .Cases("membar", "fence", fence)
                                  .Case("bra", branch)
                                  .Cases("prefetch", "prefetchu", "nanosleep", "pmevent", skip_hint)
                                  .Case("vote", call_library)
                                  .StartsWith("v", translate_video)
                                  .Default(call_library);
  translate(machine, mnemonic, read_operands(statement.operands));
}

}  // namespace clmimic::sim::assembly
