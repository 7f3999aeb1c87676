// The block reads and writes of cl_intel_subgroups. Element i of each work-item's value is in row i of the block, and a
// row has an element for each lane.

#include <llvm/IR/Module.h>

#include "sim/compiler/builtins/families.hpp"
#include "sim/compiler/primitives.hpp"
#include "sim/program/image_access.hpp"

namespace clmimic::sim {
namespace {

using llvm::Value;

constexpr unsigned word_bits = 32;

class Block {
 public:
  Block(Body& body, llvm::Type* type)
      : body_(body),
        element_(type->getScalarType()),
        rows_(type->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(type)->getNumElements() : 1),
        lane_(call_library(body, "get_sub_group_local_id()", {})) {
    // The work-items may have written to the same memory one by one.
    call_library(body, "sub_group_barrier(u32)", body.getInt32(0));
  }

  Value* read() {
    Value* result = llvm::Constant::getNullValue(body_.result_type());
    for (unsigned row = 0; row < rows_; ++row) {
      Value* element = is_in_image() ? read_image(row) : body_.CreateLoad(element_, address(row));
      result = rows_ == 1 ? element : body_.CreateInsertElement(result, element, row);
    }
    return result;
  }

  void write(Value* data) {
    for (unsigned row = 0; row < rows_; ++row) {
      Value* element = rows_ == 1 ? data : body_.CreateExtractElement(data, row);
      if (is_in_image()) {
        write_image(row, element);
      } else {
        body_.CreateStore(element, address(row));
      }
    }
  }

 private:
  [[nodiscard]] bool is_in_image() const { return !body_.parameter(0).is_pointer; }
  [[nodiscard]] unsigned bits() const { return element_->getIntegerBitWidth(); }

  Value* address(unsigned row) {
    Value* row_start = body_.CreateMul(call_library(body_, "get_max_sub_group_size()", {}), body_.getInt32(row));
    return body_.CreateGEP(element_, body_.argument(0), body_.CreateAdd(row_start, lane_));
  }

  // Of the part of this lane's element that starts at `bit`. A long is two words.
  Value* access_image(unsigned row, unsigned bit, Value* texel) {
    Value* offset = body_.CreateAdd(body_.CreateMul(lane_, body_.getInt32(bits() / 8)), body_.getInt32(bit / 8));
    llvm::SmallVector<Value*> operands{
        body_.argument(0), body_.getInt32(static_cast<unsigned>(TexelKind::bytes)),
        body_.CreateAdd(body_.CreateExtractElement(body_.argument(1), std::uint64_t{0}), offset),
        body_.CreateAdd(body_.CreateExtractElement(body_.argument(1), 1), body_.getInt32(row)),
        body_.getInt32(std::min(bits(), word_bits) / 8)};
    if (texel != nullptr) {
      operands.push_back(texel);
    }
    const auto types = llvm::to_vector(llvm::map_range(operands, [](Value* value) { return value->getType(); }));
    llvm::Type* result = texel != nullptr ? body_.getVoidTy() : llvm::FixedVectorType::get(body_.getInt32Ty(), 4);
    std::string name(texel != nullptr ? primitives::image_write : primitives::image_read);
    name.append(".").append(body_.parameter(0).name);
    return body_.CreateCall(body_.module().getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
                            operands);
  }

  Value* read_image(unsigned row) {
    Value* element = llvm::ConstantInt::get(element_, 0);
    for (unsigned bit = 0; bit < bits(); bit += word_bits) {
      Value* word = body_.CreateExtractElement(access_image(row, bit, nullptr), std::uint64_t{0});
      element = body_.CreateOr(element, body_.CreateShl(body_.CreateZExtOrTrunc(word, element_), bit));
    }
    return element;
  }

  void write_image(unsigned row, Value* element) {
    for (unsigned bit = 0; bit < bits(); bit += word_bits) {
      Value* word = body_.CreateZExtOrTrunc(body_.CreateLShr(element, bit), body_.getInt32Ty());
      access_image(row, bit, body_.CreateVectorSplat(4, word));
    }
  }

  Body& body_;
  llvm::Type* element_;
  unsigned rows_;
  Value* lane_;
};

}  // namespace

Generator find_block_access(const Signature& signature) {
  llvm::StringRef name = signature.name;
  const auto& parameters = signature.parameters;
  if (!name.consume_front("intel_sub_group_block_") || parameters.empty()) {
    return nullptr;
  }
  const bool is_in_image = parameters[0].name.starts_with("ocl_image2d_") && parameters.size() > 1 &&
                           parameters[1].is_integer() && parameters[1].bits == word_bits && parameters[1].length == 2;
  const std::size_t place = is_in_image ? 2 : 1;
  if (!is_in_image && !parameters[0].is_pointer) {
    return nullptr;
  }
  if (name.starts_with("read") && parameters.size() == place) {
    return [](Body& body) {
      return body.result_type()->isIntOrIntVectorTy() ? Block(body, body.result_type()).read() : nullptr;
    };
  }
  if (name.starts_with("write") && parameters.size() == place + 1 && parameters[place].is_integer() &&
      !parameters[place].is_pointer) {
    return [place](Body& body) -> Value* {
      Block(body, body.argument(place)->getType()).write(body.argument(place));
      return nullptr;
    };
  }
  return nullptr;
}

}  // namespace clmimic::sim
