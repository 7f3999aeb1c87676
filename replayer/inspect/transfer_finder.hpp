// Finds the bytes that went to or came from one process's device, and what type they are.
#pragma once

#include "replayer/inspect/filter.hpp"
#include "replayer/values/provenance.hpp"

namespace clmimic::inspect {

struct FoundTransfer {
  Serial serial = 0;
  CallId call{};
  bool is_upload = false;
  // "mem#3" or "svm#7f0012340000".
  std::string object;
  // Where it lies in the allocation, and where the object starts there.
  Region region;
  Word object_start = 0;
  Blob blob;
  // Null while it is unknown. An upload's comes from the next launch that uses it, so it may change after it is found.
  values::Type type;
};

class TransferFinder final : private FollowerListener {
 public:
  using Found = std::shared_ptr<FoundTransfer>;

  // `earlier_launches` are those of the filter's kernel in other processes. `on_found` returns false once it has
  // enough.
  TransferFinder(const Trace& trace, std::uint32_t process, const Filter& filter, std::uint64_t earlier_launches,
                 std::function<bool(Found)> on_found);

  // False when nothing more can be found or learnt.
  bool step();

 private:
  struct Tracked {
    std::weak_ptr<Allocation> allocation;
    // Uploads that a launch of the filter's kernel would make wanted.
    std::vector<Found> unclaimed;
    std::vector<std::weak_ptr<FoundTransfer>> untyped;
  };

  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_object(const RecordedCall& recorded, const Made& made) override;
  void on_enqueue(const RecordedCall& recorded, const Command& command) override;
  void on_execution(const Command& command) override;

  void add(const RecordedCall& recorded, const Data& data, Word object, const std::shared_ptr<Allocation>& allocation,
           const Region& region, const Memory* memory);
  void add_watched(const RecordedCall& recorded, Purpose purpose);
  void claim_for_launch(const Command& command);
  void hand_over(Found found);
  Tracked& tracked(const std::shared_ptr<Allocation>& allocation);
  [[nodiscard]] bool can_find_more() const;

  std::uint32_t process_;
  const Filter& filter_;
  std::uint64_t earlier_launches_;
  std::function<bool(Found)> on_found_;

  Knowledge knowledge_;
  Follower follower_;
  values::Provenance provenance_;
  ObjectNames names_;

  Serial reached_ = 0;
  Serial last_wanted_ = 0;
  bool has_enough_ = false;
  bool has_passed_launch_ = false;
  std::unordered_map<const Allocation*, Tracked> tracked_;
  std::size_t sweep_at_ = 0;
  // Those that a wanted launch was the last to write.
  std::unordered_map<const Allocation*, std::weak_ptr<Allocation>> results_;
  // Those that were handed over with no type.
  std::vector<std::weak_ptr<FoundTransfer>> awaiting_type_;
};

}  // namespace clmimic::inspect
