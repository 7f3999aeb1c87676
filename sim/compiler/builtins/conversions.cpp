// convert_*, and the vload and vstore functions, whose forms for half convert as well.

#include <array>
#include <cmath>

#include "sim/compiler/builtins/families.hpp"

namespace clmimic::sim {
namespace {

using Kind = ParameterType::Kind;
using llvm::Value;

enum class Rounding : std::uint8_t { unspecified, nearest_even, to_zero, up, down };

Rounding consume_rounding(llvm::StringRef& name) {
  return name.consume_front("_rte")   ? Rounding::nearest_even
         : name.consume_front("_rtz") ? Rounding::to_zero
         : name.consume_front("_rtp") ? Rounding::up
         : name.consume_front("_rtn") ? Rounding::down
                                      : Rounding::unspecified;
}

// 1 if the name has no vector length here.
unsigned consume_length(llvm::StringRef& name) {
  for (const unsigned length : {2, 3, 4, 8, 16}) {
    if (name.consume_front(std::to_string(length))) {
      return length;
    }
  }
  return 1;
}

ParameterType number_type(Kind kind, unsigned bits, unsigned length) {
  ParameterType type;
  type.kind = kind;
  type.bits = bits;
  type.length = length;
  return type;
}

std::optional<ParameterType> consume_type(llvm::StringRef& name) {
  const bool is_unsigned = name.consume_front("u");
  const std::array<llvm::StringRef, 7> names = {"char", "short", "int", "long", "half", "float", "double"};
  const std::array<unsigned, 7> bits = {8, 16, 32, 64, 16, 32, 64};
  const std::size_t integers = 4;
  for (std::size_t index = 0; index < (is_unsigned ? integers : names.size()); ++index) {
    if (name.consume_front(names[index])) {
      const Kind kind = index >= integers ? Kind::floating
                        : is_unsigned     ? Kind::unsigned_integer
                                          : Kind::signed_integer;
      return number_type(kind, bits[index], consume_length(name));
    }
  }
  return std::nullopt;
}

// The bits of an integer type that are not its sign.
unsigned magnitude_bits(const ParameterType& type) { return type.is_signed() ? type.bits - 1 : type.bits; }

Value* saturate(Body& body, Value* value, const ParameterType& from, const ParameterType& to) {
  llvm::Type* type = value->getType();
  if (from.is_signed() && (!to.is_signed() || to.bits < from.bits)) {
    const std::int64_t lowest = to.is_signed() ? llvm::minIntN(to.bits) : 0;
    value = body.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, llvm::ConstantInt::getSigned(type, lowest));
  }
  if (magnitude_bits(to) < magnitude_bits(from)) {
    value = body.CreateBinaryIntrinsic(from.is_signed() ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, value,
                                       llvm::ConstantInt::get(type, llvm::maxUIntN(magnitude_bits(to))));
  }
  return value;
}

Value* widen_half(Body& body, Value* value) {
  llvm::Type* type = value->getType();
  return type->getScalarType()->isHalfTy() ? body.CreateFPExt(value, type->getWithNewType(body.getFloatTy())) : value;
}

Value* truncate_saturating(Body& body, Value* value, llvm::Type* type, bool is_signed) {
  return body.CreateIntrinsic(is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                              {type, value->getType()}, {value});
}

Value* floating_to_integer(Body& body, Value* value, const ParameterType& to, Rounding rounding, bool saturates) {
  value = widen_half(body, value);
  if (rounding != Rounding::unspecified && rounding != Rounding::to_zero) {
    value = body.CreateUnaryIntrinsic(rounding == Rounding::up     ? llvm::Intrinsic::ceil
                                      : rounding == Rounding::down ? llvm::Intrinsic::floor
                                                                   : llvm::Intrinsic::rint,
                                      value);
  }
  llvm::Type* type = body.value_type(to);
  if (saturates) {
    return truncate_saturating(body, value, type, to.is_signed());
  }
  return to.is_signed() ? body.CreateFPToSI(value, type) : body.CreateFPToUI(value, type);
}

// The engine only rounds to nearest. The other modes take that result's neighbour where it is on the wrong side.
struct Nearest {
  Value* value;
  Value* is_too_high;
  Value* is_too_low;
};

Value* round_directed(Body& body, const Nearest& nearest, Rounding rounding) {
  llvm::Type* type = nearest.value->getType();
  llvm::Type* integer = type->getWithNewType(body.getIntNTy(type->getScalarSizeInBits()));
  Value* bits = body.CreateBitCast(nearest.value, integer);
  Value* is_negative = body.CreateIsNeg(bits);
  Value* inward = llvm::ConstantInt::getSigned(integer, -1);
  Value* outward = llvm::ConstantInt::get(integer, 1);

  Value* is_wrong = nullptr;
  Value* step = inward;
  if (rounding == Rounding::to_zero) {
    is_wrong = body.CreateSelect(is_negative, nearest.is_too_low, nearest.is_too_high);
  } else if (rounding == Rounding::up) {
    is_wrong = nearest.is_too_low;
    step = body.CreateSelect(is_negative, inward, outward);
  } else {
    is_wrong = nearest.is_too_high;
    step = body.CreateSelect(is_negative, outward, inward);
  }
  return body.CreateBitCast(body.CreateSelect(is_wrong, body.CreateAdd(bits, step), bits), type);
}

bool is_directed(Rounding rounding) { return rounding != Rounding::unspecified && rounding != Rounding::nearest_even; }

Value* integer_to_floating(Body& body, Value* value, const ParameterType& from, llvm::Type* type, Rounding rounding) {
  const bool is_signed = from.is_signed();
  Value* nearest = is_signed ? body.CreateSIToFP(value, type) : body.CreateUIToFP(value, type);
  if (!is_directed(rounding) || static_cast<int>(magnitude_bits(from)) <= type->getFPMantissaWidth()) {
    return nearest;
  }
  // The way back is exact, unless rounding has left the integer type's range.
  Value* wide = widen_half(body, nearest);
  Value* back = truncate_saturating(body, wide, value->getType(), is_signed);
  const double limit = std::ldexp(1.0, static_cast<int>(magnitude_bits(from)));
  Value* is_too_high = body.CreateOr(is_signed ? body.CreateICmpSGT(back, value) : body.CreateICmpUGT(back, value),
                                     body.CreateFCmpOGE(wide, llvm::ConstantFP::get(wide->getType(), limit)));
  Value* is_too_low = is_signed ? body.CreateICmpSLT(back, value) : body.CreateICmpULT(back, value);
  if (is_signed && wide != nearest) {
    is_too_low = body.CreateOr(is_too_low, body.CreateFCmpOLT(wide, llvm::ConstantFP::get(wide->getType(), -limit)));
  }
  return round_directed(body, {nearest, is_too_high, is_too_low}, rounding);
}

Value* floating_to_floating(Body& body, Value* value, llvm::Type* type, Rounding rounding) {
  Value* nearest = body.CreateFPCast(value, type);
  if (!is_directed(rounding) || type->getScalarSizeInBits() >= value->getType()->getScalarSizeInBits()) {
    return nearest;
  }
  Value* back = body.CreateFPExt(nearest, value->getType());
  return round_directed(body, {nearest, body.CreateFCmpOGT(back, value), body.CreateFCmpOLT(back, value)}, rounding);
}

Value* convert(Body& body, const ParameterType& to, Rounding rounding, bool saturates) {
  const ParameterType& from = body.parameter(0);
  Value* value = body.argument(0);
  llvm::Type* type = body.value_type(to);
  if (to.is_floating()) {
    return from.is_floating() ? floating_to_floating(body, value, type, rounding)
                              : integer_to_floating(body, value, from, type, rounding);
  }
  if (from.is_floating()) {
    return floating_to_integer(body, value, to, rounding, saturates);
  }
  return body.CreateIntCast(saturates ? saturate(body, value, from, to) : value, type, from.is_signed());
}

struct VectorAccess {
  bool is_store = false;
  bool converts_half = false;
  bool is_aligned = false;
  unsigned length = 1;
  Rounding rounding = Rounding::unspecified;
};

std::optional<VectorAccess> parse_vector_access(llvm::StringRef name) {
  VectorAccess access;
  access.is_store = name.consume_front("vstore");
  if (!access.is_store && !name.consume_front("vload")) {
    return std::nullopt;
  }
  access.is_aligned = name.consume_front("a_half");
  access.converts_half = access.is_aligned || name.consume_front("_half");
  access.length = consume_length(name);
  if (access.is_store && access.converts_half) {
    access.rounding = consume_rounding(name);
  }
  return name.empty() && (access.length > 1 || access.converts_half) ? std::optional(access) : std::nullopt;
}

bool fits(const VectorAccess& access, const std::vector<ParameterType>& parameters) {
  if (parameters.size() != (access.is_store ? 3 : 2)) {
    return false;
  }
  const ParameterType& offset = parameters[parameters.size() - 2];
  const ParameterType& memory = parameters.back();
  const bool has_address = offset.is_integer() && !offset.is_pointer && offset.length == 1 && memory.is_pointer &&
                           memory.is_number() && memory.length == 1;
  if (!has_address || (access.converts_half && (!memory.is_floating() || memory.bits != 16))) {
    return false;
  }
  const ParameterType& data = parameters.front();
  return !access.is_store || (!data.is_pointer && data.length == access.length && data.kind == memory.kind &&
                              (access.converts_half || data.bits == memory.bits));
}

Value* access_vector(Body& body, const VectorAccess& access) {
  const unsigned pointer = access.is_store ? 2 : 1;
  const ParameterType& memory = body.parameter(pointer);
  const unsigned stride = access.is_aligned ? llvm::PowerOf2Ceil(access.length) : access.length;
  Value* address = body.CreateGEP(llvm::ArrayType::get(body.value_type(memory), stride), body.argument(pointer),
                                  body.argument(pointer - 1));
  const llvm::Align alignment(std::uint64_t{memory.bits} / 8 * (access.is_aligned ? stride : 1));
  llvm::Type* type = body.value_type(number_type(memory.kind, memory.bits, access.length));
  if (access.is_store) {
    Value* data = body.argument(0);
    body.CreateAlignedStore(access.converts_half ? floating_to_floating(body, data, type, access.rounding) : data,
                            address, alignment);
    return nullptr;
  }
  Value* data = body.CreateAlignedLoad(type, address, alignment);
  return access.converts_half ? widen_half(body, data) : data;
}

}  // namespace

Generator find_conversion(const Signature& signature) {
  llvm::StringRef name = signature.name;
  const auto to = name.consume_front("convert_") ? consume_type(name) : std::nullopt;
  if (!to || signature.parameters.size() != 1) {
    return nullptr;
  }
  const bool saturates = to->is_integer() && name.consume_front("_sat");
  const Rounding rounding = consume_rounding(name);
  const ParameterType& from = signature.parameters.front();
  if (!name.empty() || !from.is_number() || from.is_pointer || from.length != to->length) {
    return nullptr;
  }
  return [=](Body& body) { return convert(body, *to, rounding, saturates); };
}

Generator find_vector_access(const Signature& signature) {
  const auto access = parse_vector_access(signature.name);
  if (!access || !fits(*access, signature.parameters)) {
    return nullptr;
  }
  return [=](Body& body) { return access_vector(body, *access); };
}

}  // namespace clmimic::sim
