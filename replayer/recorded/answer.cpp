#include "replayer/recorded/answer.hpp"

#include "icd/constants.hpp"

namespace clmimic {

bool Answer::is_like(const Answer& other) const {
  return status == other.status && finished == other.finished && called_back == other.called_back &&
         returned == other.returned && array == other.array && count == other.count && values == other.values &&
         callback_status == other.callback_status && data.empty() && other.data.empty() && notifications.empty() &&
         other.notifications.empty();
}

bool Answer::is_whole(const CallSpec& spec) const {
  return count && array.size() == *count * spec.slots[spec.index_of(Role::array_out)].element_size;
}

ObjectKind objects_in_answer(const Call& query) {
  const ObjectKind listed = query.spec().slots[query.spec().index_of(Role::array_out)].object;
  return listed != ObjectKind::none ? listed : object_in_answer(query.value("param_name"));
}

void read_answer(const Model& model, const RecordedCall& recorded, Answer& answer) {
  const Call& call = recorded.call;
  const CallSpec& spec = call.spec();
  answer.status = call.status;
  answer.finished = recorded.finished;
  answer.called_back = recorded.called_back;
  answer.returned = call.id() == CallId::clSVMAlloc ? call.returned : Word{call.returned != 0};
  answer.callback_status = recorded.callback_status;
  answer.notifications = recorded.notifications;
  answer.array = call.bytes(Role::array_out);
  const std::string_view count = call.bytes(Role::count_out);
  answer.count = count.empty() ? std::nullopt : std::optional(load<Word>(count));
  answer.values.clear();
  for (std::size_t index = spec.index_of(Role::value_out);
       index < spec.parameter_count && spec.slots[index].role == Role::value_out; ++index) {
    answer.values.emplace_back(call.bytes_at(index));
  }
  answer.data.clear();
  if (spec.kind == CallKind::query || call.id() == CallId::clCreateKernelsInProgram ||
      call.id() == CallId::clSVMAlloc) {
    answer.data = recorded.data;
  }

  if (!answer.array.empty() && (spec.kind == CallKind::create || objects_in_answer(call) != ObjectKind::none)) {
    answer.array.clear();
    for (const Word handle : words_in(call.bytes(Role::array_out))) {
      const Object* object = spec.kind == CallKind::query ? model.objects.find(handle) : nullptr;
      answer.array += bytes_of(object != nullptr ? object->identity.low : Word{handle != 0});
    }
  }
}

Digest exact_query_key(const Call& query, const Digest& key) {
  return combine(key, query.value(Role::capacity), query.value(Role::array_out) != 0,
                 query.value(Role::count_out) != 0);
}

bool follows_its_thread(const CallSpec& spec) {
  return spec.kind == CallKind::routine || spec.kind == CallKind::retain || spec.kind == CallKind::release;
}

}  // namespace clmimic
