#include "text.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace e2e {

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw std::runtime_error("cannot read " + path.string());
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << contents)) {
    throw std::runtime_error("cannot write " + path.string());
  }
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> lines_with(const std::string& text, std::string_view part) {
  std::vector<std::string> lines = lines_of(text);
  std::erase_if(lines, [&](const std::string& line) { return !contains(line, part); });
  return lines;
}

std::string without_lines_with(const std::string& text, std::string_view part) {
  std::string kept;
  for (const std::string& line : lines_of(text)) {
    if (!contains(line, part)) {
      kept += line + '\n';
    }
  }
  return kept;
}

int marked_line(const std::filesystem::path& path, const std::string& mark) {
  const std::vector lines = lines_of(read_file(path));
  const auto found =
      std::ranges::find_if(lines, [&](const std::string& line) { return contains(line, "[" + mark + "]"); });
  return static_cast<int>(found - lines.begin()) + 1;
}

std::string as_identifier(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace e2e
