#include "testing/holdings.hpp"

#include <mutex>
#include <set>

#include "icd/constants.hpp"
#include "icd/findings/host_frames.hpp"
#include "icd/report.hpp"
#include "testing/problems.hpp"

namespace clmimic::testing {
namespace {

using Sort = Holding::Sort;

struct EndedUse {
  std::string text;
  const TestControl* control;
};

constinit std::mutex holdings_mutex;

// Under the mutex.
auto& holdings = *new std::map<Holding::Key, Holding>;
std::uint64_t holdings_taken = 0;
// The present driver's number is their count.
auto& ended_uses = *new std::vector<EndedUse>;
// The places at which this test has been told of a leftover.
auto& reported_places = *new std::set<std::pair<std::uint64_t, CallStack>>;

Holding* find_holding(Sort sort, Word address) {
  const auto found = holdings.find({sort, address});
  return found == holdings.end() ? nullptr : &found->second;
}

bool is_left_over(const Holding& holding) { return holding.driver != ended_uses.size(); }

class Catalogue final : public MemoryCatalogue {
 public:
  [[nodiscard]] MemoryLayout layout_of(Word memory) const override {
    const Holding* holding = find_holding(Sort::object, memory);
    return holding == nullptr ? MemoryLayout() : holding->layout;
  }

