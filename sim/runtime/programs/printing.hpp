// The runtime's side of a kernel's printf.
#pragma once

#include "sim/engine/printf_style.hpp"
#include "sim/runtime/core/context.hpp"

namespace clmimic::sim {

PrintfStyle printf_style(const DeviceProfile& device);

void deliver_printed_text(const Context& context, std::string_view text);

}  // namespace clmimic::sim
