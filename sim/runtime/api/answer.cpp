#include "sim/runtime/api/answer.hpp"

#include "sim/runtime/core/device.hpp"
#include "sim/vendor/query_table.hpp"

namespace clmimic::sim {

Answer Answer::stated(const QueryAnswer& stated) {
  Answer answer(stated.bytes);
  answer.stated_ = &stated;
  return answer;
}

Status Answer::deliver(std::size_t capacity, void* value, std::size_t* size) const {
  static const QueryAnswer plain;
  const QueryAnswer& manner = stated_ == nullptr ? plain : *stated_;
  std::size_t length = bytes_.size();
  if (value != nullptr) {
    TRY(Status(manner.value_error));
    if (manner.is_truncated && capacity >= sizeof(std::size_t)) {
      length = std::min(length, capacity - (capacity % sizeof(std::size_t)));
    }
    if (size != nullptr && behaviours().size_given_when_answer_does_not_fit) {
      *size = length;
    }
    TRY(require(Rule::answer_fits, length <= capacity));
    if (behaviours().spare_room_zeroed) {
      std::memset(value, 0, capacity);
    }
    if (!manner.is_unwritten) {
      bytes_.copy(static_cast<char*>(value), std::min(length, capacity));
    }
  }
  if (size != nullptr) {
    *size = length;
  }
  return {};
}

cl_uint query_as_understood(cl_uint query) {
  static const cl_version version = Platform::get().queries().number(CL_PLATFORM_NUMERIC_VERSION);
  return version >= CL_MAKE_VERSION(3, 0, 0) || version_that_brings(query) <= version ? query : 0;
}

}  // namespace clmimic::sim