  [[nodiscard]] Word svm_allocation_at(Word address) const override {
    const auto after = holdings.upper_bound({Sort::svm, address});
    if (after == holdings.begin()) {
      return 0;
    }
    const auto& [key, holding] = *std::prev(after);
    return key.first == Sort::svm && address - key.second < holding.layout.whole.size() ? key.second : 0;
  }
};

Holding& begin_holding(const Call& call, Holding::Key key, ObjectKind kind, std::uint64_t references) {
  return holdings[key] = {key, ++holdings_taken, kind, references, call.id(), current_call_stack(), ended_uses.size()};
}

Holding& add_reference(const Call& call, Holding::Key key, ObjectKind kind) {
  Holding* known = find_holding(key.first, key.second);
  Holding& holding = known != nullptr && !is_left_over(*known) ? *known : begin_holding(call, key, kind, 0);
  ++holding.references;
  return holding;
}

Holding drop_reference(Sort sort, Word address) {
  Holding* holding = find_holding(sort, address);
  if (holding == nullptr || holding->references == 0) {
    return {};
  }
  Holding before = *holding;
  if (--holding->references == 0) {
    holdings.erase(before.key);
  }
  return before;
}

void note_devices(const Call& call) {
  const std::uint8_t list = call.spec().index_of(Role::array_out);
  if (list == no_parameter || (call.spec().slots[list].object != ObjectKind::device &&
                               object_in_answer(call.value("param_name")) != ObjectKind::device)) {
    return;
  }
  for (const Word device : words_in(call.bytes_at(list))) {
    if (const Holding* known = find_holding(Sort::object, device);
        device != 0 && (known == nullptr || is_left_over(*known))) {
      begin_holding(call, {Sort::object, device}, ObjectKind::device, 0);
    }
  }
}

void follow_creation(const Call& call, CallEffects& effects) {
  const CallSpec& spec = call.spec();
  if (const std::uint8_t list = spec.index_of(Role::array_out); list != no_parameter) {
    for (const Word object : words_in(call.bytes_at(list))) {
      begin_holding(call, {Sort::object, object}, spec.slots[list].object, 1);
    }
    return;
  }
  if (call.returned == 0) {
    return;
  }
  const Sort sort = spec.result == ResultKind::pointer ? Sort::svm : Sort::object;
  Holding& made = begin_holding(call, {sort, call.returned}, spec.made, 1);
  made.kernel_name = effects.kernel;
  if (spec.made == ObjectKind::memory || sort == Sort::svm) {
    const Holding* parent = find_holding(Sort::object, parent_memory(call));
    made.layout = created_layout(call, parent == nullptr ? nullptr : &parent->layout);
    const bool is_copy = call.value("host_ptr") != 0 && (call.value("flags") & CL_MEM_COPY_HOST_PTR) != 0;
    effects.bytes_to_device = is_copy ? made.layout.whole.size() : 0;
  }
}

void follow_transfer(const Call& call, CallEffects& effects) {
  const auto [from, to] = describe_transfer(call, Catalogue());
  if (is_map(call.id())) {
    const cl_map_flags flags = call.value("map_flags");
    const Word address = call.has("svm_ptr") ? call.value("svm_ptr") : call.returned;
    Holding& map = add_reference(call, {Sort::map, address}, ObjectKind::none);
    map.written_bytes = may_write_through(flags) ? from.region.size() : 0;
    effects.bytes_from_device = (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 ? 0 : from.region.size();
  } else if (to.is_device()) {
    (from.is_host() ? effects.bytes_to_device : effects.bytes_within_device) = to.region.size();
  } else if (from.is_device()) {
    effects.bytes_from_device = from.region.size();
  }
}

void follow_success(const Call& call, CallEffects& effects) {
  const CallSpec& spec = call.spec();
  if (const Word event = load<Word>(call.bytes(Role::event_out)); event != 0) {
    begin_holding(call, {Sort::object, event}, ObjectKind::event, 1);
  }
  if (spec.kind == CallKind::query) {
    note_devices(call);
  } else if (spec.kind == CallKind::command) {
    follow_transfer(call, effects);
    for (const Word pointer : words_in(call.id() == CallId::clEnqueueSVMFree ? call.bytes("svm_pointers") : "")) {
      drop_reference(Sort::svm, pointer);
    }
  } else if (spec.kind == CallKind::retain) {
    // Only a sub-device counts its references.
    const Holding* known = find_holding(Sort::object, call.arguments[0]);
    if (spec.slots[0].object != ObjectKind::device || (known != nullptr && known->references != 0)) {
      add_reference(call, {Sort::object, call.arguments[0]}, spec.slots[0].object);
    }
  }
}

std::string kernel_of(const Call& call, const Holding& given_up) {
  if (call.has("kernel_name")) {
    return std::string(call.bytes("kernel_name"));
  }
  const Holding* kernel = find_holding(Sort::object, call.value("kernel") + call.value("source_kernel"));
  return kernel == nullptr ? given_up.kernel_name : kernel->kernel_name;
}

std::string noun_for(const Holding& holding) {
  if (holding.key.first != Sort::object) {
    return holding.key.first == Sort::map ? "map" : "SVM allocation";
  }
  return holding.kind == ObjectKind::memory ? "memory object" : std::string(name_of(holding.kind));
}

// As in "clCreateBuffer at main.cpp:41".
std::string place_text(CallId call, CallStack stack) {
  static auto& symboliser = *new Symboliser([] {
    std::error_code no_directory;
    return std::filesystem::current_path(no_directory);
  }());
  const ResolvedPlace place{"", symboliser.telling_frames(stack)};
  return std::string(spec_of(call).name) + (place.frames.empty() ? "" : " at " + frames_text(place));
}

Holding* find_leftover(const Call& call) {
  const std::span parameters = call.spec().parameters();
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Role role = parameters[index].role;
    const bool may_be_handle = role == Role::kernel_value && call.bytes_at(index).size() == sizeof(Word);
    const bool is_list = role == Role::handles || role == Role::wait_list || may_be_handle;
    for (const Word handle : words_in(role == Role::handle ? bytes_of(call.arguments[index])
                                      : is_list            ? call.bytes_at(index)
                                                           : "")) {
      if (Holding* holding = find_holding(Sort::object, handle); holding != nullptr && is_left_over(*holding)) {
        return holding;
      }
    }
  }
  return nullptr;
}

bool is_flush_or_wait(CallId call) {
  return call == CallId::clFlush || call == CallId::clFinish || call == CallId::clWaitForEvents;
}

// The lock goes first, since the object's end may call the program back.
void count_in_ended_driver(std::unique_lock<std::mutex> lock, Holding& leftover, bool is_release) {
  if (leftover.references == 0) {
    return;
  }
  leftover.references = is_release ? leftover.references - 1 : leftover.references + 1;
  const Word handle = leftover.key.second;
  const TestControl* control = ended_uses[leftover.driver].control;
  lock.unlock();
  if (control != nullptr && control->count_leftover != nullptr) {
    control->count_leftover(handle, is_release);
  }
}

}  // namespace

Holding give_up_holding(const Call& call) {
  const std::lock_guard lock(holdings_mutex);
  if (call.spec().kind == CallKind::release) {
    return drop_reference(Sort::object, call.arguments[0]);
  }
  if (is_unmap(call.id())) {
    return drop_reference(Sort::map, call.value("mapped_ptr") + call.value("svm_ptr"));
  }
  return call.id() == CallId::clSVMFree ? drop_reference(Sort::svm, call.value("svm_pointer")) : Holding();
}

CallEffects follow_call(const Call& call, const Holding& given_up) {
  const std::lock_guard lock(holdings_mutex);
  CallEffects effects{kernel_of(call, given_up)};
  // A link that fails may still make a program.
  if (call.spec().made != ObjectKind::none || call.spec().kind == CallKind::create) {
    follow_creation(call, effects);
  }
  if (call.succeeded()) {
    effects.bytes_to_device += given_up.written_bytes;
    follow_success(call, effects);
  } else if (given_up.number != 0) {
    holdings[given_up.key] = given_up;
  }
  return effects;
}

void name_kernel(Word kernel, const std::string& name) {
  const std::lock_guard lock(holdings_mutex);
  if (Holding* holding = find_holding(Sort::object, kernel)) {
    holding->kernel_name = name;
  }
}

void leave_holdings_behind(const std::string& use, const TestControl* control) {
  const std::lock_guard lock(holdings_mutex);
  ended_uses.push_back({use, control});
  reported_places.clear();
}

std::optional<cl_int> answer_for_leftover(const Call& call) {
  std::unique_lock lock(holdings_mutex);
  Holding* found = find_leftover(call);
  if (found == nullptr) {
    return std::nullopt;
  }
  // As the destructor of a static object does.
  const CallKind kind = call.spec().kind;
  if (kind == CallKind::release || kind == CallKind::retain) {
    count_in_ended_driver(std::move(lock), *found, kind == CallKind::release);
    return CL_SUCCESS;
  }
  if (is_flush_or_wait(call.id()) || call.id() == CallId::clSVMFree) {
    return CL_SUCCESS;
  }
  const cl_int status = invalid_object_error(found->kind);
  if (reported_places.emplace(found->number, current_call_stack()).second) {
    const std::string text = fmt::format(
        "use of {} {} that is left from an earlier test\n  it came from {}, under {}, which has ended\n  it was passed "
        "to "
        "{}\n  each profile or cassette starts the driver afresh, so get the devices and make the objects again",
        found->kind == ObjectKind::event ? "an" : "a", noun_for(*found), place_text(found->taken_by, found->taken_at),
        ended_uses[found->driver].text, place_text(call.id(), current_call_stack()));
    lock.unlock();
    report_problem(exit_finding, text);
  }
  return status;
}

void forget_reported_leftovers() {
  const std::lock_guard lock(holdings_mutex);
  reported_places.clear();
}

References count_references() {
  const std::lock_guard lock(holdings_mutex);
  References references;
  for (const auto& [key, holding] : holdings) {
    if (holding.references != 0) {
      references[holding.number] = holding.references;
    }
  }
  return references;
}

std::vector<std::string> describe_leaks_since(const References& before) {
  const std::lock_guard lock(holdings_mutex);
  std::map<std::tuple<CallStack, CallId, std::string>, std::uint64_t> counts;
  for (const auto& [key, holding] : holdings) {
    const auto earlier = before.find(holding.number);
    if (holding.references > (earlier == before.end() ? 0 : earlier->second)) {
      ++counts[{holding.taken_at, holding.taken_by, noun_for(holding)}];
    }
  }
  std::vector<std::string> lines;
  for (const auto& [site, count] : counts) {
    const auto& [stack, call, noun] = site;
    lines.push_back(fmt::format("{} from {}", counted(count, noun), place_text(call, stack)));
  }
  return lines;
}

}  // namespace clmimic::testing
