#include "sim/compiler/description.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "icd/report.hpp"
#include "sim/compiler/extensions.hpp"
#include "sim/compiler/lowering/lowering.hpp"

namespace clmimic::sim {
namespace {

std::uint64_t integer_at(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

llvm::StringRef argument_text(const llvm::Argument& argument, llvm::StringRef kind) {
  const llvm::MDNode* node = argument.getParent()->getMetadata(kind);
  return llvm::cast<llvm::MDString>(node->getOperand(argument.getArgNo()))->getString();
}

struct ImageType {
  llvm::StringRef name;
  cl_mem_object_type type;
  bool has_depth;
};

constexpr std::array<ImageType, 8> image_types = {{
    {"image1d_t", CL_MEM_OBJECT_IMAGE1D, false},
    {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, false},
    {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, false},
    {"image2d_t", CL_MEM_OBJECT_IMAGE2D, false},
    {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, false},
    {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D, true},
    {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, true},
    {"image3d_t", CL_MEM_OBJECT_IMAGE3D, false},
}};

cl_kernel_arg_access_qualifier access_of(llvm::StringRef text) {
  if (text == "none") {
    return CL_KERNEL_ARG_ACCESS_NONE;
  }
  if (text == "read_only") {
    return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  }
  return text == "write_only" ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY : CL_KERNEL_ARG_ACCESS_READ_WRITE;
}

cl_kernel_arg_type_qualifier qualifiers_of(llvm::StringRef text) {
  return (text.contains("const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (text.contains("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (text.contains("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (text.contains("pipe") ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

ArgumentInfo describe_argument(const llvm::Argument& argument) {
  const llvm::Function& kernel = *argument.getParent();
  ArgumentInfo info;
  info.name = argument_text(argument, "kernel_arg_name");
  info.type_name = argument_text(argument, "kernel_arg_type");
  info.space = static_cast<AddressSpace>(integer_at(*kernel.getMetadata("kernel_arg_addr_space"), argument.getArgNo()));
  info.access = access_of(argument_text(argument, "kernel_arg_access_qual"));
  info.qualifiers = qualifiers_of(argument_text(argument, "kernel_arg_type_qual"));

  const llvm::StringRef base_type = argument_text(argument, "kernel_arg_base_type");
  llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  if (const auto* image = std::ranges::find(image_types, base_type, &ImageType::name); image != image_types.end()) {
    info.kind = ArgumentKind::image;
    info.image_type = image->type;
    info.is_depth_image = image->has_depth;
  } else if (base_type == "sampler_t") {
    info.kind = ArgumentKind::sampler;
  } else if (argument.getParent()->getAttributes().hasParamAttr(argument.getArgNo(), absent_type_attribute)) {
    info.kind = ArgumentKind::buffer;
  } else if (type->isTargetExtTy()) {
    const bool is_pipe = (info.qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0;
    throw Failure(fmt::format("argument '{}' of kernel '{}' is a {}, which is not simulated", info.name,
                              kernel.getName().str(), is_pipe ? "pipe" : base_type.str()));
  } else if (type->isPointerTy()) {
    info.kind = info.space == AddressSpace::local ? ArgumentKind::local : ArgumentKind::buffer;
    info.pointee_alignment = argument.getParamAlign().valueOrOne().value();
  } else {
    info.size = kernel.getDataLayout().getTypeAllocSize(type);
  }
  return info;
}

std::string type_name(const llvm::Type& type, bool is_signed) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return type_name(*vector->getElementType(), is_signed) + std::to_string(vector->getNumElements());
  }
  constexpr std::array integers = {"char", "short", "int", "long"};
  constexpr std::array reals = {"", "half", "float", "double"};
  const unsigned index = std::min(llvm::Log2_32(std::max(type.getScalarSizeInBits() / 8, 1U)), 3U);
  return type.isIntegerTy() ? std::string(is_signed ? "" : "u") + integers[index] : reals[index];
}

// Zeros if the kernel lacks the attribute.
std::array<std::uint64_t, 3> sides_in(const llvm::Function& kernel, llvm::StringRef attribute) {
  const llvm::MDNode* sides = kernel.getMetadata(attribute);
  return sides == nullptr ? std::array<std::uint64_t, 3>{}
                          : std::array{integer_at(*sides, 0), integer_at(*sides, 1), integer_at(*sides, 2)};
}

void describe_attributes(const llvm::Function& kernel, KernelInfo& info) {
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    const llvm::Type* type = llvm::mdconst::extract<llvm::Constant>(hint->getOperand(0))->getType();
    info.vector_type_hint = type_name(*type, integer_at(*hint, 1) != 0);
  }
  info.group_size_hint = sides_in(kernel, "work_group_size_hint");
  info.required_group_size = sides_in(kernel, "reqd_work_group_size");
  if (const llvm::MDNode* width = kernel.getMetadata("intel_reqd_sub_group_size")) {
    info.other_attributes = fmt::format("intel_reqd_sub_group_size({})", integer_at(*width, 0));
  }
}

using VariableIndices = llvm::DenseMap<const llvm::Value*, std::uint32_t>;

class InitialValueWriter {
 public:
  InitialValueWriter(const llvm::GlobalVariable& variable, const VariableIndices& indices, VariableInfo& info)
      : variable_(variable), layout_(variable.getDataLayout()), indices_(indices), info_(info) {}

  void write(const llvm::Constant& value, std::uint64_t offset) {
    if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) {
      return;
    }
    if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
      write_bytes(data->getRawDataValues(), offset);
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
      write_bits(integer->getValue(), offset);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&value)) {
      write_bits(real->getValue().bitcastToAPInt(), offset);
    } else if (llvm::isa<llvm::ConstantAggregate>(value)) {
      for (unsigned index = 0; index < value.getNumOperands(); ++index) {
        write(*value.getAggregateElement(index), offset + offset_of_element(value, index));
      }
    } else {
      write_address(value, offset);
    }
  }

 private:
  std::uint64_t offset_of_element(const llvm::Constant& aggregate, unsigned index) const {
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(aggregate.getType())) {
      return layout_.getStructLayout(structure)->getElementOffset(index);
    }
    return index * layout_.getTypeAllocSize(aggregate.getOperand(0)->getType());
  }

  void write_bytes(llvm::StringRef bytes, std::uint64_t offset) {
    info_.initial_bytes.resize(offset);
    info_.initial_bytes += bytes;
  }

  void write_bits(const llvm::APInt& bits, std::uint64_t offset) {
    write_bytes({reinterpret_cast<const char*>(bits.getRawData()), (bits.getBitWidth() + 7) / 8}, offset);
  }

  // An address is a variable's or a number, under any casts and constant offsets.
  void write_address(const llvm::Constant& value, std::uint64_t offset) {
    const auto size = static_cast<unsigned>(layout_.getTypeStoreSize(value.getType()));
    llvm::APInt addend(layout_.getPointerSizeInBits(), 0);
    const llvm::Value* base = &value;
    while (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(base)) {
      base = expression->isCast() ? expression->getOperand(0)
                                  : expression->stripAndAccumulateConstantOffsets(layout_, addend, true);
      if (base == expression) {
        break;
      }
    }

    if (const auto target = indices_.find(base); target != indices_.end()) {
      info_.relocations.push_back({offset, static_cast<std::uint8_t>(size), target->second, addend.getSExtValue()});
    } else if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(base)) {
      write_bits(number->getValue().zextOrTrunc(size * 8) + addend.sextOrTrunc(size * 8), offset);
    } else if (llvm::isa<llvm::ConstantPointerNull, llvm::Function>(base)) {
      // The literal of a block holds its function, but calls to the block name that directly.
      write_bits(addend.sextOrTrunc(size * 8), offset);
    } else if (const auto* other = llvm::dyn_cast<llvm::GlobalVariable>(base);
               other != nullptr && other->isDeclaration()) {
      throw Failure(fmt::format("undefined variable '{}'", other->getName().str()));
    } else {
      throw Failure(fmt::format("the initial value of '{}' can't be computed", variable_.getName().str()));
    }
  }

