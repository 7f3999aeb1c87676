#include "replayer/fallback/catch_up.hpp"

#include "icd/progress.hpp"
#include "icd/report.hpp"
#include "replayer/fallback/needs.hpp"

namespace clmimic::fallback {
namespace {

ObjectKind kind_made_by(const StoredCall& call) {
  return call.spec().made == ObjectKind::none ? ObjectKind::device : call.spec().made;
}

// The program has been told of its builds.
void drop_build_callback(StoredCall& call) {
  if (call.spec().index_of(Role::options) != no_parameter) {
    call.set("pfn_notify", 0);
    call.set("user_data", 0);
  }
}

// Calls visit(range) for pieces of bounded size, which begin and end at whole words if `range` allows.
template <typename Visitor>
void for_each_piece(Range range, const Visitor& visit) {
  for (Word offset = range.offset; offset < range.end();) {
    const Word end = std::min(range.end(), (offset / chunk_size + 1) * chunk_size);
    visit(Range{offset, end - offset});
    offset = end;
  }
}

class CatchUp {
 public:
  CatchUp(History& history, Driver& driver, Binaries& binaries, StandIns& stand_ins)
      : history_(history), driver_(driver), binaries_(binaries), stand_ins_(stand_ins), needs_(find_needs(history)) {}

  LostObjects run() {
    Progress progress("catching up", needs_.count);
    history_.log.read_forwards([&](std::uint64_t number, Entry& entry) {
      if (needs_.is_needed[number]) {
        number_ = number;
        std::visit([&](auto& each) { issue(each); }, entry);
        progress.advance();
      }
    });
    return std::move(lost_);
  }

 private:
  [[nodiscard]] bool is_living(Word handle) const {
    const HandleRecord& record = *history_.record_of(handle);
    return record.object != nullptr && record.creation == number_;
  }

  void require_object(Word handle) const {
    if (const auto found = lost_.find(handle); found != lost_.end()) {
      throw Failure(found->second);
    }
  }

  void require_objects(const StoredCall& call) const {
    if (!lost_.empty()) {
      std::ranges::for_each(call.handles(), [&](Word handle) { require_object(handle); });
    }
  }

  // Returns the handles that the objects got.
  std::vector<Word> make(StoredCall call, const Creation& entry, std::span<const Word> imposed) {
    std::vector<std::string> code = entry.code;
    if (call.id == CallId::clCreateProgramWithIL) {
      throw Failure("programs in SPIR-V are not simulated");
    }
    if (const auto whole = needs_.replaced_texts.find(number_); whole != needs_.replaced_texts.end()) {
      code = {whole->second};
    }
    std::vector<Word> places;
    std::vector<Word> sizes;
    for (std::string& piece : code) {
      if (call.id == CallId::clCreateProgramWithBinary) {
        piece = binaries_.resolve(piece, call.value("context"), load<Word>(call.bytes("device_list"), places.size()));
      }
      places.push_back(to_word(piece.c_str()));
      sizes.push_back(piece.size());
    }
    call.set("count", code.size());
    call.set("strings", to_word(places.data()));
    call.set("binaries", to_word(places.data()));
    call.set("lengths", to_word(sizes.data()));
    drop_build_callback(call);

    std::vector<Word> made(std::max<Word>(entry.made.size(), call.value("num_devices")));
    call.set("out_devices", to_word(made.data()));
    const CallOutcome outcome = driver_.issue(call, imposed);
    made.front() += outcome.made;
    if (made.front() == 0) {
      throw Failure(refusal_text(call.id, outcome.status));
    }
    if (outcome.status != CL_SUCCESS) {
      build_logs_[entry.made.front()] = driver_.build_log(made.front());
    }
    return made;
  }

  void make_objects(Creation& entry) {
    require_objects(entry.call);
    std::vector<Word> imposed;
    imposed.reserve(entry.made.size());
    for (const Word handle : entry.made) {
      imposed.push_back(is_living(handle) ? handle : 0);
    }
    if (entry.is_on_host && imposed.front() != 0) {
      make(entry.call, entry, imposed);
      imposed.front() = 0;
    }
    // The contents come in entries of their own.
    const Mapping zeros(entry.host_size + 1);
    stand_ins_.translate(entry.call);
    if (entry.host_size != 0 && entry.call.value("host_ptr") != 0) {
      entry.call.set("host_ptr", to_word(zeros.data()));
      entry.call.set("flags", (entry.call.value("flags") & ~Word{CL_MEM_USE_HOST_PTR}) | CL_MEM_COPY_HOST_PTR);
    }
    const std::vector<Word> made = make(entry.call, entry, imposed);
    for (std::size_t index = 0; index < entry.made.size(); ++index) {
      if (imposed[index] == 0) {
        stand_ins_.add(entry.made[index], kind_made_by(entry.call), made[index]);
      }
    }
    if (entry.host_size != 0) {
      stand_ins_.add_bytes(entry.allocation, entry.made.front());
    }
  }

