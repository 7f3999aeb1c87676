#include "sim/runtime/programs/program.hpp"

#include "icd/between_tests.hpp"
#include "sim/runtime/programs/build_log.hpp"

namespace clmimic::sim {
namespace {

std::atomic<std::uint64_t> programs_made = 0;
const AtEndOfDriver restart_numbers([] { programs_made = 0; });

}  // namespace

std::string_view Build::bytes() const {
  if (binary) {
    return binary->bytes();
  }
  return unusable_bytes ? *unusable_bytes : std::string_view();
}

Program::Program(Context& context, Origin origin, std::vector<Ref<Device>> devices, std::string source)
    : context_(context),
      origin_(origin),
      devices_(std::move(devices)),
      source_(std::move(source)),
      number_(++programs_made),
      builds_(devices_.size(), std::make_shared<Build>()) {}

Program::~Program() {
  show_unread_log(*this);
  if (!destructor_callbacks_.post_if_late(handle())) {
    destructor_callbacks_.call(handle());
  }
}

std::optional<std::size_t> Program::place_of(const Device& device) const {
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    if (const auto found = std::ranges::find(devices_, candidate, &Ref<Device>::get); found != devices_.end()) {
      return found - devices_.begin();
    }
  }
  return std::nullopt;
}

std::vector<std::size_t> Program::places_of(const std::vector<Ref<Device>>& devices) const {
  std::vector<std::size_t> places;
  for (const Ref<Device>& device : devices) {
    if (const std::size_t place = *place_of(*device); std::ranges::count(places, place) == 0) {
      places.push_back(place);
    }
  }
  return places;
}

std::shared_ptr<const Build> Program::build(std::size_t place) const {
  const StateLock lock;
  return builds_[place];
}

void Program::set_build(std::size_t place, Build build) {
  auto other = std::make_shared<const Build>(std::move(build));
  const StateLock lock;
  builds_[place].swap(other);
}

Status Program::begin_builds(std::span<const std::size_t> places, const std::string& options) {
  TRY(require(Rule::program_has_no_kernels, kernels_ == 0));
  const StateLock lock;
  for (const std::size_t place : places) {
    TRY(require(Rule::program_not_being_built, builds_[place]->status != CL_BUILD_IN_PROGRESS));
  }
  for (const std::size_t place : places) {
    // The binary is kept, so nothing that takes the lock is dropped here.
    const Build& last = *builds_[place];
    builds_[place] =
        std::make_shared<Build>(Build{CL_BUILD_IN_PROGRESS, options, "", last.binary, last.unusable_bytes, last.state});
  }
  return {};
}

std::shared_ptr<const Binary> Program::executable_for(const Device& device) const {
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    if (const std::optional<std::size_t> place = place_of(*candidate)) {
      if (const std::shared_ptr<const Build> last = build(*place); last->is_executable()) {
        return last->binary;
      }
    }
  }
  return nullptr;
}

Result<std::shared_ptr<const Binary>> Program::any_executable() const {
  for (const Ref<Device>& device : devices_) {
    if (std::shared_ptr<const Binary> binary = executable_for(*device)) {
      return binary;
    }
  }
  return refuse(Rule::program_executable);
}

Result<std::vector<Ref<Device>>> listed_devices(const std::vector<Ref<Device>>& allowed, cl_uint count,
                                                const cl_device_id* handles, Rule membership) {
  TRY(require(Rule::device_list_matches_count, (count == 0) == (handles == nullptr)));
  if (count == 0) {
    return allowed;
  }
  std::vector<Ref<Device>> devices;
  for (cl_device_id handle : std::span(handles, count)) {
    TRY(require(Rule::listed_device_given, handle != nullptr));
    const Device& device = *devices.emplace_back(TRY(look_up<Device>(handle)));
    TRY(require(membership,
                std::ranges::any_of(allowed, [&](const Ref<Device>& other) { return device.is_part_of(*other); })));
  }
  return devices;
}

Status require_each_once(const std::vector<Ref<Device>>& devices) {
  return require(Rule::device_listed_once, std::ranges::all_of(devices, [&](const Ref<Device>& device) {
                   return std::ranges::count(devices, device.get(), &Ref<Device>::get) == 1;
                 }));
}

}  // namespace clmimic::sim
