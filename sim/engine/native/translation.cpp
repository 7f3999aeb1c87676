#include "sim/engine/native/translation.hpp"

#include "sim/program/protocol.hpp"

namespace clmimic::sim {
namespace {

// The effort that the steps get through in that time, which ranges from half of this to twice.
constexpr std::uint64_t microsecond = 12'000;

std::uint64_t effort_of_looking(const Plan& plan) { return (100 + plan.steps.size()) * microsecond; }

std::uint64_t effort_of_translating(const RegionSet& request) {
  std::uint64_t microseconds = 5000;
  for (const CodeRegion& region : request.regions) {
    microseconds += 1500 + 40 * region.values.size() + 200 * region.blocks.size() + 1000 * region.accesses.size();
  }
  return microseconds * microsecond;
}

}  // namespace

Translation::Translation(const Plan& plan, const ControlFlow& flow, const LaneLayout& layout)
    : plan_(plan),
      flow_(flow),
      layout_(layout),
      due_at_(instruction_set_for_machine_code() ? effort_of_looking(plan) : never) {}

void Translation::advance(const MachineCodeSource& translator, std::uint64_t effort) {
  std::uint64_t due = due_at_.load(std::memory_order_relaxed);
  if (due == never) {
    return;
  }
  const bool is_due = (effort_ += effort) >= due || translator.when == MachineCodeSource::When::always;
  if (is_due && due_at_.compare_exchange_strong(due, never)) {
    due_at_ = try_to_translate(translator);
  }
}

std::uint64_t Translation::try_to_translate(const MachineCodeSource& translator) {
  if (!native_) {
    request_.instructions = *instruction_set_for_machine_code();
    native_ = std::make_unique<NativePlan>(plan_, flow_, layout_, request_);
  }
  const std::uint64_t worth_it_at = effort_of_translating(request_) / 2;
  const bool only_looks = translator.when != MachineCodeSource::When::always && effort_ < worth_it_at;
  const auto bytes = request_.regions.empty() ? std::nullopt : translator.translate(encode(request_), only_looks);
  if (!bytes && only_looks) {
    return worth_it_at;
  }
  if (std::unique_ptr<MachineCode> code = bytes ? MachineCode::load(*bytes) : nullptr) {
    native_->install(std::move(code));
    result_.store(native_.get(), std::memory_order_release);
  }
  request_ = {};
  return never;
}

}  // namespace clmimic::sim