  const llvm::GlobalVariable& variable_;
  const llvm::DataLayout& layout_;
  const VariableIndices& indices_;
  VariableInfo& info_;
};

}  // namespace

KernelInfo describe_kernel(const llvm::Function& kernel) {
  KernelInfo info;
  info.name = kernel.getName();
  for (const llvm::Argument& argument : kernel.args()) {
    info.arguments.push_back(describe_argument(argument));
  }
  info.offers_argument_info = kernel.hasFnAttribute(argument_info_attribute);
  describe_attributes(kernel, info);
  return info;
}

std::vector<VariableInfo> describe_variables(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> variables;
  VariableIndices indices;
  for (llvm::GlobalVariable& variable : module.globals()) {
    const auto space = static_cast<AddressSpace>(variable.getAddressSpace());
    if ((space == AddressSpace::global || space == AddressSpace::constant) && !variable.isDeclaration() &&
        !variable.getValueType()->isTargetExtTy()) {
      indices[&variable] = variables.size();
      variables.push_back(&variable);
    }
  }

  llvm::LLVMContext& context = module.getContext();
  const llvm::DataLayout& layout = module.getDataLayout();
  std::vector<VariableInfo> infos;
  for (llvm::GlobalVariable* variable : variables) {
    auto* index = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), infos.size());
    variable->setMetadata(variable_index_metadata, llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(index)));
    VariableInfo& info = infos.emplace_back();
    info.space = static_cast<AddressSpace>(variable->getAddressSpace());
    info.size = layout.getTypeAllocSize(variable->getValueType());
    info.alignment = layout.getPreferredAlign(variable).value();
    InitialValueWriter(*variable, indices, info).write(*variable->getInitializer(), 0);
  }
  return infos;
}

}  // namespace clmimic::sim
