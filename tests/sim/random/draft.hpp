// Source text in which parts are marked with something simpler that may stand in for them. Any choice of stand-ins
// gives a program that is either still well defined or does not compile.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace random_kernels {

// Expressions of one type must have the same stand-in, since one may then replace another that holds it.
std::string replaceable(std::string_view text, std::string_view stand_in);
inline std::string removable(std::string_view text) { return replaceable(text, ""); }

// Without the marks, and indented.
std::string source_of(std::string_view draft);

// Simplifies the draft for as long as `still_fails` holds of the result.
std::string shrink(std::string draft, const std::function<bool(const std::string&)>& still_fails);

}  // namespace random_kernels
