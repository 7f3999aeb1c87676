#include "sim/compiler/builtins/images.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/builtins/signature.hpp"
#include "sim/compiler/primitives.hpp"
#include "sim/program/image_access.hpp"

namespace clmimic::sim {
namespace {

constexpr unsigned texel_components = 4;
constexpr unsigned primitive_coordinates = 3;

// The queries whose answers make up the result of a get_image function. Empty for any other name.
llvm::SmallVector<ImageQuery, 3> queries_of(std::string_view name, std::string_view image_type) {
  constexpr std::pair<std::string_view, ImageQuery> single_queries[] = {
      {"get_image_width", ImageQuery::width},
      {"get_image_height", ImageQuery::height},
      {"get_image_depth", ImageQuery::depth},
      {"get_image_array_size", ImageQuery::array_size},
      {"get_image_channel_data_type", ImageQuery::channel_data_type},
      {"get_image_channel_order", ImageQuery::channel_order},
  };
  for (const auto& [known, query] : single_queries) {
    if (name == known) {
      return {query};
    }
  }
  if (name != "get_image_dim") {
    return {};
  }
  if (image_type.starts_with("ocl_image3d")) {
    return {ImageQuery::width, ImageQuery::height, ImageQuery::depth};
  }
  return {ImageQuery::width, ImageQuery::height};
}

// What the letters that follow `stem` in a name stand for.
std::optional<TexelKind> texel_kind(std::string_view name, std::string_view stem) {
  if (!name.starts_with(stem)) {
    return std::nullopt;
  }
  name.remove_prefix(stem.size());
  if (name == "f" || name == "h") {
    return TexelKind::floating;
  }
  if (name == "i") {
    return TexelKind::signed_integer;
  }
  return name == "ui" ? std::optional(TexelKind::unsigned_integer) : std::nullopt;
}

unsigned length_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector == nullptr ? 1 : vector->getNumElements();
}

bool holds_words(const llvm::Type* type) {
  return type->getScalarType()->isFloatTy() || type->getScalarType()->isIntegerTy(32);
}

// A depth is a scalar.
bool is_texel(const llvm::Type* type) {
  return (holds_words(type) || type->getScalarType()->isHalfTy()) &&
         (length_of(type) == 1 || length_of(type) == texel_components);
}

struct ImageFunction {
  enum class Action : std::uint8_t { query, sample, read, write };

  Action action = Action::query;
  Signature signature;
  TexelKind kind = TexelKind::floating;

  [[nodiscard]] std::string_view image_type() const { return signature.parameters[0].name; }
};

// A program may declare overloads of its own, so the types are checked as well as the name.
std::optional<ImageFunction> recognise(const llvm::Function& function) {
  using Action = ImageFunction::Action;
  if (!function.getName().contains("ocl_image") || function.getName().contains("_msaa_")) {
    return std::nullopt;
  }
  const std::optional<Signature> signature = demangle(function.getName());
  const std::size_t count = function.arg_size();
  if (!signature || count == 0 || signature->parameters.size() != count ||
      !signature->parameters[0].name.starts_with("ocl_image")) {
    return std::nullopt;
  }
  const llvm::Type* result = function.getReturnType();
  const llvm::Type* last = function.getArg(count - 1)->getType();

  if (const auto kind = texel_kind(signature->name, "read_image"); kind && is_texel(result) && holds_words(last)) {
    if (count == 2 && last->isIntOrIntVectorTy()) {
      return ImageFunction{Action::read, *signature, *kind};
    }
    if (count == 3 && signature->parameters[1].name == "ocl_sampler") {
      return ImageFunction{Action::sample, *signature, *kind};
    }
  }
  if (const auto kind = texel_kind(signature->name, "write_image");
      kind && count == 3 && result->isVoidTy() && is_texel(last) &&
      function.getArg(1)->getType()->isIntOrIntVectorTy(32)) {
    return ImageFunction{Action::write, *signature, *kind};
  }
  const std::size_t answers = queries_of(signature->name, signature->parameters[0].name).size();
  if (count == 1 && answers != 0 && result->isIntOrIntVectorTy() && answers <= length_of(result)) {
    return ImageFunction{Action::query, *signature};
  }
  return std::nullopt;
}

class BodyWriter {
 public:
  BodyWriter(llvm::Function& function, const ImageFunction& meaning)
      : function_(function),
        meaning_(meaning),
        builder_(llvm::BasicBlock::Create(function.getContext(), "", &function)),
        texel_bits_(llvm::FixedVectorType::get(builder_.getInt32Ty(), texel_components)),
        operands_{function.getArg(0)} {}

