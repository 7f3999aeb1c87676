// What every call goes through on its way to the function that answers it: the check for the results of failed calls,
// the platform's version, the profile's call rules and conditions, and the journal.
#pragma once

#include "icd/call_table.hpp"
#include "icd/loader_interface.hpp"

namespace clmimic::sim {

// Returns the table for the handles. It must come first, and again only between tests.
const cl_icd_dispatch& intercept(const cl_icd_dispatch& entries);

// Once the platform is open, for the loader that is starting. False if the loader is to find no platform.
bool begin_calls(Loader loader);

// See icd/onlooker.hpp.
Word call_as_onlooker(CallId id, const Arguments& arguments);

// Before the host of a takeover makes its first call, since those that catch up are not the program's.
void leave_faults_to_host();

// In place of `begin_calls`, for the host of a takeover. With `after_null_access`, the host looks for failed calls
// itself.
void begin_calls_from_host(const cl_icd_dispatch& handles, void (*after_null_access)());

// In its place, for each start by the testing library. Returns the layer's table, or null if `loader` is.
const cl_icd_dispatch* begin_calls_from_test(const cl_icd_dispatch& handles, const cl_icd_dispatch* loader);

// With no layer, the loader asks a driver for its platforms only once. This stands for that call.
cl_int imitate_listing();

// What `intercept` returned.
const cl_icd_dispatch& intercepted_entries();

// Those that `intercept` was given.
const cl_icd_dispatch& answering_entries();

// For the functions of extensions, which a platform may have before the version that made them core calls.
const cl_icd_dispatch& extension_entries();

// A kernel has followed a null pointer, which may be what a failed call left.
void explain_null_access();

}  // namespace clmimic::sim
