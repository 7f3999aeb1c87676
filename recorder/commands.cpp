#include "recorder/commands.hpp"

#include <unordered_map>

#include "recorder/completions.hpp"
#include "recorder/watched_uses.hpp"

namespace clmimic {
namespace {

struct QueueState {
  QueueOrder order;
  bool is_profiled = false;
};

struct ActiveMapping {
  Region host;
  bool is_writable = false;
  Word svm_allocation = 0;
  std::weak_ptr<PendingCommand> command;
};

struct CommandTables {
  std::unordered_map<Word, QueueState> queues;
  std::unordered_map<Word, std::shared_ptr<Gate>> closed_gates;
  // Kept only while some gate is closed.
  std::unordered_map<Word, Gates> event_gates;
  // By memory object, which is zero for SVM, and pointer.
  std::multimap<std::pair<Word, Word>, ActiveMapping> mappings;
};

CommandTables& command_tables() { return process_wide<CommandTables>(); }

class CommandRecorder {
 public:
  explicit CommandRecorder(Invocation& invocation)
      : invocation_(invocation),
        call_(invocation.call),
        transfer_(describe_transfer(call_, RecorderCatalogue(invocation))) {}
  CommandRecorder(const CommandRecorder&) = delete;
  CommandRecorder& operator=(const CommandRecorder&) = delete;

  void record() {
    if (transfer_.to.is_host() && !is_map(call_.id())) {
      protect_from_overwriting(transfer_.to.region);
    }
    prepare();
    if (is_unmap(call_.id())) {
      prepare_unmap();
    }
    const bool is_blocking = call_.value("blocking") != 0;
    const bool times_event = queue_.is_profiled && call_.value(Role::event_out) != 0;
    const bool leaves_work = transfer_.to.is_host() || defers_upload_ || !watched_.empty() || call_.has("user_func");
    const cl_event* event =
        times_event || (leaves_work && !is_blocking) || !watched_.empty() ? invocation_.demand_event() : nullptr;
    const Drained drained{is_blocking && queue_.order.in_order ? call_.value("command_queue") : 0, next_arrival()};

    invocation_.run();

    if (is_map(call_.id()) && call_.succeeded()) {
      transfer_ = describe_transfer(call_, RecorderCatalogue(invocation_));
    }
    const PendingRef pending =
        call_.succeeded() && event != nullptr && *event != nullptr ? follow(*event, is_blocking) : nullptr;
    if (is_blocking) {
      collect_finished(call_.succeeded() ? drained : Drained{});
    }
    if (call_.succeeded()) {
      record_ready_bytes(is_blocking);
    }
    if (!watched_.empty() || tracks_gates_ || is_map(call_.id()) || ended_mapping_) {
      conclude(pending);
    }
  }

 private:
  // Finds out what holds the command back, and what the program has changed in the memory that it uses.
  void prepare() {
    const auto guard = lock_tables();
    queue_ = command_tables().queues[call_.value("command_queue")];
    if (!command_tables().closed_gates.empty()) {
      Gates awaited;
      for (const Word event : words_in(call_.bytes(Role::wait_list))) {
        awaited.add(command_tables().event_gates[event]);
      }
      gates_ = queue_.order.admit(call_.id(), call_.value(Role::wait_list) != 0, awaited);
      is_gated_ = gates_.any_closed();
      tracks_gates_ = true;
    }
    if (transfer_.from.is_host() && call_.value("blocking") == 0) {
      upload_awaits_device_ = may_device_write_to(transfer_.from.region);
      defers_upload_ = is_gated_ || upload_awaits_device_ || is_being_downloaded(transfer_.from.region);
    }
    watched_ = watched_uses(call_, transfer_);
    record_host_changes(invocation_.serial, watched_);
    if (!is_gated_) {
      begin_writing(watched_);
    }
  }

  // The mapped bytes are gone once the driver has run the command, so they are taken first.
  void prepare_unmap() {
    auto guard = lock_tables();
    const auto [first, last] = command_tables().mappings.equal_range(mapping_key());
    if (first == last) {
      return;
    }
    ended_mapping_ = std::prev(last)->second;
    defers_upload_ = is_gated_;
    if (is_gated_) {
      return;
    }
    PendingRef map = ended_mapping_->command.lock();
    const bool is_map_unseen = map && map->download;
    guard.unlock();
    if (is_map_unseen) {
      wait_and_collect(map);
    }
    map.reset();
    if (ended_mapping_->is_writable) {
      record_data(invocation_.serial, Purpose::upload,
                  Recording::get().sink.store(ended_mapping_->host, ChunkUse::unsteady));
      guard.lock();
      all_watched_memory().absorb(ended_mapping_->host);
    }
  }

