#include "replayer/fallback/host_contents.hpp"

#include "icd/host_memory.hpp"
#include "icd/report.hpp"
#include "replayer/fallback/range_set.hpp"

namespace clmimic::fallback {
namespace {

class Settling {
 public:
  Settling(const History& history, const Driver& driver, const StandIns& stand_ins)
      : takeover_(driver.takeover), stand_ins_(stand_ins) {
    for (const auto& [owner, maps] : history.maps) {
      for (const OpenMap& map : maps) {
        if (map.is_filled() && !map.mapping->memory) {
          map.mapping->device.for_each_run(
              [&](Word offset, Word /*packed*/, Word length) { mapped_[map.allocation].add({offset, length}); });
        }
      }
    }
  }

  void settle(const Allocation& allocation, const Region& host, DeviceBytes target) {
    const DeviceBytes* source = stand_ins_.bytes_of(to_word(&allocation));
    if (source == nullptr || !is_readable_now(host.start, host.end() - host.start)) {
      return;
    }
    std::string scratch;
    for (Word offset = 0; offset < host.size(); offset += chunk_size) {
      const Range chunk{offset, std::min(chunk_size, host.size() - offset)};
      // A copy, taken before the look, is sure to be free of what other threads are writing.
      const std::string present(packed_bytes(host, chunk, scratch));
      std::string right(chunk.size, '\0');
      takeover_.read(source->owner, source->start + offset, right);
      stand_ins_.to_program(right);
      devices_part(allocation, chunk).for_each(chunk, [&](Range part) {
        write_difference(std::string_view(present).substr(part.offset - offset, part.size),
                         std::string_view(right).substr(part.offset - offset, part.size),
                         {target.owner, target.start + part.offset});
      });
    }
  }

 private:
  RangeSet devices_part(const Allocation& allocation, Range chunk) {
    const RangeSet& mapped = mapped_[to_word(&allocation)];
    RangeSet part;
    part.add(chunk);
    mapped.for_each(chunk, [&](Range each) { part.remove(each); });
    // A replay takes any other change for an upload of its whole block.
    for (const Range changed : allocation.watch ? allocation.watch->look(chunk) : std::vector<Range>()) {
      if (!mapped.overlaps(changed)) {
        part.remove(changed);
      }
    }
    return part;
  }

  void write_difference(std::string_view present, std::string_view right, DeviceBytes target) {
    if (present == right) {
      return;
    }
    const auto first = std::ranges::mismatch(present, right).in2;
    const auto last = std::mismatch(present.rbegin(), present.rend(), right.rbegin()).second.base();
    if (!takeover_.write(target.owner, target.start + (first - right.begin()), {first, last})) {
      throw Failure("it has no room for the contents of a memory object");
    }
  }

  Takeover& takeover_;
  const StandIns& stand_ins_;
  // By allocation.
  std::unordered_map<Word, RangeSet> mapped_;
};

}  // namespace

void settle_host_contents(const History& history, const Driver& driver, const StandIns& stand_ins) {
  Settling settling(history, driver, stand_ins);
  for (const HandleRecord& record : history.handles) {
    const auto* memory = record.kind == ObjectKind::memory ? static_cast<const Memory*>(record.object) : nullptr;
    if (memory != nullptr && memory->host && !memory->parent && !memory->is_in_svm) {
      settling.settle(*memory->allocation, *memory->host, {record.handle, 0});
    }
  }
  for (const auto& [address, svm] : history.svm) {
    settling.settle(*svm.allocation, Region::linear(address, svm.allocation->size), {svm.context, address});
  }
}

}  // namespace clmimic::fallback
