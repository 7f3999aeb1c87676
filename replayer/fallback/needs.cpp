#include "replayer/fallback/needs.hpp"

#include <unordered_set>

#include "icd/progress.hpp"
#include "replayer/fallback/range_set.hpp"
#include "replayer/sealing/sealing.hpp"

namespace clmimic::fallback {
namespace {

constexpr Range everything{0, UINT64_MAX};

Range span_of(const Region& region) { return {region.start, region.end() - region.start}; }

// Each operator says whether an entry is needed, and if so makes live what that entry itself needs.
class Liveness {
 public:
  Liveness(const History& history, Needs& needs) : needs_(needs) {
    for (const HandleRecord& record : history.handles) {
      if (record.object == nullptr) {
        continue;
      }
      objects_.insert(record.handle);
      if (record.kind == ObjectKind::memory) {
        bytes_[to_word(static_cast<const Memory*>(record.object)->allocation.get())].add(everything);
      } else if (record.kind == ObjectKind::program) {
        bytes_[to_word(record.object)].add(everything);
      }
    }
    for (const auto& [address, svm] : history.svm) {
      bytes_[to_word(svm.allocation.get())].add(everything);
    }
  }

  bool operator()(const Creation& entry) {
    // No call names the object that an owed read is from.
    std::size_t needed = owed_from_.erase(entry.allocation);
    bytes_.erase(entry.allocation);
    for (const Word handle : entry.made) {
      needed += objects_.erase(handle);
      if (auto source = whole_sources_.extract(handle)) {
        needs_.replaced_texts[number] = std::move(source.mapped());
      }
    }
    return needed != 0 && use_objects_of(entry.call);
  }

  bool operator()(const Change& entry) {
    const Word subject = entry.call.arguments[0];
    if (!objects_.contains(subject)) {
      return false;
    }
    const std::string_view options = entry.call.bytes("options");
    if (!entry.headers.empty() && !whole_sources_.contains(subject) &&
        read_included_headers(entry.source, options, entry.embedded) != entry.headers) {
      SealedProgram whole = seal_program({entry.source, options, entry.headers, entry.embedded});
      whole_sources_[subject] = std::move(whole.source);
      needs_.replaced_texts[number] = std::move(whole.options.text);
    }
    return use_objects_of(entry.call);
  }

  bool operator()(const DeviceWork& entry) {
    if (std::ranges::none_of(entry.touches, [&](const Touch& touch) {
          return touch.writes && is_live(touch.allocation, touch.region);
        })) {
      return false;
    }
    for (const Touch& touch : entry.touches) {
      overwrite(touch.allocation, touch.region, touch.replaced);
    }
    for (const Touch& touch : entry.touches) {
      if (touch.reads) {
        bytes_[touch.allocation].add(span_of(touch.region));
      }
    }
    for (const SavedArgument& argument : entry.arguments) {
      if (!argument.is_gone && (argument.kind == Argument::Kind::memory || argument.kind == Argument::Kind::object)) {
        objects_.insert(argument.word);
      }
    }
    return use_objects_of(entry.call);
  }

  bool operator()(const KnownBytes& entry) {
    const bool is_needed = is_live(entry.allocation, entry.region);
    for (const Range part : entry.parts) {
      overwrite(entry.allocation, entry.region, part);
    }
    return is_needed;
  }

  bool operator()(const OwedRead& entry) {
    const bool is_needed = entry.host_digest != Digest() && digest_of_host(entry.host) == entry.host_digest;
    if (is_needed) {
      bytes_[entry.allocation].add(span_of(entry.region));
      owed_from_.insert(entry.allocation);
    }
    return is_needed;
  }

  // Any data may point into any allocation.
  bool operator()(const SvmCreation& entry) {
    bytes_.erase(entry.allocation);
    owed_from_.erase(entry.allocation);
    objects_.insert(entry.context);
    return true;
  }
  bool operator()(const SvmDestruction& /*entry*/) const { return true; }
  bool operator()(const Destruction& /*entry*/) const { return true; }

  std::uint64_t number = 0;

 private:
  [[nodiscard]] bool is_live(Word allocation, const Region& region) const {
    const auto found = bytes_.find(allocation);
    return found != bytes_.end() && found->second.overlaps(span_of(region));
  }

  void overwrite(Word allocation, const Region& region, Range part) {
    if (const auto found = bytes_.find(allocation); found != bytes_.end()) {
      region.for_each_run(part.offset, part.size,
                          [&](Word offset, Word /*packed*/, Word length) { found->second.remove({offset, length}); });
    }
  }

  bool use_objects_of(const StoredCall& call) {
    std::ranges::copy(call.handles(), std::inserter(objects_, objects_.end()));
    return true;
  }

  Needs& needs_;
  std::unordered_set<Word> objects_;
  // By allocation.
  std::unordered_map<Word, RangeSet> bytes_;
  std::unordered_set<Word> owed_from_;
  // By program.
  std::unordered_map<Word, std::string> whole_sources_;
};

}  // namespace

Needs find_needs(const History& history) {
  Needs needs;
  needs.is_needed.resize(history.log.size());
  Liveness liveness(history, needs);
  Progress progress("looking for what still matters", history.log.size());
  history.log.read_backwards([&](std::uint64_t number, const Entry& entry) {
    liveness.number = number;
    needs.is_needed[number] = std::visit(liveness, entry);
    needs.count += needs.is_needed[number] ? 1 : 0;
    progress.advance();
  });
  return needs;
}

}  // namespace clmimic::fallback