  PendingRef follow(cl_event event, bool is_blocking) {
    if (call_.value(Role::event_out) != 0) {
      invocation_.driver.ask(CallId::clRetainEvent, event);
    }
    auto pending = std::make_shared<PendingCommand>(invocation_, to_word(event), queue_.order.in_order);
    pending->is_profiled = queue_.is_profiled && call_.value(Role::event_out) != 0;
    pending->gates = gates_;

    pending->upload_awaits_device = upload_awaits_device_;
    pending->watched = std::exchange(watched_, {});
    if (transfer_.to.is_host() && !is_blocking) {
      pending->download = transfer_.to.region;
    }
    if (ended_mapping_ && defers_upload_) {
      pending->ends_map = ended_mapping_->command;
      pending->upload = ended_mapping_->is_writable ? std::optional(ended_mapping_->host) : std::nullopt;
    } else if (defers_upload_) {
      pending->upload = transfer_.from.region;
    }
    invocation_.more_follows = true;
    add_pending(pending);
    return pending;
  }

  void record_ready_bytes(bool is_blocking) const {
    TraceSink& sink = Recording::get().sink;
    if (transfer_.from.is_host() && !defers_upload_) {
      record_data(invocation_.serial, Purpose::upload, sink.store(transfer_.from.region, ChunkUse::transfer));
    }
    if (transfer_.to.is_host() && is_blocking) {
      const ChunkUse use = is_map(call_.id()) ? ChunkUse::unsteady : ChunkUse::transfer;
      record_data(invocation_.serial, Purpose::download, sink.store(transfer_.to.region, use));
      const auto guard = lock_tables();
      all_watched_memory().absorb(transfer_.to.region);
    }
  }

  void conclude(const PendingRef& pending) {
    const auto guard = lock_tables();
    std::ranges::for_each(watched_, end_writing);
    watched_.clear();
    if (!call_.succeeded()) {
      return;
    }
    if (tracks_gates_ && !command_tables().closed_gates.empty()) {
      command_tables().queues[call_.value("command_queue")].order.admit(call_.id(), call_.value(Role::wait_list) != 0,
                                                                        gates_);
      command_tables().event_gates[load<Word>(call_.bytes(Role::event_out))] = gates_;
    }
    if (is_map(call_.id())) {
      const Word allocation = transfer_.from.kind == Place::Kind::svm ? transfer_.from.object : 0;
      const Word object = transfer_.from.kind == Place::Kind::memory ? transfer_.from.object : 0;
      command_tables().mappings.emplace(
          std::pair(object, transfer_.to.region.start),
          ActiveMapping{transfer_.to.region, may_write_through(call_.value("map_flags")), allocation, pending});
      track_svm_mapping(allocation, 1);
    } else if (ended_mapping_) {
      forget_mapping();
    }
  }

  // Another thread may have mapped the same pointer since the driver let go of it.
  void forget_mapping() const {
    const auto [first, last] = command_tables().mappings.equal_range(mapping_key());
    const auto ended = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.host == ended_mapping_->host && entry.second.is_writable == ended_mapping_->is_writable;
    });
    if (ended != last) {
      command_tables().mappings.erase(ended);
      track_svm_mapping(ended_mapping_->svm_allocation, -1);
    }
  }

  [[nodiscard]] std::pair<Word, Word> mapping_key() const {
    return {call_.value("memobj"), call_.has("mapped_ptr") ? call_.value("mapped_ptr") : call_.value("svm_ptr")};
  }

  Invocation& invocation_;
  const Call& call_;
  Transfer transfer_;
  QueueState queue_;
  Gates gates_;
  bool tracks_gates_ = false;
  bool is_gated_ = false;
  bool defers_upload_ = false;
  bool upload_awaits_device_ = false;
  std::vector<WatchedUse> watched_;
  std::optional<ActiveMapping> ended_mapping_;
};

}  // namespace

void record_command(Invocation& invocation) {
  for (const Word address : words_in(invocation.call.bytes(Role::svm_pointers))) {
    if (invocation.call.id() == CallId::clEnqueueSVMFree && invocation.call.value(Role::function) == 0) {
      track_svm_free(address);
    }
  }
  CommandRecorder(invocation).record();
}

void record_queue_change(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.run();
  if (!call.succeeded()) {
    return;
  }
  const Word queue = call.returned != 0 ? call.returned : call.value("command_queue");
  const auto properties =
      invocation.driver.value<cl_command_queue_properties>(CallId::clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  const auto guard = lock_tables();
  QueueState& state = command_tables().queues[queue] = {};
  state.order.in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  state.is_profiled = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
}

void record_user_event_creation(Invocation& invocation) {
  invocation.run();
  if (const Word event = invocation.call.returned; event != 0) {
    const auto guard = lock_tables();
    command_tables().event_gates[event] = Gates(command_tables().closed_gates[event] = std::make_shared<Gate>());
  }
}

void record_user_event_status(Invocation& invocation) {
  const auto status = static_cast<cl_int>(invocation.call.value("execution_status"));
  if (status <= CL_COMPLETE) {
    {
      const auto guard = lock_tables();
      if (const auto gate = command_tables().closed_gates.extract(invocation.call.value("event"))) {
        gate.mapped()->set(status);
      }
      if (command_tables().closed_gates.empty()) {
        command_tables().event_gates.clear();
      }
    }
    collect_ungated_input(invocation.serial);
  }
  invocation.run();
}

}  // namespace clmimic
