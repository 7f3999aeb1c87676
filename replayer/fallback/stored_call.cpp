#include "replayer/fallback/stored_call.hpp"

namespace clmimic::fallback {
namespace {

void change_words(std::span<char> bytes, const std::function<Word(Word)>& change) {
  for (; bytes.size() >= sizeof(Word); bytes = bytes.subspan(sizeof(Word))) {
    const Word changed = change(clmimic::load<Word>({bytes.data(), sizeof(Word)}));
    std::memcpy(bytes.data(), &changed, sizeof(Word));
  }
}

}  // namespace

void StoredCall::assign(const Call& call) {
  id = call.id();
  for (std::size_t index = 0; index < call.spec().parameter_count; ++index) {
    const Role role = call.spec().slots[index].role;
    const Word given = is_output(role) ? 0 : call.arguments[index];
    arguments[index] = is_input_pointer(role) ? Word{given != 0} : given;
    pointees[index] = is_input_pointer(role) ? call.bytes_at(index) : "";
  }
}

Word StoredCall::value(ParameterName name) const {
  const std::uint8_t index = spec().index_of(name);
  return index == no_parameter ? 0 : arguments[index];
}

std::string_view StoredCall::bytes(ParameterName name) const {
  const std::uint8_t index = spec().index_of(name);
  return index == no_parameter ? std::string_view() : pointees[index];
}

void StoredCall::set(ParameterName name, Word value) {
  if (const std::uint8_t index = spec().index_of(name); index != no_parameter) {
    arguments[index] = value;
  }
}

void StoredCall::set(Role role, Word value) {
  if (const std::uint8_t index = spec().index_of(role); index != no_parameter) {
    arguments[index] = value;
  }
}

void StoredCall::set_bytes(ParameterName name, std::string_view bytes) {
  if (const std::uint8_t index = spec().index_of(name); index != no_parameter) {
    arguments[index] = 1;
    pointees[index] = bytes;
  }
}

void StoredCall::drop_wait_list() {
  if (const std::uint8_t index = spec().index_of(Role::wait_list); index != no_parameter) {
    arguments[index] = arguments[spec().slots[index].counted_by] = 0;
    pointees[index].clear();
  }
}

void StoredCall::change_handles(const std::function<Word(Word)>& change) {
  for (std::size_t index = 0; const Parameter& parameter : spec().parameters()) {
    std::string& bytes = pointees[index];
    if (parameter.role == Role::handle) {
      arguments[index] = change(arguments[index]);
    } else if (parameter.role == Role::handles || parameter.role == Role::wait_list) {
      change_words(bytes, change);
    } else if (parameter.notation == Notation::image_desc && bytes.size() == sizeof(cl_image_desc)) {
      change_words(std::span(bytes).subspan(offsetof(cl_image_desc, mem_object)), change);
    }
    ++index;
  }
}

void StoredCall::change_svm_pointers(const std::function<Word(Word)>& change) {
  for (std::size_t index = 0; const Parameter& parameter : spec().parameters()) {
    if (parameter.role == Role::svm_pointer || parameter.role == Role::host_memory) {
      arguments[index] = change(arguments[index]);
    }
    ++index;
  }
}

std::vector<Word> StoredCall::handles() const {
  std::vector<Word> all;
  StoredCall(*this).change_handles([&](Word handle) { return all.emplace_back(handle); });
  std::erase(all, 0);
  return all;
}

CallOutcome StoredCall::issue(const cl_icd_dispatch& table) const {
  Arguments passed = arguments;
  std::vector<const char*> texts;
  for (std::size_t index = 0; index < spec().parameter_count; ++index) {
    const Role role = spec().slots[index].role;
    const std::string& bytes = pointees[index];
    if (role == Role::texts && passed[index] != 0) {
      for (std::size_t start = 0; start < bytes.size(); start = bytes.find('\0', start) + 1) {
        texts.push_back(&bytes[start]);
      }
      passed[index] = to_word(texts.data());
    } else if (is_input_pointer(role) && passed[index] != 0) {
      passed[index] = to_word(bytes.c_str());
    }
  }
  return attempt(table, spec(), passed);
}

}  // namespace clmimic::fallback
