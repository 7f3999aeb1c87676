#include "replayer/live/queries.hpp"

#include "icd/constants.hpp"
#include "replayer/live/answers.hpp"
#include "replayer/live/derived_answers.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/events.hpp"
#include "traces/limits.hpp"

namespace clmimic {
namespace {

// Platforms and root devices come to life when an answer first names them.
std::shared_ptr<Object> live_device(Replay& replay, const Digest& identity, const std::shared_ptr<Object>& platform) {
  if (auto known = replay.devices[identity.low].lock()) {
    return known;
  }
  const auto object = platform ? std::shared_ptr<Object>(std::make_shared<Device>()) : std::make_shared<Platform>();
  object->identity = identity;
  object->parent = platform;
  replay.add_object(object);
  return object;
}

std::shared_ptr<Object> find_device(Replay& replay, Word low_identity) {
  if (auto known = replay.devices[low_identity].lock()) {
    return known;
  }
  constexpr Word max_roots = 256;
  for (Word platform = 0; platform < max_roots; ++platform) {
    const Digest identity = platform_identity(platform);
    if (identity.low == low_identity) {
      return live_device(replay, identity, nullptr);
    }
    for (Word device = 0; device < max_roots; ++device) {
      if (root_device_identity(identity, device).low == low_identity) {
        return live_device(replay, root_device_identity(identity, device), live_device(replay, identity, nullptr));
      }
    }
  }
  return nullptr;
}

// The answer's value, with the live program's handles and addresses in place of the recorded ones.
std::string live_value(LiveCall& live, const Answer& answer, const Object* subject) {
  const bool is_null = std::ranges::all_of(answer.array, [](char byte) { return byte == 0; });
  if (is_null || !answer_holds_addresses(live.call)) {
    return answer.array;
  }
  const auto derived = subject != nullptr ? derive_answer(live.call, *subject) : std::nullopt;
  if (derived && derived->size() >= answer.array.size()) {
    return derived->substr(0, answer.array.size());
  }
  std::string handles;
  for (const Word identity : words_in(answer.array)) {
    const auto device = find_device(live.replay, identity);
    handles += bytes_of(device ? device->handle : 0);
  }
  return handles;
}

void give_binary(const LiveCall& live, Word index, std::string_view binary) {
  const Call& query = live.call;
  // A trace may give two answers to one question, and the program has made room by the one that it got.
  const Program* program = live.replay.model.objects.find<Program>(query.value("program"));
  if (program != nullptr && !program->binary_sizes_told.empty()) {
    binary = binary.substr(0, load<Word>(program->binary_sizes_told, index));
  }
  const std::string_view places(from_word<const char*>(query.value("param_value")), query.value("param_value_size"));
  if (const auto place = places.data() != nullptr ? load<Word>(places, index) : 0; place != 0) {
    std::ranges::copy(binary, from_word<char*>(place));
  }
}

bool asks_for_binaries(const Call& query) {
  return query.id() == CallId::clGetProgramInfo && query.value("param_name") == CL_PROGRAM_BINARIES;
}

Digest key_with(LiveCall& live, ParameterName parameter, Word value) {
  Call other(live.call.id(), live.call.arguments);
  capture_inputs(other);
  other.arguments[other.spec().index_of(parameter)] = value;
  return key_of(live.replay.model, other, {});
}

// The program has made as much room for each as it was told to.
void give_recorded_binaries(LiveCall& live, const Answer& answer) {
  const AnswerRef sizes = live.replay.playback.current().fact(key_with(live, "param_name", CL_PROGRAM_BINARY_SIZES));
  for (const Data& binary : answer.data) {
    const Word room = sizes ? load<Word>(sizes->array, binary.object) : binary.blob.size;
    give_binary(live, binary.object, binary.blob.read({0, std::min(room, binary.blob.size)}, live.replay.trace));
  }
}

void give_exact(LiveCall& live, const Answer& answer, const Object* subject) {
  accept(live, answer);
  if (asks_for_binaries(live.call)) {
    give_recorded_binaries(live, answer);
  } else {
    live.write_output(live.call.spec().index_of(Role::array_out), live_value(live, answer, subject));
  }
  if (answer.count) {
    live.write_count(*answer.count);
  }
}

void give_fact(LiveCall& live, const Answer& fact, const Object* subject) {
  if (!fact.finished || fact.status != CL_SUCCESS || live.call.value(Role::array_out) == 0 ||
      asks_for_binaries(live.call)) {
    give_exact(live, fact, subject);
  } else {
    answer_with(live, live_value(live, fact, subject));
  }
}

bool give_stand_in_binaries(LiveCall& live, const Program& program) {
  const std::string binary = program.build ? ProgramLibrary::stand_in_binary(program.build->code) : "";
  const std::vector<Word> sizes(devices_of(program).size(), binary.size());
  if (live.call.value("param_name") == CL_PROGRAM_BINARY_SIZES) {
    answer_with(live, bytes_of_array<Word>(sizes));
    return true;
  }
  // A program that was told the real sizes has no use for a stand-in.
  if (!asks_for_binaries(live.call) ||
      live.replay.playback.current().fact(key_with(live, "param_name", CL_PROGRAM_BINARY_SIZES))) {
    return false;
  }
  for (Word index = 0; index < sizes.size() && live.call.value("param_value") != 0; ++index) {
    give_binary(live, index, binary);
  }
  live.write_count(sizes.size() * sizeof(Word));
  return true;
}

class QueryReplay {
 public:
  QueryReplay(LiveCall& live, const Digest& key)
      : live_(live), call_(live.call), playback_(live.replay.playback), key_(key) {
    Object* first =
        call_.spec().slots[0].role == Role::handle ? live.replay.model.objects.find(call_.arguments[0]) : nullptr;
    subject_ = first != nullptr && first->kind == call_.spec().slots[0].object ? first : nullptr;
  }

