// plan_launch: which memory a kernel may read, and which it may write.

#include "replayer/model/model.hpp"

namespace clmimic {
namespace {

using Use = Access::Use;

Use use_of(const Argument& argument, const KernelParameter& parameter) {
  const bool may_write = parameter.may_write && (argument.flags & CL_MEM_READ_ONLY) == 0;
  // Drivers let a kernel read a CL_MEM_WRITE_ONLY buffer, but what it gets is undefined.
  const bool may_read = parameter.may_read && (argument.flags & CL_MEM_WRITE_ONLY) == 0;
  if (!may_write) {
    return Use::read;
  }
  return may_read ? Use::update : Use::store;
}

void add_indirect(Command& command, const std::shared_ptr<Allocation>& allocation, bool is_listed) {
  const auto is_updated = [&](const Access& access) {
    return access.allocation == allocation && access.use == Use::update;
  };
  if (std::ranges::none_of(command.accesses, is_updated)) {
    command.accesses.push_back({allocation, Region::linear(0, allocation->size), Use::update, -1, is_listed, {}, 0});
  }
}

}  // namespace

void plan_launch(Model& model, Command& command) {
  static const KernelParameter& unknown = *new KernelParameter;
  const Kernel& kernel = *command.kernel;
  command.arguments = kernel.arguments;
  command.accesses.reserve(kernel.arguments->by_index.size());
  bool follows_pointers = false;

  for (std::size_t index = 0; index < kernel.arguments->by_index.size(); ++index) {
    const Argument& argument = kernel.arguments->by_index[index];
    follows_pointers = follows_pointers || argument.holds_svm_pointers;
    if (!argument.allocation) {
      continue;
    }
    const bool is_known = kernel.parameters != nullptr && index < kernel.parameters->size();
    const KernelParameter& parameter = is_known ? (*kernel.parameters)[index] : unknown;
    const Use use = use_of(argument, parameter);
    follows_pointers =
        follows_pointers || (argument.kind == Argument::Kind::svm && parameter.may_hold_pointers && use != Use::store);

    Access& access = command.accesses.emplace_back(argument.allocation, argument.region, use, static_cast<int>(index));
    access.store_size = parameter.scalar_size;
    access.mask.exempt = model.knowledge.exemptions.ranges_for(kernel.name, index, parameter.name);
    for (Range& exempt : access.mask.exempt) {
      exempt.offset += exempt.offset == 0 && exempt.size > access.region.size() ? 0 : argument.number;
    }
    if (!parameter.padding.holes.empty() && argument.number % parameter.padding.stride == 0) {
      access.mask.padding = &parameter.padding;
    }
    if (command.gates.any_closed()) {
      command.keeps_alive.push_back(argument.object.lock());
    }
  }

  for (const auto& allocation : kernel.arguments->indirect) {
    add_indirect(command, allocation, true);
  }
  // The specification wants every such allocation listed, but most drivers do without, and so do programs.
  if (follows_pointers && kernel.arguments->indirect.empty()) {
    for (const auto& [address, svm] : model.svm) {
      add_indirect(command, svm.allocation, false);
    }
  }
}

}  // namespace clmimic
