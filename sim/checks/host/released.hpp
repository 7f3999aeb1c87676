// The `released` check for handles. An object is out of the program's reach once it has released every reference that
// it was given, whatever else keeps the object alive, unless a query or a callback has lent it the handle.
#pragma once

#include <string_view>

#include "sim/runtime/core/object.hpp"

namespace clmimic::sim {

// For a handle that the current call was given, of an object that the program has released.
void check_unheld_handle(const HandleSlot& slot);

// The same for a launch's argument. The slot may have had other objects since the one of that generation.
void check_unheld_argument(const HandleSlot& slot, std::uint32_t generation, std::string_view kernel,
                           std::string_view argument);

}  // namespace clmimic::sim
