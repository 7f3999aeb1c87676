// plan_launch: which memory a kernel may read, and which it may write.

#include <unordered_set>

#include "replayer/model/model.hpp"

namespace clmimic {
namespace {

using Use = Access::Use;

Use use_of(const Argument& argument, const KernelParameter& parameter) {
  // Going against a buffer's flags is undefined, but it works on most drivers, so what the text shows comes first.
  const bool may_write = parameter.visibly_writes || (parameter.may_write && (argument.flags & CL_MEM_READ_ONLY) == 0);
  const bool may_read = parameter.visibly_reads || (parameter.may_read && (argument.flags & CL_MEM_WRITE_ONLY) == 0);
  if (!may_write) {
    return Use::read;
  }
  return may_read ? Use::update : Use::store;
}

// Larger values may be negative, or too large for the kernel's index.
constexpr Word max_index = INT32_MAX;

// The values of get_global_id(0) in a launch.
Range first_dimension(const Call& call) {
  if (call.id() == CallId::clEnqueueTask) {
    return {0, 1};
  }
  const std::string_view sizes = call.bytes("global_work_size");
  const Range ids{load<Word>(call.bytes("global_work_offset")), load<Word>(sizes)};
  const bool is_empty = std::ranges::count(words_in(sizes), 0) != 0;
  return is_empty || ids.offset > max_index || ids.size > max_index - ids.offset ? Range{} : ids;
}

// The bytes behind a pointer that the kernel is sure to overwrite.
Range covered_bytes(const Model& model, const Kernel& kernel, const KernelParameter& parameter, Range ids) {
  if (!parameter.coverage) {
    return {};
  }
  Word end = ids.end();
  if (const auto bound = parameter.coverage->bound) {
    const std::vector<Argument>& arguments = kernel.arguments->by_index;
    const bool is_plain =
        *bound < arguments.size() && arguments[*bound].kind == Argument::Kind::value &&
        arguments[*bound].bytes.size() >= sizeof(cl_int) &&
        model.knowledge.exemptions.ranges_for(kernel.name, *bound, (*kernel.parameters)[*bound].name).empty();
    const Word limit = is_plain ? load<Word>(arguments[*bound].bytes) : 0;
    end = limit > max_index ? 0 : std::min(end, limit);
  }
  const Word element = parameter.coverage->element_size;
  return end > ids.offset ? Range{ids.offset * element, (end - ids.offset) * element} : Range{};
}

void add_indirect_accesses(const Model& model, Command& command) {
  std::unordered_set<const Allocation*> updated;
  for (const Access& access : command.accesses) {
    if (access.use == Use::update) {
      updated.insert(access.allocation.get());
    }
  }
  const auto& listed = command.arguments->indirect;
  const auto add = [&](const std::shared_ptr<Allocation>& allocation) {
    if (updated.insert(allocation.get()).second) {
      command.accesses.push_back(
          {allocation, Region::linear(0, allocation->size), Use::update, -1, !listed.empty(), {}, 0, {}});
    }
  };
  std::ranges::for_each(listed, add);
  // The specification wants every such allocation listed, but most drivers do without, and so do programs.
  if (listed.empty()) {
    for (const auto& [address, svm] : model.svm) {
      add(svm.allocation);
    }
  }
}

}  // namespace

void plan_launch(Model& model, const Call& call, Command& command) {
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
    if (use == Use::store) {
      access.covered = covered_bytes(model, kernel, parameter, first_dimension(call));
      access.covered.offset += argument.number;
    }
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

  if (follows_pointers || !kernel.arguments->indirect.empty()) {
    add_indirect_accesses(model, command);
  }
}

}  // namespace clmimic
