#include "replayer/fallback/stand_ins.hpp"

#include "icd/report.hpp"

namespace clmimic::fallback {

void StandIns::add_bytes(Word allocation, Word handle) {
  bytes_[allocation] = {handle_for(handle), 0};
  allocations_[handle] = allocation;
}

void StandIns::add_svm(const SvmCreation& entry) {
  const Word context = handle_for(entry.context);
  const Word address = driver_.call(CallId::clSVMAlloc, context, entry.flags, entry.size, entry.alignment).made;
  if (address == 0) {
    throw Failure(fmt::format("it cannot allocate {} of SVM", counted(entry.size, "byte")));
  }
  bytes_[entry.allocation] = {context, address};
  allocations_[entry.address] = entry.allocation;
  recorded_.add(address, entry.recorded_address, entry.size);
  programs_.add(address, entry.address, entry.size);
}

void StandIns::remove(Word handle) {
  if (const auto allocation = allocations_.extract(handle)) {
    bytes_.erase(allocation.mapped());
  }
  if (const auto object = objects_.extract(handle)) {
    driver_.release(object.mapped().kind, object.mapped().handle);
  }
}

void StandIns::remove_svm(Word address) {
  const DeviceBytes svm = bytes_.extract(allocations_.extract(address).mapped()).mapped();
  driver_.call(CallId::clSVMFree, svm.owner, svm.start);
  recorded_.remove(svm.start);
  programs_.remove(svm.start);
}

void StandIns::release_all() {
  for (const auto& [handle, object] : std::exchange(objects_, {})) {
    driver_.release(object.kind, object.handle);
  }
  for (const auto& [allocation, bytes] : std::exchange(bytes_, {})) {
    if (bytes.start != 0) {
      driver_.call(CallId::clSVMFree, bytes.owner, bytes.start);
    }
  }
}

Word StandIns::handle_for(Word handle) const {
  const auto found = objects_.find(handle);
  return found == objects_.end() ? handle : found->second.handle;
}

Word StandIns::address_for(Word address) const {
  programs_.to_live({reinterpret_cast<char*>(&address), sizeof(address)});
  return address;
}

void StandIns::translate(StoredCall& call) const {
  call.change_handles([&](Word handle) { return handle_for(handle); });
  call.change_svm_pointers([&](Word address) { return address_for(address); });
}

void StandIns::translate(SavedArgument& argument) const {
  if (argument.kind == Argument::Kind::svm) {
    argument.word = address_for(argument.word);
  } else if (argument.kind != Argument::Kind::local) {
    argument.word = handle_for(argument.word);
  }
  if (argument.holds_svm_pointers) {
    from_recording(argument.bytes);
  }
}

const DeviceBytes* StandIns::bytes_of(Word allocation) const {
  const auto found = bytes_.find(allocation);
  return found == bytes_.end() ? nullptr : &found->second;
}

}  // namespace clmimic::fallback
