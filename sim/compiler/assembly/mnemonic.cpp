#include "sim/compiler/assembly/mnemonic.hpp"

#include <algorithm>
#include <array>

#include "sim/compiler/assembly/syntax.hpp"

namespace clmimic::sim::assembly {
namespace {

struct Generation {
  unsigned first;
  std::string_view opcodes;
};

// All of PTX, simulated or not, by the generation that brought it.
constexpr auto generations = std::to_array<Generation>({
    {0,
     "abs add addc and atom bar bra brkpt call cnot cos cvt div ex2 exit fma ld lg2 mad mad24 max membar min mov mul "
     "mul24 neg not or pmevent rcp red rem ret rsqrt sad selp set setp shl shr sin slct sqrt st sub subc suld suq sust "
     "tex trap txq vote xor"},
    {20,
     "bfe bfi bfind brev clz copysign cvta isspacep ldu madc popc prefetch prefetchu prmt sured testp tld4 vabsdiff "
     "vadd vmad vmax vmin vset vshl vshr vsub"},
    {30,
     "activemask barrier brx fns istypep shfl vabsdiff2 vabsdiff4 vadd2 vadd4 vavrg2 vavrg4 vmax2 vmax4 vmin2 vmin4 "
     "vset2 vset4 vsub2 vsub4"},
    {32, "shf"},
    {50, "alloca lop3 stackrestore stacksave"},
    {61, "dp2a dp4a"},
    {70, "bmsk fence match mma nanosleep szext wmma"},
    {75, "ldmatrix movmatrix tanh"},
    {80, "applypriority cp createpolicy discard mbarrier redux"},
    {90, "elect getctarank griddepcontrol mapa multimem setmaxnreg stmatrix tensormap wgmma"},
});

// From here on, the lanes of a warp are scheduled apart, and an instruction must say which of them take part.
constexpr unsigned first_with_independent_lanes = 70;

// For these, every modifier that PTX has is listed below, so any other is a mistake.
constexpr std::string_view plain_opcodes =
    "abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos div dp2a dp4a ex2 fma lg2 lop3 mad mad24 madc max "
    "min mul mul24 neg not or popc prmt rcp rem rsqrt sad selp shf shl shr sin sqrt sub subc szext xor";
constexpr std::string_view plain_modifiers =
    "NaN abs and approx b4e cc clamp ecl ecr f4e ftz full hi l lo oob or r rc16 rc8 relu rm rn rp rz sat shiftamt "
    "wide wrap xorsign";
constexpr std::string_view packed_types = "bf16 bf16x2 f16x2 f32x2 s16x2 u16x2";

constexpr std::string_view opcodes_of_numbers = "abs add addc bfe div mad madc max min mul neg rem sub subc";
constexpr std::string_view opcodes_of_bits = "and bfi brev clz cnot lop3 not or popc prmt shf shl xor";

constexpr std::string_view kind_letters = "busf";

void require(bool holds, std::string_view otherwise) {
  if (!holds) {
    throw Invalid(std::string(otherwise));
  }
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(words_of(words, ' '), word) != 0;
}

std::string ScalarType::name() const {
  return bits == 1 ? "pred" : kind_letters[static_cast<std::size_t>(kind)] + std::to_string(bits);
}

std::optional<ScalarType> scalar_type(std::string_view name) {
  if (name == "pred") {
    return ScalarType{ScalarType::Kind::untyped, 1};
  }
  const std::size_t kind = name.empty() ? name.npos : kind_letters.find(name.front());
  if (kind == name.npos || name == "f8" || !is_among(name.substr(1), "8 16 32 64")) {
    return std::nullopt;
  }
  return ScalarType{static_cast<ScalarType::Kind>(kind), static_cast<unsigned>(std::stoi(std::string(name.substr(1))))};
}

Mnemonic::Mnemonic(std::string_view text, unsigned generation) : opcode_(text.substr(0, text.find('.'))) {
  for (const std::string_view suffix : words_of(text.substr(opcode_.size()), '.')) {
    if (const std::optional<ScalarType> type = scalar_type(suffix)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(suffix);
    }
  }

  const auto* row =
      std::ranges::find_if(generations, [&](const Generation& known) { return is_among(opcode_, known.opcodes); });
  require(row != generations.end(), "there is no such instruction");
  require(row->first <= generation || generation == 0, "it needs sm_" + std::to_string(row->first) + " or later");
  check_form(generation);
  std::ranges::sort(modifiers_);
}

void Mnemonic::check_form(unsigned generation) const {
  require(!is_among(opcode_, "shfl vote") || has("sync") || generation < first_with_independent_lanes,
          "it needs '.sync' on this device");
  if (!is_among(opcode_, plain_opcodes) || has(packed_types)) {
    return;
  }
  for (const std::string_view modifier : modifiers_) {
    require(is_among(modifier, plain_modifiers), "there is no modifier '." + std::string(modifier) + "'");
  }
  require(!types_.empty(), "it needs a type");
  const ScalarType first = types_.front();
  require(!is_among(opcode_, first.kind == ScalarType::Kind::untyped ? opcodes_of_numbers : opcodes_of_bits),
          "it does not take that type");
  require(!is_among(opcode_, "mul mad mul24 mad24 madc") || first.is_floating() ||
              (!modifiers_.empty() && is_among(modifiers_.front(), "lo hi wide")),
          "it needs '.lo', '.hi' or '.wide' as its first modifier");
  require(opcode_ != "fma" || has("rn rz rm rp"), "it needs a rounding modifier");
}

ScalarType Mnemonic::type(std::size_t index) const {
  if (index >= types_.size()) {
    throw NotSimulated{};
  }
  return types_[index];
}

bool Mnemonic::has(std::string_view choices) const {
  return std::ranges::any_of(modifiers_, [&](std::string_view modifier) { return is_among(modifier, choices); });
}

std::string_view Mnemonic::take(std::string_view choices) {
  const auto found =
      std::ranges::find_if(modifiers_, [&](std::string_view modifier) { return is_among(modifier, choices); });
  if (found == modifiers_.end()) {
    return {};
  }
  const std::string_view modifier = *found;
  modifiers_.erase(found);
  return modifier;
}

// "L1::evict_last" goes with "L1".
void Mnemonic::ignore(std::string_view choices) {
  std::erase_if(modifiers_,
                [&](std::string_view modifier) { return is_among(modifier.substr(0, modifier.find(':')), choices); });
}

void Mnemonic::expect_no_modifiers() const {
  if (!modifiers_.empty()) {
    throw NotSimulated{};
  }
}

std::string Mnemonic::suffixes() const {
  std::string text;
  for (const std::string_view modifier : modifiers_) {
    text.append("_").append(modifier);
  }
  for (const ScalarType& type : types_) {
    text.append("_").append(type.name());
  }
  return text;
}

}  // namespace clmimic::sim::assembly