  void answer() {
    if (subject_ != nullptr && subject_->kind == ObjectKind::event &&
        replay_event_query(live_, static_cast<Event&>(*subject_), key_)) {
      return;
    }
    const Digest exact_key = exact_query_key(call_, key_);
    if (const AnswerRef exact = playback_.current().take_nearby_answer(exact_key, live_.thread())) {
      give_exact(live_, *exact, subject_);
    } else if (const AnswerRef fact = usable_fact(playback_.current(), key_)) {
      give_fact(live_, *fact, subject_);
    } else if (const AnswerRef last = playback_.current().answers.last(exact_key)) {
      give_exact(live_, *last, subject_);
    } else if (!give_derived() && !give_distant(exact_key) && !give_approximate() && !give_error()) {
      miss_call(live_);
    }
    // Programs that ignore this error rely on the count.
    if (call_.status == CL_DEVICE_NOT_FOUND) {
      live_.write_count(0);
    }
  }

 private:
  [[nodiscard]] AnswerRef usable_fact(const Expectations& expectations, const Digest& key) const {
    AnswerRef fact = expectations.fact(key);
    const bool wants_value = fact && fact->status == CL_SUCCESS && fact->finished && call_.value(Role::array_out) != 0;
    return !wants_value || fact->is_whole(call_.spec()) ? fact : nullptr;
  }

  bool give_derived() {
    if (subject_ == nullptr) {
      call_.status = invalid_object_error(call_.spec().slots[0].object);
      return call_.id() != CallId::clGetPlatformIDs;
    }
    if (Context* context =
            subject_->kind == ObjectKind::context ? static_cast<Context*>(subject_) : subject_->context.get()) {
      find_context_devices(live_, *context);
    }
    const auto derived = derive_answer(call_, *subject_);
    if (derived) {
      answer_with(live_, *derived);
    } else if (call_.id() == CallId::clGetEventProfilingInfo) {
      call_.status = CL_PROFILING_INFO_NOT_AVAILABLE;
      return true;
    }
    return derived.has_value();
  }

  // From anywhere in this process's recording, or in another's.
  bool give_distant(const Digest& exact_key) {
    call_.status = CL_SUCCESS;
    const Digest other_key = subject_ != nullptr ? equivalent_key() : key_;
    AnswerRef exact;
    const AnswerRef found = playback_.search([&](Expectations& expectations) {
      return expectations.seek([&] {
        exact = expectations.answers.take(exact_key);
        const AnswerRef fact = exact ? exact : usable_fact(expectations, key_);
        return fact ? fact : usable_fact(expectations, other_key);
      });
    });
    if (found) {
      exact ? give_exact(live_, *found, subject_) : give_fact(live_, *found, subject_);
    }
    return found != nullptr;
  }

  // A null device stands for the only one, and an image's formats depend only on how kernels may use it.
  Digest equivalent_key() {
    if (call_.id() == CallId::clGetSupportedImageFormats) {
      const Word access = call_.value("flags") & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE);
      return key_with(live_, "flags", access != 0 ? access : CL_MEM_READ_WRITE);
    }
    const bool omits_device = subject_->kind == ObjectKind::kernel && call_.has("device") && call_.value("device") == 0;
    const auto* devices = omits_device ? &devices_of(static_cast<const Program&>(*subject_->parent)) : nullptr;
    return devices != nullptr && devices->size() == 1 ? key_with(live_, "device", devices->front()->handle) : key_;
  }

