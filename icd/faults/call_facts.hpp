// What fault rules and their results need to know of a call.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic {

// Whether it takes a kernel, or the name of one.
bool names_kernel(const CallSpec& call);

// In bytes, but in work-items for a launch and in pixels for a region of an image.
bool has_size(const CallSpec& call);
std::uint64_t size_of(const CallSpec& call, const Arguments& arguments);

// Whether it gives the device work, waits for it or takes resources, and has a way to say that it could not.
bool needs_device(const CallSpec& call);

inline bool is_wait(CallId id) { return id == CallId::clFinish || id == CallId::clWaitForEvents; }
bool is_blocking(const CallSpec& call, const Arguments& arguments);

}  // namespace clmimic
