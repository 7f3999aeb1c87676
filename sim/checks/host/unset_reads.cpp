#include "sim/checks/host/unset_reads.hpp"

#include "icd/report.hpp"
#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/queue.hpp"

namespace clmimic::sim {
namespace {

// A test of bandwidth reads whatever is there. It moves much, or asks the queue for times.
constexpr Word largest_expectant_read = 1U << 20U;

ShadowMemory* shadow_of(const Location& location) {
  if (location.memory) {
    return location.memory->storage().shadow();
  }
  return location.svm ? location.svm->shadow.get() : nullptr;
}

std::string_view kind_of(const Location& location) {
  if (!location.memory) {
    return "SVM allocation";
  }
  return location.memory->type() == CL_MEM_OBJECT_BUFFER ? "buffer" : "image";
}

void check_read(ShadowMemory& shadow, const Location& source, const Region& region, const HostRead& read,
                std::string_view verb) {
  const std::optional<ShadowMemory::SpoiltByte> spoilt = shadow.find_spoilt(region);
  if (!spoilt) {
    return;
  }
  const char* start = source.memory ? source.memory->data() : source.svm->device_data();
  Finding finding = *spoilt->store;
  finding.details.push_back(fmt::format("the host {} such a value at byte {} of the {}", verb,
                                        fmt::group_digits(spoilt->address - to_word(start)), kind_of(source)));
  finding.host_places.push_back({std::string(verb), read.enqueued_at});
  report_finding(finding);
}

void report_pristine(const Location& source, const HostRead& read) {
  const CallStack made_at = source.memory ? source.memory->made_at() : source.svm->made_at;
  report_finding({.check = Check::uninitialised,
                  .title = "read of uninitialised memory",
                  .details = {fmt::format("the host read {} of a new {}, which nothing had written",
                                          counted(source.region.size(), "byte"), kind_of(source))},
                  .host_places = {{fmt::format("{} created", kind_of(source)), made_at}, {"read", read.enqueued_at}}});
}

// A program may name SVM as the host's memory.
void follow_read_into_svm(const Context& context, const Region& target) {
  const std::shared_ptr<const SvmAllocation> svm = context.find_svm(from_word<const void*>(target.start));
  if (svm && svm->shadow && target.end() <= svm->address() + svm->size) {
    svm->shadow->mark_set(target.moved_to(target.start - svm->address() + to_word(svm->device_data())));
  }
}

}  // namespace

HostRead host_read_of(const Queue& queue, const Location& source) {
  if (shadow_of(source) == nullptr) {
    return {};
  }
  const bool is_pinned = source.memory && (source.memory->flags() & CL_MEM_ALLOC_HOST_PTR) != 0;
  const Word size = source.memory ? source.memory->storage().size() : source.svm->size;
  return {current_call_stack(),
          !is_pinned && size <= largest_expectant_read && (queue.flags() & CL_QUEUE_PROFILING_ENABLE) == 0};
}

void follow_copy(const Location& from, const Location& to, const HostRead& read) {
  ShadowMemory* source = shadow_of(from);
  ShadowMemory* target = shadow_of(to);
  if (target != nullptr) {
    source != nullptr ? target->copy_from(*source, from.region, to.region) : target->mark_set(to.region);
  } else if (source != nullptr && to.is_on_host()) {
    if (read.expects_contents && source->is_pristine() && from.region.size() != 0) {
      report_pristine(from, read);
    }
    check_read(*source, from, from.region, read, "read");
    if (from.memory) {
      follow_read_into_svm(from.memory->context(), to.region);
    }
  }
}

void follow_write(const Location& written) {
  if (ShadowMemory* shadow = shadow_of(written)) {
    shadow->mark_set(written.region);
  }
}

// Mapping a new buffer for reading is a usual way to get pinned memory, so only spoilt bytes count.
void follow_map(const Location& mapped, cl_map_flags flags, const HostRead& read) {
  ShadowMemory* shadow = shadow_of(mapped);
  if (shadow == nullptr) {
    return;
  }
  const Region region = without_overrun(mapped.region, mapped.overrun);
  if ((flags & CL_MAP_READ) != 0) {
    check_read(*shadow, mapped, region, read, "mapped");
  }
  shadow->end_pristine();
  if (flags != CL_MAP_READ) {
    shadow->mark_set(region);
  }
}

}  // namespace clmimic::sim