  void issue(Creation& entry) {
    driver_.call_from(entry.stack);
    const Word program = entry.call.value("program");
    try {
      make_objects(entry);
    } catch (const Failure& failure) {
      const auto log = build_logs_.find(program);
      for (const Word handle : entry.made) {
        lost_[handle] = failure.what() + (log == build_logs_.end() ? "" : log->second);
      }
    }
  }

  void issue(Change& entry) {
    const Word subject = entry.call.arguments[0];
    if (lost_.contains(subject)) {
      return;
    }
    driver_.call_from(entry.stack);
    stand_ins_.translate(entry.call);
    drop_build_callback(entry.call);
    if (const auto options = needs_.replaced_texts.find(number_); options != needs_.replaced_texts.end()) {
      entry.call.set_bytes("options", options->second);
    }
    const cl_int status = driver_.issue(entry.call).status;
    if (status == CL_SUCCESS || entry.call.value("program") == 0) {
      return;
    }
    // Reading it also keeps the check for unread logs quiet.
    const std::string log = driver_.build_log(entry.call.arguments[0]);
    if (entry.status == CL_SUCCESS) {
      lost_[subject] = refusal_text(entry.call.id, status) + log;
      stand_ins_.add(subject, ObjectKind::program, entry.call.arguments[0]);
      stand_ins_.remove(subject);
    }
  }

  void issue(const Destruction& entry) {
    stand_ins_.remove(entry.handle);
    lost_.erase(entry.handle);
    build_logs_.erase(entry.handle);
  }

  void issue(const SvmCreation& entry) {
    driver_.call_from(entry.stack);
    require_object(entry.context);
    stand_ins_.add_svm(entry);
    const auto living = history_.svm.find(entry.address);
    if (living != history_.svm.end() && living->second.creation == number_ &&
        !driver_.takeover.adopt_svm(entry.context, entry.flags, entry.address, entry.size)) {
      throw Failure(fmt::format("it cannot allocate {} of SVM", counted(entry.size, "byte")));
    }
  }

  void issue(const SvmDestruction& entry) { stand_ins_.remove_svm(entry.address); }

  void issue(DeviceWork& entry) {
    const auto check = [](CallId id, cl_int status) {
      if (status != CL_SUCCESS) {
        throw Failure(refusal_text(id, status));
      }
    };
    driver_.call_from(entry.stack);
    require_objects(entry.call);
    stand_ins_.translate(entry.call);
    for (std::size_t index = 0; SavedArgument & argument : entry.arguments) {
      if (argument.is_gone) {
        throw Failure(fmt::format("argument {} of a kernel had been released when it was launched", index));
      }
      require_object(argument.word);
      stand_ins_.translate(argument);
      check(CallId::clSetKernelArg, driver_.set_argument(entry.call.value("kernel"), index++, argument));
    }
    Word event = 0;
    entry.call.set(Role::event_out, to_word(&event));
    check(entry.call.id, driver_.issue(entry.call).status);
    const cl_int status = driver_.call(CallId::clWaitForEvents, 1, &event).status;
    driver_.release(ObjectKind::event, event);
    check(entry.call.id, status);
  }

  void issue(KnownBytes& entry) {
    const DeviceBytes* target = stand_ins_.bytes_of(entry.allocation);
    const Piece all{0, entry.blob.size, Origin::from_host(std::move(entry.blob)), 0};
    const auto write_piece = [&](Range piece) {
      const Word first = piece.offset - piece.offset % sizeof(Word);
      const Word last = piece.end() + -piece.end() % sizeof(Word);
      std::string bytes = history_.model.knowledge.contents.read(all, {first, last - first});
      stand_ins_.from_recording(bytes);
      entry.region.for_each_run(piece.offset, piece.size, [&](Word offset, Word packed, Word length) {
        if (!driver_.takeover.write(target->owner, target->start + offset, {&bytes[packed - first], length})) {
          throw Failure("it has no room for the contents of a memory object");
        }
      });
    };
    for (const Range part : target == nullptr ? std::span<Range>() : entry.parts) {
      for_each_piece(part, write_piece);
    }
  }

  void issue(const OwedRead& entry) {
    const DeviceBytes* source = stand_ins_.bytes_of(entry.allocation);
    if (source == nullptr) {
      throw Failure("it lacks a memory object that the program is reading");
    }
    for_each_piece({0, entry.region.size()}, [&](Range piece) {
      std::string bytes(piece.size, '\0');
      entry.region.for_each_run(piece.offset, piece.size, [&](Word offset, Word packed, Word length) {
        driver_.takeover.read(source->owner, source->start + offset, {&bytes[packed - piece.offset], length});
      });
      stand_ins_.to_program(bytes);
      unpack_bytes(bytes, entry.host, piece.offset);
    });
  }

  History& history_;
  Driver& driver_;
  Binaries& binaries_;
  StandIns& stand_ins_;
  const Needs needs_;
  std::uint64_t number_ = 0;
  LostObjects lost_;
  // Of links that failed, by program.
  std::unordered_map<Word, std::string> build_logs_;
};

}  // namespace

LostObjects catch_up(History& history, Driver& driver, Binaries& binaries, StandIns& stand_ins) {
  return CatchUp(history, driver, binaries, stand_ins).run();
}

}  // namespace clmimic::fallback
