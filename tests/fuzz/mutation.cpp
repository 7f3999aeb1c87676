#include "tests/fuzz/mutation.hpp"

#include "tests/fuzz/dice.hpp"
#include "tests/fuzz/forgery.hpp"
#include "traces/limits.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic::fuzzing {
namespace {

// Between this and the limit, data is valid and only slow.
constexpr Word largest_quick_data = 4 * chunk_size;

class RecordMutator {
 public:
  RecordMutator(Forgery& trace, Dice& dice) : trace_(trace), dice_(dice), entries_(dice.among(trace.processes)) {
    for (const Entry& entry : entries_) {
      if (entry.call && entry.call->spec().kind != CallKind::query) {
        dice_.seen.push_back(entry.call->returned);
        dice_.seen.push_back(entry.call->arguments[dice.below(entry.call->spec().parameter_count)]);
        dice_.seen.push_back(load<Word>(entry.call->bytes(Role::event_out)));
      }
    }
  }

  void mutate_once() {
    if (entries_.empty()) {
      entries_.push_back({Exit{}, nullptr});
    }
    const std::size_t place = pick(entries_);
    const Entry entry = entries_[place];
    const std::size_t choice = dice_.below(16);
    if (choice < 6 && entry.call) {
      change_call(*entry.call);
    } else if (choice < 11) {
      std::visit([&](auto& record) { change(record); }, entries_[place].record);
    } else if (choice < 13) {
      entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(place));
      insert(choice == 11 ? Entries{entry} : Entries{});
    } else if (choice < 15 && entry.call) {
      insert(Forgery::copy_of(entries_, *entry.call));
    } else if (entry.call) {
      std::array<Record, 4> additions{Data{}, Completion{}, Callback{}, End{}};
      Record& record = dice_.among(additions);
      std::visit([&](auto& fields) { change(fields); }, record);
      entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(place) + 1, {record, entry.call});
    }
  }

  // The call may come with any of this trace's handles.
  void take_call_from(const Entries& donor) {
    if (const auto call = donor.empty() ? nullptr : donor[pick(donor)].call) {
      const Entries copy = Forgery::copy_of(donor, *call);
      for (std::size_t index = 0; index < call->spec().parameter_count; ++index) {
        if (call->spec().slots[index].role == Role::handle) {
          copy.front().call->arguments[index] = handle_of(call->spec().slots[index].object);
        }
      }
      insert(copy);
    }
  }

 private:
  // Queries are most of a trace, and do the least.
  std::size_t pick(const Entries& entries) {
    std::size_t place = dice_.below(entries.size());
    for (int tries = 0; tries < 6 && entries[place].call && entries[place].call->spec().kind == CallKind::query;
         ++tries) {
      place = dice_.below(entries.size());
    }
    return place;
  }

  Word handle_of(ObjectKind kind) {
    std::vector<Word> handles{0};
    for (const Entry& entry : entries_) {
      if (entry.call && entry.call->spec().made == kind) {
        handles.push_back(entry.call->returned);
      }
    }
    return dice_.among(handles);
  }

  void insert(const Entries& more) {
    const std::size_t place = entries_.empty() ? 0 : pick(entries_);
    entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(place), more.begin(), more.end());
  }

  void change_call(Call& call) {
    const std::size_t index = dice_.below(call.spec().parameter_count);
    const std::size_t choice = dice_.below(16);
    if (choice == 0) {
      call.status = dice_.one_in(2) ? CL_SUCCESS : -static_cast<cl_int>(dice_.below(72));
    } else if (choice == 1) {
      dice_.change(call.returned);
    } else if (const CallSpec* other = choice == 2 ? find_call(dice_.below(256)) : nullptr) {
      call.reset(*other);
      for (std::size_t slot = 0; slot < other->parameter_count; ++slot) {
        call.arguments[slot] =
            other->slots[slot].role == Role::handle ? handle_of(other->slots[slot].object) : dice_.number(0);
      }
      call.returned = dice_.number(0);
    } else if (std::string bytes(call.bytes_at(index)); !bytes.empty() ? choice > 4 : choice == 3) {
      dice_.change(bytes);
      set_bytes(call, index, bytes);
    } else {
      dice_.change(call.arguments[index]);
    }
  }

  void change(Begin& begin) {
    dice_.one_in(2) ? dice_.change(begin.thread) : dice_.change(begin.nanoseconds_since_last);
    begin.by_recorder = begin.by_recorder != dice_.one_in(8);
  }

  void change(End& end) { end = {0, dice_.number(end.nanoseconds), dice_.one_in(2), dice_.one_in(2)}; }

  void change(Data& data) {
    switch (dice_.below(8)) {
      case 0:
        data.purpose = static_cast<Purpose>(dice_.below(static_cast<std::size_t>(Purpose::kernel_name) + 1));
        return;
      case 1:
        return dice_.change(data.object);
      case 2:
        return dice_.change(data.offset);
      case 3:
        return dice_.change(dice_.one_in(2) ? data.name : data.inclusions);
      case 4:
        data.blob = {dice_.one_in(2) ? data.blob.size : dice_.number(data.blob.size), {}};
        data.blob.size %= data.blob.size > limits::data_bytes ? UINT64_MAX : largest_quick_data;
        return;
      default:
        std::string bytes = data.blob.read({0, largest_quick_data}, trace_);
        dice_.change(bytes);
        data.blob = Blob::of(bytes, trace_);
    }
  }

  void change(Completion& completion) {
    completion.status = dice_.one_in(2) ? completion.status : static_cast<cl_int>(dice_.number(0));
    completion.times.resize(dice_.below(profiling_points + 1));
    for (cl_ulong& time : completion.times) {
      time = dice_.one_in(2) ? time : dice_.number(time);
    }
  }

  void change(Callback& callback) {
    callback.kind = static_cast<CallbackKind>(dice_.below(static_cast<std::size_t>(CallbackKind::native_kernel) + 1));
    dice_.change(callback.thread);
    dice_.change(callback.status);
    dice_.change(callback.text);
  }

  void change(Fork& fork) { dice_.one_in(2) ? dice_.change(fork.parent) : dice_.change(fork.records); }
  void change(Exit& exit) { dice_.change(exit.status); }

  Forgery& trace_;
  Dice& dice_;
  Entries& entries_;
};

