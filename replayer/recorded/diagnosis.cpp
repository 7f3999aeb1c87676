#include "replayer/recorded/diagnosis.hpp"

#include "replayer/source/canonical_text.hpp"
#include "traces/call_text.hpp"

namespace clmimic {
namespace {

// How far from the program's position, in calls, a near one is looked for.
constexpr Serial reach = 100'000;

struct Candidate {
  // The lowest is the nearest.
  std::array<std::uint64_t, 4> rank{};
  Serial serial = 0;
  bool was_issued = false;
  Fields fields;
};

std::optional<std::size_t> first_differing_field(const Fields& live, const Fields& recorded) {
  const auto [in_live, in_recorded] = std::ranges::mismatch(live, recorded, {}, &Field::value, &Field::value);
  return in_live == live.end() && in_recorded == recorded.end() ? std::nullopt
                                                                : std::optional<std::size_t>(in_live - live.begin());
}

class NearestFinder final : private FollowerListener {
 public:
  NearestFinder(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live,
                bool among_commands)
      : follower_(knowledge, expectations.process()),
        expectations_(expectations),
        position_(expectations.position()),
        id_(id),
        live_(live),
        among_commands_(among_commands) {}

  std::optional<Candidate> find() {
    while (serial_ <= position_ + reach && follower_.step(*this)) {
    }
    return std::move(nearest_);
  }

 private:
  void on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& code) override {
    serial_ = recorded.serial;
    if (!among_commands_ && recorded.call.id() == id_ && serial_ + reach >= position_) {
      Fields fields;
      key_of(follower_.model, recorded.call, code, &fields);
      consider(serial_, std::move(fields));
    }
  }

  void on_execution(const Command& command) override {
    if (among_commands_ && command.id == id_ && command.recorded->serial + reach >= position_) {
      Fields fields;
      examine(follower_.model, command, &fields);
      consider(command.recorded->serial, std::move(fields));
    }
  }

  void consider(Serial serial, Fields fields) {
    std::uint64_t differing = std::max(fields.size(), live_.size()) - std::min(fields.size(), live_.size());
    std::uint64_t tokens_in_common = 0;
    for (std::size_t index = 0; index < std::min(fields.size(), live_.size()); ++index) {
      const Field& live = live_[index];
      if (live.value != fields[index].value) {
        // Another kernel or another buffer is further off than another number.
        differing += live.value.size() == sizeof(Digest) && !live.content ? 3 : 1;
        tokens_in_common += live.source_code && fields[index].source_code
                                ? common_token_prefix(*fields[index].source_code, *live.source_code)
                                : 0;
      }
    }
    // A command's first field is its call, which the program was found to have made.
    const bool is_other_call = among_commands_ && fields.front().value != live_.front().value;
    const bool was_issued =
        among_commands_ && !is_other_call && (serial < position_ || !expectations_.outcomes.has(serial));
    const std::array<std::uint64_t, 4> rank{is_other_call ? 2U
                                            : was_issued  ? 1U
                                                          : 0U,
                                            differing, ~tokens_in_common,
                                            std::max(serial, position_) - std::min(serial, position_)};
    if (!nearest_ || rank < nearest_->rank) {
      nearest_ = {rank, serial, was_issued, std::move(fields)};
    }
  }

