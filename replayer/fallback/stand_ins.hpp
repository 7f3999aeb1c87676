// The objects that catching up uses in place of the program's.
//
// An object that is still alive is made under its own handle, and needs none. One that has gone does, because its
// handle may be another's by now. So does all memory that the program can reach without a map, since old contents must
// not pass through it.
#pragma once

#include "replayer/fallback/driver.hpp"
#include "replayer/model/svm_addresses.hpp"

namespace clmimic::fallback {

// As Takeover::read takes it.
struct DeviceBytes {
  Word owner = 0;
  Word start = 0;
};

class StandIns {
 public:
  explicit StandIns(const Driver& driver) : driver_(driver) {}

  void add(Word handle, ObjectKind kind, Word stand_in) { objects_[handle] = {kind, stand_in}; }
  void add_bytes(Word allocation, Word handle);
  // Throws a Failure if the simulator has no room.
  void add_svm(const SvmCreation& entry);

  // Each releases the stand-in, if there is one.
  void remove(Word handle);
  void remove_svm(Word address);
  // Addresses can still be turned into the program's afterwards.
  void release_all();

  // From the program's to the simulator's.
  [[nodiscard]] Word handle_for(Word handle) const;
  [[nodiscard]] Word address_for(Word address) const;
  void translate(StoredCall& call) const;
  void translate(SavedArgument& argument) const;
  // Null if the object was never needed, or has gone.
  [[nodiscard]] const DeviceBytes* bytes_of(Word allocation) const;

  // For pointers inside data.
  void from_recording(std::span<char> bytes) const { recorded_.to_live(bytes); }
  void to_program(std::span<char> bytes) const { programs_.to_recorded(bytes); }

 private:
  struct StandIn {
    ObjectKind kind;
    Word handle;
  };

  const Driver& driver_;
  std::unordered_map<Word, StandIn> objects_;
  std::unordered_map<Word, DeviceBytes> bytes_;
  // By the program's handle or address.
  std::unordered_map<Word, Word> allocations_;
  // In both, the live addresses are those of the stand-ins.
  SvmAddresses recorded_;
  SvmAddresses programs_;
};

}  // namespace clmimic::fallback
