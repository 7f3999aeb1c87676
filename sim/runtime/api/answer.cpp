#include "sim/runtime/api/answer.hpp"

namespace clmimic::sim {

Status Answer::deliver(std::size_t capacity, void* value, std::size_t* size) const {
  std::size_t length = bytes_.size();
  if (value != nullptr) {
    if (is_truncatable_ && capacity >= sizeof(std::size_t)) {
      length = std::min(length, capacity - (capacity % sizeof(std::size_t)));
    }
    TRY(require(Rule::answer_fits, length <= capacity));
    bytes_.copy(static_cast<char*>(value), std::min(length, capacity));
  }
  if (size != nullptr) {
    *size = length;
  }
  return {};
}

}  // namespace clmimic::sim
