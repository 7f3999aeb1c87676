#include "tests/fuzz/forgery.hpp"

#include <map>

#include "icd/report.hpp"

namespace clmimic::fuzzing {
namespace {

// Null for a record that names no call.
Serial* calls_since_in(Record& record) {
  return std::visit(
      [](auto& fields) -> Serial* {
        if constexpr (requires { fields.calls_since; }) {
          return &fields.calls_since;
        } else {
          return nullptr;
        }
      },
      record);
}

Entries decode(std::string_view records) {
  Entries entries;
  std::vector<std::shared_ptr<Call>> calls;
  try {
    while (!records.empty()) {
      Entry entry;
      const std::string_view of_call = decode_record(take_record(records), entry.record);
      if (std::holds_alternative<Begin>(entry.record)) {
        entry.call = calls.emplace_back(std::make_shared<Call>());
        decode_inputs(of_call, *entry.call);
      } else if (const Serial* since = calls_since_in(entry.record)) {
        if (*since >= calls.size()) {
          continue;
        }
        entry.call = calls[calls.size() - 1 - *since];
      }
      if (std::holds_alternative<End>(entry.record)) {
        decode_outputs(of_call, *entry.call);
      }
      entries.push_back(std::move(entry));
    }
  } catch (const Failure&) {
    return entries;
  }
  return entries;
}

void encode(const Entries& entries, std::uint32_t process, std::vector<LooseFrame>& frames) {
  std::map<const Call*, Serial> serials;
  Serial begun = 0;
  RecordBuffer buffer;
  frames.push_back({{.kind = FrameKind::segment, .codec = Codec::zstd, .process = process, .digest = {}}, {}});
  for (Entry entry : entries) {
    if (frames.back().contents.size() > journal_capacity) {
      FrameHeader next = frames.back().header;
      next.calls = next.commands = 0;
      ++next.number;
      frames.push_back({next, {}});
    }
    FrameHeader& header = frames.back().header;
    if (const Begin* begin = std::get_if<Begin>(&entry.record)) {
      serials[entry.call.get()] = begun++;
      header.calls += begin->by_recorder ? 0 : 1;
    } else if (Serial* since = calls_since_in(entry.record)) {
      const auto serial = serials.find(entry.call.get());
      if (serial == serials.end()) {
        continue;
      }
      *since = begun - 1 - serial->second;
    }
    if (std::holds_alternative<End>(entry.record) && entry.call->spec().kind == CallKind::command) {
      header.commands += entry.call->succeeded() ? 1 : 0;
    }
    frames.back().contents += encode_record(entry.record, entry.call.get(), buffer);
  }
}

}  // namespace

Forgery::Forgery(const LooseTrace& trace) : rest_{trace.header, {}} {
  std::map<std::uint32_t, std::string> records;
  for (const LooseFrame& frame : trace.frames) {
    if (frame.header.kind == FrameKind::segment || frame.header.kind == FrameKind::journal) {
      records[frame.header.process] += frame.contents;
    } else if (frame.header.kind != FrameKind::index) {
      rest_.frames.push_back(frame);
    }
  }
  for (const auto& [process, bytes] : records) {
    processes.push_back(decode(bytes));
  }
}

LooseTrace Forgery::frames() const {
  LooseTrace trace = rest_;
  trace.header.processes = static_cast<std::uint32_t>(processes.size());
  for (std::uint32_t process = 0; process < processes.size(); ++process) {
    encode(processes[process], process, trace.frames);
  }
  return trace;
}

Digest Forgery::store(std::string_view bytes) {
  const Digest name = digest_of(bytes);
  rest_.frames.push_back({{.kind = FrameKind::chunk, .codec = Codec::zstd, .digest = name}, std::string(bytes)});
  return name;
}

void Forgery::load(const Digest& name, std::span<char> into) const {
  for (const LooseFrame& frame : rest_.frames) {
    if (frame.header.digest == name && frame.contents.size() == into.size()) {
      std::ranges::copy(frame.contents, into.begin());
    }
  }
}

Call& Forgery::call(CallId id) {
  for (const Entry& entry : processes.at(0)) {
    if (const Begin* begin = std::get_if<Begin>(&entry.record);
        begin != nullptr && !begin->by_recorder && entry.call->id() == id) {
      return *entry.call;
    }
  }
  throw Failure(fmt::format("the trace has no {}", spec_of(id).name));
}

Data& Forgery::data(CallId id, Purpose purpose) {
  for (Entry& entry : processes.at(0)) {
    if (Data* found = std::get_if<Data>(&entry.record);
        found != nullptr && found->purpose == purpose && entry.call->id() == id) {
      return *found;
    }
  }
  throw Failure(fmt::format("the trace has no such data for {}", spec_of(id).name));
}

Entries Forgery::copy_of(const Entries& entries, const Call& call) {
  const auto twin = std::make_shared<Call>();
  twin->reset(call.spec());
  twin->arguments = call.arguments;
  twin->status = call.status;
  twin->returned = call.returned;
  for (std::size_t index = 0; index < call.spec().parameter_count; ++index) {
    twin->append_bytes(index, call.bytes_at(index));
  }
  Entries copy;
  for (const Entry& entry : entries) {
    if (entry.call.get() == &call) {
      copy.push_back({entry.record, twin});
    }
  }
  return copy;
}

void Forgery::insert_after(const Call& call, const Entries& entries) {
  Entries& all = processes.at(0);
  const auto last =
      std::find_if(all.rbegin(), all.rend(), [&](const Entry& entry) { return entry.call.get() == &call; });
  all.insert(last.base(), entries.begin(), entries.end());
}

void Forgery::erase_calls(const std::function<bool(const Begin&, const Call&)>& is_unwanted) {
  for (Entries& entries : processes) {
    std::erase_if(entries, [&](const Entry& entry) {
      const Begin* begin = std::get_if<Begin>(&entry.record);
      return begin != nullptr && is_unwanted(*begin, *entry.call);
    });
  }
}

void set_bytes(Call& call, std::size_t parameter, const std::string& bytes) {
  call.clear_bytes(parameter);
  call.append_bytes(parameter, bytes);
}

}  // namespace clmimic::fuzzing
