#include "traces/records.hpp"

#include <cereal/types/vector.hpp>

#include "traces/compact_archive.hpp"
#include "traces/limits.hpp"

namespace clmimic {

template <typename Archive>
void serialize(Archive& archive, Completion& completion) {
  archive(completion.calls_since, completion.status, completion.times);
}

template <typename Archive>
void serialize(Archive& archive, Callback& callback) {
  archive(callback.calls_since, callback.kind, callback.thread, callback.status, callback.text, callback.private_info);
}

template <typename Archive>
void serialize(Archive& archive, Fork& fork) {
  archive(fork.parent, fork.records, fork.commands);
}

template <typename Archive>
void serialize(Archive& archive, Exit& exit) {
  archive(exit.status);
}

namespace {

// Of other pointers, only whether they are null is kept: their addresses mean nothing later, and compress badly.
bool keeps_value(Role role) { return role <= Role::svm_pointer; }

bool returns_word(const CallSpec& spec) {
  return spec.result == ResultKind::object || spec.result == ResultKind::pointer;
}

bool has_output_bytes(Role role) { return is_output(role) && role != Role::errcode; }

void put(ByteWriter& writer, const Begin& begin, const Call* call) {
  writer.put(begin.thread);
  writer.put(begin.by_recorder);
  writer.put(begin.nanoseconds_since_last);
  writer.put(static_cast<unsigned>(call->id()));
  for (std::size_t index = 0; const Parameter& parameter : call->spec().parameters()) {
    const Word value = call->arguments[index];
    writer.put(keeps_value(parameter.role) ? value : Word{value != 0});
    if (is_input_pointer(parameter.role) && value != 0) {
      writer.put_bytes(call->bytes_at(index));
    }
    ++index;
  }
}

void put(ByteWriter& writer, const End& end, const Call* call) {
  writer.put(end.calls_since);
  writer.put(end.nanoseconds);
  writer.put(end.called_back);
  writer.put(end.more_follows);
  writer.put(static_cast<unsigned>(call->id()));
  writer.put(call->status);
  if (returns_word(call->spec())) {
    writer.put(call->returned);
  }
  for (std::size_t index = 0; const Parameter& parameter : call->spec().parameters()) {
    if (has_output_bytes(parameter.role)) {
      writer.put_bytes(call->bytes_at(index));
    }
    ++index;
  }
}

void put(ByteWriter& writer, const Data& data, const Call* /*call*/) {
  writer.put(data.calls_since);
  writer.put(static_cast<unsigned>(data.purpose));
  writer.put(data.object);
  writer.put(data.offset);
  writer.put_bytes(data.name);
  writer.put(data.blob.size);
  writer.put_bytes(data.blob.stored);
  if (!data.inclusions.empty()) {
    writer.put_bytes(data.inclusions);
  }
}

template <typename Other>
void put(ByteWriter& writer, const Other& record, const Call* /*call*/) {
  CompactOutput archive(writer);
  archive(record);
}

void get(ByteReader& reader, Begin& begin) {
  begin = {reader.get<std::uint32_t>(), reader.get<bool>(), reader.get<std::uint64_t>()};
}

void get(ByteReader& reader, End& end) {
  end = {reader.get<Serial>(), reader.get<std::uint64_t>(), reader.get<bool>(), reader.get<bool>()};
}

void check(const Data& data) {
  if (data.purpose == Purpose::source || data.purpose == Purpose::header) {
    limits::require(data.blob.size, limits::source_bytes, "bytes in one source or header");
  } else if (data.purpose >= Purpose::binary) {
    limits::require(data.blob.size, limits::binary_bytes, "bytes in one binary");
  }
  limits::require(data.blob.size, limits::data_bytes, "bytes in one transfer");
  limits::require(data.name.size(), limits::name_bytes, "bytes in one name");
  if (data.purpose > Purpose::kernel_name || data.offset > limits::extent_bytes || !data.blob.is_well_formed()) {
    reject_record();
  }
}

void get(ByteReader& reader, Data& data) {
  data.calls_since = reader.get<Serial>();
  data.purpose = static_cast<Purpose>(reader.get<std::uint8_t>());
  data.object = reader.get<Word>();
  data.offset = reader.get<Word>();
  data.name = reader.get_bytes();
  data.blob.size = reader.get<Word>();
  data.blob.stored = reader.get_bytes();
  if (!reader.rest().empty()) {
    data.inclusions = reader.get_bytes();
  }
  check(data);
}

void get(ByteReader& reader, Completion& completion) {
  completion.calls_since = reader.get<Serial>();
  completion.status = reader.get<cl_int>();
  const auto count = reader.get<std::size_t>();
  if (count > profiling_points) {
    reject_record();
  }
  completion.times.resize(count);
  std::ranges::generate(completion.times, [&] { return reader.get<cl_ulong>(); });
}

void get(ByteReader& reader, Callback& callback) {
  CompactInput archive(reader);
  archive(callback);
  if (callback.kind > CallbackKind::native_kernel) {
    reject_record();
  }
}

template <typename Other>
void get(ByteReader& reader, Other& record) {
  CompactInput archive(reader);
  archive(record);
}

template <std::size_t Type = 0>
void get_of_type(ByteReader& reader, std::size_t type, Record& record) {
  if constexpr (Type == std::variant_size_v<Record>) {
    reject_record();
  } else if (type == Type) {
    get(reader, record.emplace<Type>());
  } else {
    get_of_type<Type + 1>(reader, type, record);
  }
}

const CallSpec& get_spec(ByteReader& reader) {
  const CallSpec* spec = find_call(reader.get<std::uint64_t>());
  if (spec == nullptr) {
    reject_record();
  }
  return *spec;
}

}  // namespace

std::string_view encode_record(const Record& record, const Call* call, RecordBuffer& buffer) {
  // The length comes first and is known last, so room is left for the longest.
  constexpr std::size_t room_for_length = 10;
  buffer.resize(room_for_length);
  ByteWriter writer(buffer);
  writer.put(record.index());
  std::visit([&](const auto& fields) { put(writer, fields, call); }, record);

  const std::size_t end = buffer.size();
  writer.put(end - room_for_length);
  const std::size_t length_size = buffer.size() - end;
  char* start = buffer.data() + room_for_length - length_size;
  std::copy_n(buffer.data() + end, length_size, start);
  return {start, buffer.data() + end};
}

std::string_view take_record(std::string_view& records) {
  ByteReader reader(records);
  reader.get_bytes();
  const std::string_view record = records.substr(0, records.size() - reader.rest().size());
  records = reader.rest();
  return record;
}

std::string_view decode_record(std::string_view bytes, Record& record) {
  ByteReader reader(ByteReader(bytes).get_bytes());
  get_of_type(reader, reader.get<std::size_t>(), record);
  return reader.rest();
}

void decode_inputs(std::string_view bytes, Call& call) {
  ByteReader reader(bytes);
  call.reset(get_spec(reader));
  for (std::size_t index = 0; const Parameter& parameter : call.spec().parameters()) {
    call.arguments[index] = reader.get<Word>();
    if (is_input_pointer(parameter.role) && call.arguments[index] != 0) {
      call.append_bytes(index, reader.get_bytes());
    }
    ++index;
  }
}

void decode_outputs(std::string_view bytes, Call& call) {
  ByteReader reader(bytes);
  const CallSpec& spec = get_spec(reader);
  if (&spec != &call.spec()) {
    call.reset(spec);
  }
  call.status = reader.get<cl_int>();
  call.returned = returns_word(spec) ? reader.get<Word>() : 0;
  for (std::size_t index = 0; const Parameter& parameter : spec.parameters()) {
    if (has_output_bytes(parameter.role)) {
      call.clear_bytes(index);
      call.append_bytes(index, reader.get_bytes());
    }
    ++index;
  }
}

}  // namespace clmimic
