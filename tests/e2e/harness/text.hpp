// Whole files and lines.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace e2e {

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view contents);

bool contains(std::string_view text, std::string_view part);
std::vector<std::string> lines_of(const std::string& text);
std::vector<std::string> lines_with(const std::string& text, std::string_view part);
std::string without_lines_with(const std::string& text, std::string_view part);

// The number of the file's line that has "[mark]".
int marked_line(const std::filesystem::path& path, const std::string& mark);

// "two-queues" becomes "two_queues", which GoogleTest accepts as a name.
std::string as_identifier(std::string name);

}  // namespace e2e
