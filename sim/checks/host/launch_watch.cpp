#include "sim/checks/host/launch_watch.hpp"

#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

using UseKind = MemoryUse::Kind;

// For a buffer, an image and SVM.
using Phrases = std::array<std::string_view, 3>;

std::string_view phrase_for(const Memory* object, const Phrases& phrases) {
  if (object == nullptr) {
    return phrases[2];
  }
  return phrases[is_image_type(object->type()) ? 1 : 0];
}

std::string_view reason_for(const MapConflict& conflict) {
  if (conflict.is_of_same_object) {
    return conflict.is_for_writing ? "which is mapped for writing" : "which is mapped for reading";
  }
  return conflict.is_for_writing ? "which shares its memory with an object that is mapped for writing"
                                 : "which shares its memory with an object that is mapped for reading";
}

bool has_any(const ByteSet& touched, const Region& region) {
  bool found = false;
  region.for_each_run([&](Word start, Word /*packed*/, Word length) {
    found = found || touched.first_in(start, start + length).has_value();
  });
  return found;
}

// Where the program sees them, if it does: objects over the same memory of its own may each have a copy.
Region pixels_of(const Memory& image) {
  const void* used = image.used_memory();
  return static_cast<const Image&>(image).whole().moved_to(to_word(used != nullptr ? used : image.data()));
}

void report_aliasing(const KernelInfo& kernel, const std::pair<std::size_t, Ref<Memory>>& source,
                     const std::pair<std::size_t, Ref<Memory>>& target) {
  const bool is_one = source.second == target.second;
  Finding finding{.check = Check::aliasing,
                  .title = "one image passed both to read and to write",
                  .kernel = printable(kernel.name),
                  .details = {fmt::format("'{}', which is read-only, and '{}', which is written, are {}",
                                          printable(kernel.arguments[source.first].name),
                                          printable(kernel.arguments[target.first].name),
                                          is_one ? "the same image" : "images over the same memory")},
                  .host_places = {creation_of(*source.second)}};
  if (!is_one) {
    finding.host_places.push_back(creation_of(*target.second));
  }
  finding.host_places.push_back({"launched", current_call_stack()});
  report_finding(finding);
}

}  // namespace

Status LaunchWatch::add(std::uint32_t argument, cl_mem_flags flags, const Memory* object, const SvmAllocation* svm) {
  const bool reads = executable_.may_read(argument);
  const bool writes = executable_.may_write(argument);
  const cl_mem_flags doubtful = flags & ((writes ? CL_MEM_READ_ONLY : 0) | (reads ? CL_MEM_WRITE_ONLY : 0));
  if (doubtful != 0 && is_enabled(Check::access)) {
    restrict_access(argument, doubtful, object);
  }
  if ((!reads && !writes) || is_idle(watch_of(object, svm))) {
    return {};
  }
  const UseKind kind = writes ? UseKind::read_and_write : UseKind::read;
  MemoryUse use = object != nullptr ? MemoryUse::of(*object, kind) : MemoryUse::of(*svm, kind);
  use.argument = kernel_.arguments[argument].name;
  for (const MapConflict& conflict : TRY(command_.begin(use))) {
    restrict_for_map(argument, use, conflict);
  }
  return {};
}

void LaunchWatch::restrict_access(std::uint32_t argument, cl_mem_flags flags, const Memory* object) {
  constexpr Phrases read_only{"a read-only buffer", "a read-only image", "read-only SVM"};
  constexpr Phrases write_only{"a write-only buffer", "a write-only image", "write-only SVM"};
  const bool is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
  launch_.restrictions.push_back({.argument = argument,
                                  .forbids_reads = !is_read_only,
                                  .forbids_writes = is_read_only,
                                  .check = Check::access,
                                  .object = phrase_for(object, is_read_only ? read_only : write_only),
                                  .reason = is_read_only ? "which was created with CL_MEM_READ_ONLY"
                                                         : "which was created with CL_MEM_WRITE_ONLY"});
}

void LaunchWatch::restrict_for_map(std::uint32_t argument, const MemoryUse& use, const MapConflict& conflict) {
  if (!conflict.is_total) {
    launch_.traces_footprints = true;
    partial_maps_.emplace_back(use, conflict);
    return;
  }
  restricting_maps_.emplace_back(launch_.restrictions.size(), conflict.mapped_at);
  launch_.restrictions.push_back({.argument = argument,
                                  .forbids_reads = conflict.is_for_writing,
                                  .forbids_writes = true,
                                  .check = Check::maps,
                                  .object = phrase_for(use.object, {"a mapped buffer", "a mapped image", "mapped SVM"}),
                                  .reason = reason_for(conflict)});
}

void LaunchWatch::add(const Reachable& reachable) {
  for (const Ref<Object>& object : reachable.memory) {
    if (const auto& memory = static_cast<const Memory&>(*object); !is_idle(memory.storage().watch())) {
      command_.begin_reaching(MemoryUse::of(memory, UseKind::read_and_write));
    }
  }
  for (const std::shared_ptr<const SvmAllocation>& svm : reachable.svm) {
    if (!is_idle(svm->watch)) {
      command_.begin_reaching(MemoryUse::of(*svm, UseKind::read_and_write));
    }
  }
}

void LaunchWatch::check_footprints(const LaunchResult& result) const {
  if (!result.touched) {
    return;
  }
  for (const auto& [use, conflict] : partial_maps_) {
    const Region& mapped = conflict.on_device;
    const bool writes = has_any(result.touched->written, mapped) || has_any(result.touched->updated, mapped);
    if (writes || (conflict.is_for_writing && has_any(result.touched->read, mapped))) {
      command_.report_conflict(use, conflict, writes);
    }
  }
}

std::optional<HostPlace> LaunchWatch::map_behind(const KernelFinding& finding) const {
  for (const auto& [restriction, mapped_at] : restricting_maps_) {
    if (restriction == finding.restriction) {
      return HostPlace{"mapped", mapped_at};
    }
  }
  return std::nullopt;
}

void check_aliasing(const KernelInfo& kernel, const Executable& executable,
                    std::span<const std::pair<std::size_t, Ref<Memory>>> objects) {
  for (const auto& source : objects) {
    if (!is_image_type(source.second->type()) ||
        kernel.arguments[source.first].access != CL_KERNEL_ARG_ACCESS_READ_ONLY || !is_enabled(Check::aliasing) ||
        !executable.may_read(source.first)) {
      continue;
    }
    for (const auto& target : objects) {
      const ArgumentInfo& parameter = kernel.arguments[target.first];
      if (parameter.kind == ArgumentKind::image && parameter.access != CL_KERNEL_ARG_ACCESS_READ_ONLY &&
          executable.may_write(target.first) && share_bytes(pixels_of(*source.second), pixels_of(*target.second))) {
        report_aliasing(kernel, source, target);
      }
    }
  }
}

void report_image_against_flags(const KernelInfo& kernel, const ArgumentInfo& parameter, const Image& image) {
  const bool reads = parameter.access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  report_finding(
      {.check = Check::access,
       .title = reads ? "write-only image passed to be read" : "read-only image passed to be written",
       .kernel = printable(kernel.name),
       .details = {fmt::format("'{}' is declared {}, and its image was created with {}", printable(parameter.name),
                               reads ? "read_only" : "write_only", reads ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY")},
       .host_places = {creation_of(image), {"passed", current_call_stack()}},
       .vendors = reactions_to_rule(Rule::image_argument_access_allowed, CallId::clSetKernelArg)});
}

}  // namespace clmimic::sim