// The child goes on with its parent's later calls.
void add_fork(Forgery& trace, Dice& dice) {
  const std::size_t parent = dice.below(trace.processes.size());
  const Entries& entries = trace.processes[parent];
  const std::size_t inherited = dice.below(entries.size());
  Entries child{{Fork{static_cast<std::uint32_t>(parent), inherited, dice.below(8)}, nullptr}};
  child.insert(child.end(), entries.begin() + static_cast<std::ptrdiff_t>(inherited), entries.end());
  trace.processes.push_back(std::move(child));
}

void mutate_frames(LooseTrace& trace, Dice& dice) {
  if (trace.frames.empty() || dice.one_in(8)) {
    dice.change(trace.header.ending.kind);
    dice.change(dice.one_in(2) ? trace.header.ending.number : trace.header.stopped_by);
    return;
  }
  // The index comes last.
  const std::size_t place = trace.frames.size() - 1 - dice.below(dice.one_in(2) ? trace.frames.size() : 1);
  LooseFrame& frame = trace.frames[place];
  FrameHeader& header = frame.header;
  const std::array fields{&header.process, &header.number, &header.calls, &header.commands};
  switch (dice.below(8)) {
    case 0:
      return dice.change(*dice.among(fields));
    case 1:
      header.kind = static_cast<FrameKind>(dice.below(7));
      return;
    case 2:
      return dice.one_in(2) ? std::swap(frame, dice.among(trace.frames)) : trace.frames.push_back(LooseFrame(frame));
    default:
      return dice.change(frame.contents);
  }
}

}  // namespace

std::string mutate(std::string_view trace, std::string_view donor, unsigned seed, const ByteMutator& mutate_bytes) {
  Dice dice(seed, mutate_bytes);
  if (dice.one_in(64)) {
    std::string damaged(trace);
    dice.change(damaged);
    return damaged;
  }
  LooseTrace loose = LooseTrace::of(trace);
  const bool has_index = !loose.frames.empty() && loose.frames.back().header.kind == FrameKind::index;
  Forgery forgery(loose);
  if (forgery.processes.empty() || dice.one_in(has_index ? 2 : 12)) {
    mutate_frames(loose, dice);
    return loose.bytes();
  }
  RecordMutator mutator(forgery, dice);
  if (const Forgery other(LooseTrace::of(donor)); !other.processes.empty()) {
    mutator.take_call_from(other.processes.front());
  }
  for (std::size_t changes = 1 + dice.below(4); changes != 0; --changes) {
    mutator.mutate_once();
  }
  if (forgery.processes.size() < 4 && dice.one_in(64)) {
    add_fork(forgery, dice);
  }
  return forgery.bytes();
}

std::string shortened(std::string_view trace) {
  Forgery forgery(LooseTrace::of(trace));
  if (forgery.processes.size() != 1) {
    return std::string(trace);
  }
  forgery.erase_calls([](const Begin& begin, const Call& call) {
    const bool is_about_device = call.id() == CallId::clGetDeviceInfo || call.id() == CallId::clGetPlatformInfo ||
                                 call.id() == CallId::clGetSupportedImageFormats ||
                                 call.id() == CallId::clGetExtensionFunctionAddressForPlatform;
    return begin.by_recorder && is_about_device && call.value("param_name") != CL_DEVICE_NAME;
  });
  return forgery.bytes();
}

std::string indexed(std::string_view trace) {
  const File file = File::in_memory("trace");
  file.write_at(0, {trace});
  const Survey survey = survey_of(Trace(file.path_for_others()));
  LockedTrace locked(file.path_for_others());
  store_survey(locked, survey);
  return contents_of(file);
}

}  // namespace clmimic::fuzzing