  void write_body() {
    switch (meaning_.action) {
      case ImageFunction::Action::query:
        builder_.CreateRet(query());
        break;
      case ImageFunction::Action::sample:
        operands_.push_back(function_.getArg(1));
        add_constant(meaning_.kind);
        add_constant(function_.getArg(2)->getType()->isFPOrFPVectorTy() ? CoordinateKind::floating
                                                                        : CoordinateKind::integer);
        add_coordinates(function_.getArg(2));
        builder_.CreateRet(from_bits(call(primitives::image_sample, texel_bits_)));
        break;
      case ImageFunction::Action::read:
        add_constant(meaning_.kind);
        add_coordinates(function_.getArg(1));
        builder_.CreateRet(from_bits(call(primitives::image_read, texel_bits_)));
        break;
      case ImageFunction::Action::write:
        add_constant(meaning_.kind);
        add_coordinates(function_.getArg(1));
        operands_.push_back(to_bits(function_.getArg(2)));
        call(primitives::image_write, builder_.getVoidTy());
        builder_.CreateRetVoid();
        break;
    }
  }

 private:
  template <typename Enum>
  void add_constant(Enum value) {
    operands_.push_back(builder_.getInt32(static_cast<std::uint32_t>(value)));
  }

  void add_coordinates(llvm::Value* coordinates) {
    for (unsigned index = 0; index < primitive_coordinates; ++index) {
      llvm::Value* coordinate = builder_.getInt32(0);
      if (index < length_of(coordinates->getType())) {
        coordinate =
            coordinates->getType()->isVectorTy() ? builder_.CreateExtractElement(coordinates, index) : coordinates;
      }
      operands_.push_back(builder_.CreateBitCast(coordinate, builder_.getInt32Ty()));
    }
  }

  llvm::Value* call(std::string_view primitive, llvm::Type* result) {
    llvm::SmallVector<llvm::Type*, 8> types;
    for (const llvm::Value* operand : operands_) {
      types.push_back(operand->getType());
    }
    const std::string name = std::string(primitive).append(".").append(meaning_.image_type());
    return builder_.CreateCall(
        function_.getParent()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), operands_);
  }

  llvm::Value* from_bits(llvm::Value* bits) {
    llvm::Type* type = function_.getReturnType();
    if (!type->isVectorTy()) {
      bits = builder_.CreateExtractElement(bits, std::uint64_t{0});
    }
    if (!type->getScalarType()->isHalfTy()) {
      return builder_.CreateBitCast(bits, type);
    }
    return builder_.CreateFPTrunc(builder_.CreateBitCast(bits, type->getWithNewType(builder_.getFloatTy())), type);
  }

  llvm::Value* to_bits(llvm::Value* texel) {
    if (texel->getType()->getScalarType()->isHalfTy()) {
      texel = builder_.CreateFPExt(texel, texel->getType()->getWithNewType(builder_.getFloatTy()));
    }
    if (!texel->getType()->isVectorTy()) {
      texel = builder_.CreateVectorSplat(texel_components, texel);
    }
    return builder_.CreateBitCast(texel, texel_bits_);
  }

  llvm::Value* query() {
    llvm::Type* type = function_.getReturnType();
    llvm::Value* result = llvm::Constant::getNullValue(type);
    std::uint64_t index = 0;
    for (const ImageQuery query : queries_of(meaning_.signature.name, meaning_.image_type())) {
      add_constant(query);
      llvm::Value* answer =
          builder_.CreateZExtOrTrunc(call(primitives::image_query, builder_.getInt32Ty()), type->getScalarType());
      operands_.pop_back();
      result = type->isVectorTy() ? builder_.CreateInsertElement(result, answer, index++) : answer;
    }
    return result;
  }

  llvm::Function& function_;
  const ImageFunction& meaning_;
  llvm::IRBuilder<> builder_;
  llvm::Type* texel_bits_;
  // Of the call to a primitive.
  llvm::SmallVector<llvm::Value*, 8> operands_;
};

}  // namespace

bool is_image_builtin(const llvm::Function& declaration) { return recognise(declaration).has_value(); }

void define_image_builtin(llvm::Function& declaration) {
  const ImageFunction meaning = recognise(declaration).value();
  BodyWriter(declaration, meaning).write_body();
}

}  // namespace clmimic::sim
