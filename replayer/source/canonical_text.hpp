// What replay compares in place of a program's text and options.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace clmimic {

// Equal for two sources if they are the same program. Left out are comments and layout, line numbers unless __LINE__
// is used, #line file names unless __FILE__ is used, absolute #include paths, and trailing constants
// that nothing names, which PyOpenCL appends to defeat drivers' caches.
//
// `others` are the texts built together with this one (headers, options, linked sources), where the caller has them.
// They are searched for uses of __LINE__, __FILE__ and the trailing constants.
std::string canonical_source(std::string_view source, std::span<const std::string_view> others = {});

// The same, but keeps every constant, since the includer may use it.
std::string canonical_header(std::string_view header, std::span<const std::string_view> others = {});

// Equal for two option strings if they mean the same. Include directories and absolute paths are left out, because
// they are often temporary and the headers that they lead to are compared by content.
//
// `texts` are the sources and headers. An unquoted -D value that looks like a path is kept if their code, outside
// directives, names the macro: there `/a/b` is a chain of divisions.
std::string canonical_options(std::string_view options, std::span<const std::string_view> texts = {});

// Tells a user where two sources first differ, in at most two lines with no final line ending. Empty if they don't.
std::string describe_source_difference(std::string_view recorded, std::string_view live);

// How many tokens two sources share before they first differ.
std::size_t common_token_prefix(std::string_view recorded, std::string_view live);

}  // namespace clmimic