  Follower follower_;
  const Expectations& expectations_;
  const Serial position_;
  const CallId id_;
  const Fields& live_;
  const bool among_commands_;
  Serial serial_ = 0;
  std::optional<Candidate> nearest_;
};

std::string byte_difference(Word position, char live, char recorded) {
  return fmt::format("byte {} is {:#04x} here, {:#04x} in the recording", position, static_cast<std::uint8_t>(live),
                     static_cast<std::uint8_t>(recorded));
}

std::string_view origin_text(const Piece* piece) {
  if (piece == nullptr) {
    return "was never written";
  }
  return piece->origin->uploaded ? "came from the host" : "was made on the device";
}

std::string content_difference(ContentStore& contents, const Field& live, const Field& recorded) {
  auto here = live.content->begin();
  auto there = recorded.content->begin();
  for (Word position = 0; here != live.content->end() || there != recorded.content->end();) {
    const Word next_here = here == live.content->end() ? ~Word{0} : std::max(position, here->position);
    const Word next_there = there == recorded.content->end() ? ~Word{0} : std::max(position, there->position);
    position = std::min(next_here, next_there);
    const Piece* mine = next_here == position ? &*here : nullptr;
    const Piece* theirs = next_there == position ? &*there : nullptr;
    if (origin_text(mine) != origin_text(theirs)) {
      return fmt::format("byte {} {} here, and {} in the recording", position, origin_text(mine), origin_text(theirs));
    }
    const Range common{position, std::min(here->end(), there->end()) - position};
    const Piece one = here->clipped_to(common);
    const Piece other = there->clipped_to(common);
    if (!one.origin->uploaded) {
      if (one.origin->identity != other.origin->identity || one.offset != other.offset) {
        return fmt::format("from byte {} on, it is the result of other commands than in the recording", position);
      }
    } else if (const auto byte = contents.first_difference(one, other, live.mask)) {
      return describe_byte(contents, one, other, *byte);
    }
    position = common.end();
    here += here->end() == position ? 1 : 0;
    there += there->end() == position ? 1 : 0;
  }
  return "it was written in other pieces than in the recording";
}

std::string field_difference(ContentStore& contents, const Field& live, const Field& recorded) {
  if (live.source_code && recorded.source_code) {
    const std::string difference = describe_source_difference(*recorded.source_code, *live.source_code);
    return fmt::format("{}, {}", live.name,
                       difference.empty() ? "in its line numbers or its last constants" : difference);
  }
  if (live.content && recorded.content) {
    return fmt::format("{}: {}", live.name, content_difference(contents, live, recorded));
  }
  if (live.name != recorded.name) {
    return fmt::format("{} here, {} in the recording", live.name, recorded.name);
  }
  if (live.is_raw && live.value.size() > sizeof(Word) && live.value.size() == recorded.value.size()) {
    const auto [here, there] = std::ranges::mismatch(live.value, recorded.value);
    return fmt::format("{}: {}", live.name, byte_difference(here - live.value.begin(), *here, *there));
  }
  if (live.text == recorded.text) {
    return live.name;
  }
  return fmt::format("{} is {} here, {} in the recording", live.name, live.text, recorded.text);
}

// Where one build has a header that the other lacks, their fields are out of step from there on.
std::string difference_at(ContentStore& contents, const Fields& live, const Fields& recorded, std::size_t index) {
  if (index >= std::min(live.size(), recorded.size())) {
    return "the number of arguments";
  }
  const auto is_extra_text = [index](const Fields& own, const Fields& other) {
    const Field& field = own[index];
    return field.source_code &&
           std::ranges::count(own, field.name, &Field::name) > std::ranges::count(other, field.name, &Field::name);
  };
  if (is_extra_text(live, recorded)) {
    return fmt::format("{} is included here, but not in the recording", live[index].name);
  }
  if (is_extra_text(recorded, live)) {
    return fmt::format("{} is in the recording, but was not found or not included here", recorded[index].name);
  }
  return field_difference(contents, live[index], recorded[index]);
}

std::string explain(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live,
                    bool among_commands) {
  const auto nearest = NearestFinder(knowledge, expectations, id, live, among_commands).find();
  const auto recorded_call = [&] { return show_call(knowledge.trace, expectations.process(), nearest->serial); };
  const auto index = nearest ? first_differing_field(live, nearest->fields) : std::nullopt;
  const std::string ending =
      expectations.is_used_up()
          ? "\n  the program goes on past the end of the recording: every recorded command has been replayed"
          : "";
  if (!nearest) {
    const std::string next = show_first_command(knowledge.trace, expectations.process(), expectations.position());
    return fmt::format("{}\n  the recording has no {} here{}", ending, spec_of(id).name,
                       next.empty() || !ending.empty() ? "" : "\n  next recorded: " + next);
  }
  if (!index) {
    return fmt::format("{}\n  the program makes this call more often than the recording does: {}", ending,
                       recorded_call());
  }
  // What a repeated command reads is bound to differ from what its last round did, which would explain nothing.
  if (nearest->was_issued && !ending.empty()) {
    return fmt::format("{}\n  nearest recorded, and already replayed: {}", ending, recorded_call());
  }
  return fmt::format("\n  nearest recorded{}: {}\n  first difference: {}",
                     nearest->was_issued ? ", and already replayed" : "", recorded_call(),
                     difference_at(knowledge.contents, live, nearest->fields, *index));
}

template <typename Predicate>
std::string show_first(const Trace& trace, std::uint32_t process, Predicate&& is_wanted) {
  CallReader reader(trace, process);
  CallPrinter printer;
  while (const RecordedCall* recorded = reader.next()) {
    if (is_wanted(*recorded)) {
      return fmt::format("{} {}", call_label(trace, process, recorded->serial), printer.line(*recorded));
    }
    printer.number_objects(*recorded);
  }
  return {};
}

}  // namespace

std::string explain_call(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live) {
  return explain(knowledge, expectations, id, live, false);
}

std::string explain_command(Knowledge& knowledge, const Expectations& expectations, CallId id, const Fields& live) {
  return explain(knowledge, expectations, id, live, true);
}

std::string show_call(const Trace& trace, std::uint32_t process, Serial serial) {
  return show_first(trace, process, [&](const RecordedCall& recorded) { return recorded.serial == serial; });
}

std::string show_first_command(const Trace& trace, std::uint32_t process, Serial from) {
  return show_first(trace, process, [&](const RecordedCall& recorded) {
    return recorded.serial >= from && !recorded.inherited && recorded.call.spec().kind == CallKind::command &&
           recorded.call.succeeded();
  });
}

std::string describe_byte(ContentStore& contents, const Piece& live, const Piece& recorded, Word position) {
  const auto byte_of = [&](const Piece& piece) { return load<char>(contents.read(piece, {position, 1})); };
  return byte_difference(position, byte_of(live), byte_of(recorded));
}

}  // namespace clmimic
