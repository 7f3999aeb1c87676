#include "sim/runtime/programs/binary.hpp"

#include <bit>
#include <cstring>

#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/programs/compiler.hpp"
#include "sim/runtime/programs/disguise.hpp"
#include "sim/runtime/programs/envelope.hpp"
#include "sim/runtime/programs/target.hpp"

namespace clmimic::sim {
namespace {

// Beyond any device, and small enough that sums of sizes can't overflow.
constexpr std::uint64_t greatest_variables_size = std::uint64_t{1} << 56U;

Digest stamp_of(const DeviceProfile& device) {
  auto target = target_of(device);
  target.lowering = lowering_options_of(device);
  return stamp_for(encode(target));
}

// A digest shows that a binary is whole, not that the compiler made it.
bool is_well_formed(const ProgramInfo& program) {
  const auto is_variable_sound = [&](const VariableInfo& variable) {
    return std::has_single_bit(variable.alignment) && variable.initial_bytes.size() <= variable.size &&
           std::ranges::all_of(variable.relocations, [&](const Relocation& relocation) {
             return relocation.target < program.variables.size() && relocation.size <= sizeof(std::uint64_t) &&
                    relocation.offset <= variable.size && relocation.size <= variable.size - relocation.offset;
           });
  };
  const auto is_kernel_sound = [](const KernelInfo& kernel) {
    return std::ranges::all_of(kernel.arguments, [](const ArgumentInfo& argument) {
      return argument.kind <= ArgumentKind::sampler && argument.space < AddressSpace::generic;
    });
  };
  return std::ranges::all_of(program.variables, is_variable_sound) &&
         std::ranges::all_of(program.kernels, is_kernel_sound);
}

void initialize(const VariableInfo& variable, char* data, const std::vector<Allocation>& all) {
  std::ranges::copy(variable.initial_bytes, data);
  for (const Relocation& relocation : variable.relocations) {
    const std::uint64_t address = all[relocation.target].address + relocation.addend;
    std::memcpy(data + relocation.offset, &address, relocation.size);
  }
}

// Binaries pass between processes with different checks, so the code in one is only ever that which needs none.
ProgramInfo fit_for_exchange(ProgramInfo info) {
  if (with_checks({}) != LoweringOptions()) {
    for (KernelInfo& kernel : info.kernels) {
      kernel.code.clear();
    }
  }
  return info;
}

}  // namespace

LaunchLimits::LaunchLimits(const DeviceProfile& device)
    : version(version_in(device, CL_DEVICE_VERSION)),
      dimensions(std::min<std::uint64_t>(device.number(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3)),
      greatest_size(device.number(CL_DEVICE_ADDRESS_BITS) == 32 ? UINT32_MAX : UINT64_MAX),
      group_size(device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      allows_uneven_groups(version >= 300 ? device.number(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0
                                          : version >= 200),
      local_memory(device.number(CL_DEVICE_LOCAL_MEM_SIZE)),
      constant_buffer(device.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)),
      printf_bytes(device.number(CL_DEVICE_PRINTF_BUFFER_SIZE)) {
  const std::span sides = device.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), std::min(sides.size(), group_sides.size()), group_sides.begin());
}

Binary::Binary(Context& context, const DeviceProfile& device, ProgramInfo info)
    : context_(context),
      device_(device),
      limits_(device),
      info_(std::move(info)),
      bitcode_digest_(digest_of(info_.bitcode)),
      executables_(info_.kernels.size()) {}

std::shared_ptr<const Binary> Binary::load(Context& context, const DeviceProfile& device, std::string_view bytes) {
  // Neither LLVM's reader nor the engine is meant for code that a stranger has put together.
  if (is_sealed_mode()) {
    return nullptr;
  }
  const std::optional<std::string_view> contents = unseal(stamp_of(device), bytes);
  if (!contents && is_sealed(bytes)) {
    // A profile fixes the driver's version, so a program can't tell by that when its own cache is stale.
    report_once("stale binary",
                "a binary was refused because it comes from another build of clmimic or another profile; if the "
                "program keeps a cache of binaries, empty it");
  }
  std::optional<ProgramInfo> info = contents ? decode<ProgramInfo>(*contents) : std::nullopt;
  return info && is_well_formed(*info) ? std::make_shared<Binary>(context, device, fit_for_exchange(std::move(*info)))
                                       : nullptr;
}

const KernelInfo* Binary::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(info_.kernels, name, &KernelInfo::name);
  return found == info_.kernels.end() ? nullptr : &*found;
}

const std::string& Binary::bytes() const {
  const std::string* known = bytes_.get();
  return known != nullptr ? *known
                          : *bytes_.offer(std::make_unique<std::string>(
                                disguised(seal(stamp_of(device_), encode(fit_for_exchange(info_))), info_.kernels)));
}

std::uint32_t Binary::wave_width(const KernelInfo& kernel) const {
  if (kernel.required_wave_width != 0) {
    return kernel.required_wave_width;
  }
  const Number most_bytes = behaviours().narrower_waves_above;
  const bool is_narrower = most_bytes > 0 && std::cmp_greater(kernel.private_memory_size, most_bytes);
  return is_narrower ? std::max(device_.wave_width / 2, 1U) : device_.wave_width;
}

const Executable& Binary::executable(const KernelInfo& kernel, bool has_wide_ids) const {
  const Lazy<Executable>& executable = executables_[&kernel - info_.kernels.data()][has_wide_ids ? 1 : 0];
  if (const Executable* known = executable.get()) {
    return *known;
  }
  // The compiler sees to a width that the kernel requires.
  const std::uint32_t width = kernel.required_wave_width != 0 ? device_.wave_width : wave_width(kernel);
  if (!kernel.code.empty() && !has_wide_ids && width == device_.wave_width) {
    return *executable.offer(std::make_unique<Executable>(kernel.code));
  }
  LoweringOptions options = with_checks(lowering_options_of(device_));
  options.has_wide_ids = has_wide_ids;
  options.wave_width = width;
  const Outcome outcome = run_compiler(LowerRequest{options, bitcode_digest_, kernel.name}, info_.bitcode);
  if (!outcome.has_succeeded) {
    const std::string_view reason(outcome.reasons.data(), outcome.reasons.find_last_not_of('\n') + 1);
    throw Failure(fmt::format("cannot run kernel '{}': {}", kernel.name, reason));
  }
  return *executable.offer(std::make_unique<Executable>(outcome.code));
}

Result<const std::vector<Allocation>*> Binary::variables() const {
  if (const Variables* known = variables_.get()) {
    return &known->allocations;
  }
  // The spare byte keeps an address just past one variable from being that of the next.
  std::uint64_t room = 0;
  for (const VariableInfo& variable : info_.variables) {
    TRY(require(Rule::memory_has_addresses,
                std::max({room, variable.size, variable.alignment}) < greatest_variables_size));
    room += variable.alignment + variable.size + 1;
  }

  auto made = std::make_unique<Variables>();
  if (room != 0) {
    made->storage = TRY(Storage::create(*context_, room));
    const Allocation whole = made->storage->allocation();
    std::uint64_t address = whole.address;
    for (const VariableInfo& variable : info_.variables) {
      address += -address % variable.alignment;
      made->allocations.push_back({whole.data + (address - whole.address), variable.size, address, variable.space});
      address += variable.size + 1;
    }
  }
  for (std::size_t index = 0; index < info_.variables.size(); ++index) {
    initialize(info_.variables[index], made->allocations[index].data, made->allocations);
  }
  return &variables_.offer(std::move(made))->allocations;
}

}  // namespace clmimic::sim