  // The devices of several types are those of each, in the order of the whole list.
  bool give_devices_of_several_types() {
    const auto devices_of_type = [&](Word type) {
      return playback_.current().fact(key_with(live_, "device_type", type));
    };
    const Word types = call_.value("device_type");
    Answer chosen;
    const AnswerRef all = devices_of_type(CL_DEVICE_TYPE_ALL);
    if (!all || types == 0 || types >= Word{2} * CL_DEVICE_TYPE_CUSTOM) {
      return false;
    }
    for (const Word device : words_in(all->array)) {
      for (Word type = CL_DEVICE_TYPE_DEFAULT; type <= CL_DEVICE_TYPE_CUSTOM; type *= 2) {
        const AnswerRef listed = (types & type) != 0 ? devices_of_type(type) : nullptr;
        if (listed && std::ranges::count(words_in(listed->array), device) != 0) {
          chosen.array += bytes_of(device);
          break;
        }
      }
    }
    if (chosen.array.empty()) {
      call_.status = CL_DEVICE_NOT_FOUND;
    } else {
      answer_with(live_, live_value(live_, chosen, subject_));
    }
    return true;
  }

  // For a question that no driver could answer.
  bool give_error() {
    if (call_.id() == CallId::clGetKernelArgInfo) {
      const Call count(CallId::clGetKernelInfo, {call_.value("kernel"), CL_KERNEL_NUM_ARGS});
      const AnswerRef parameters = playback_.current().fact(key_of(live_.replay.model, count, {}));
      if (parameters && call_.value("arg_index") >= load<cl_uint>(parameters->array)) {
        call_.status = CL_INVALID_ARG_INDEX;
        return true;
      }
    }
    const Word query = call_.value("param_name");
    const bool may_be_a_vendors = query >= 0x4000 && query < 0x5000;
    if (!call_.has("param_name") || may_be_a_vendors || !constants_named("CL_", query, query).empty()) {
      return false;
    }
    call_.status = CL_INVALID_VALUE;
    return true;
  }

  bool give_approximate() {
    if (call_.id() == CallId::clGetDeviceIDs) {
      return give_devices_of_several_types();
    }
    if (subject_ != nullptr && subject_->kind == ObjectKind::program) {
      return give_stand_in_binaries(live_, static_cast<const Program&>(*subject_));
    }
    if (subject_ == nullptr || subject_->kind != ObjectKind::kernel ||
        call_.value("param_name") != CL_KERNEL_LOCAL_MEM_SIZE) {
      return false;
    }
    // What the kernel needs by itself, and its local arguments.
    auto& kernel = static_cast<Kernel&>(*subject_);
    const Word local_bytes = kernel.local_bytes();
    const auto arguments = std::exchange(kernel.arguments, std::make_shared<KernelArguments>());
    key_ = key_of(live_.replay.model, call_, {});
    const AnswerRef bare = playback_.current().fact(equivalent_key());
    kernel.arguments = arguments;
    if (bare) {
      answer_with(live_, bytes_of(load<cl_ulong>(bare->array) + local_bytes));
    }
    return bare != nullptr;
  }

  LiveCall& live_;
  Call& call_;
  Playback& playback_;
  Digest key_;
  Object* subject_;
};

}  // namespace

void replay_query(LiveCall& live, const Digest& key) {
  live.is_progress = false;
  QueryReplay(live, key).answer();
  const Call& call = live.call;
  if (call.id() == CallId::clGetProgramInfo && call.value("param_name") == CL_PROGRAM_BINARY_SIZES &&
      call.succeeded() && call.value("param_value") != 0) {
    if (Program* program = live.replay.model.objects.find<Program>(call.value("program"))) {
      program->binary_sizes_told.assign(
          from_word<const char*>(call.value("param_value")),
          std::min(call.value("param_value_size"), limits::platforms_or_devices * sizeof(Word)));
    }
  }
}

void answer_with(LiveCall& live, std::string_view value) {
  Call& call = live.call;
  const std::uint8_t array = call.spec().index_of(Role::array_out);
  const Parameter& parameter = call.spec().slots[array];
  // A list may be cut to fit, though not to nothing. A value may not.
  const Word least_room = parameter.notation == Notation::info ? value.size() : 1;
  if (call.arguments[array] != 0 && call.value(Role::capacity) < least_room) {
    call.status = CL_INVALID_VALUE;
    return;
  }
  live.write_output(array, value);
  live.write_count(value.size() / parameter.element_size);
}

void find_context_devices(LiveCall& live, Context& context) {
  if (!context.devices.empty()) {
    return;
  }
  const Digest key =
      key_of(live.replay.model, Call(CallId::clGetContextInfo, {context.handle, CL_CONTEXT_DEVICES}), {});
  Expectations& expectations = live.replay.playback.current();
  if (const AnswerRef fact = expectations.seek([&] { return expectations.fact(key); })) {
    for (const Word identity : words_in(fact->array)) {
      context.devices.push_back(find_device(live.replay, identity));
    }
    std::erase(context.devices, nullptr);
  }
}

}  // namespace clmimic
