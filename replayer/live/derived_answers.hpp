// Answers that follow from how the live program made an object.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

// The bytes that a query on a valid object gives, if they can be known without the driver.
std::optional<std::string> derive_answer(const Call& query, const Object& subject);

const std::vector<std::shared_ptr<Object>>& devices_of(const Program& program);

// Whether the answer holds handles or addresses, so that the recorded bytes would be wrong here.
bool answer_holds_addresses(const Call& query);

}  // namespace clmimic
