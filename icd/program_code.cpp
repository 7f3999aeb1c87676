#include "icd/program_code.hpp"

#include "icd/host_memory.hpp"

namespace clmimic {
namespace {

std::string_view words_at(Word address, Word count) { return readable_bytes(address, count * sizeof(Word)); }

}  // namespace

std::vector<std::string> read_program_code(const Call& call) {
  std::vector<std::string> pieces;
  const Word count = call.value(Role::count);
  const std::string_view lengths = words_at(call.value("lengths"), count);
  if (call.id() == CallId::clCreateProgramWithIL) {
    pieces.emplace_back(readable_bytes(call.value("il"), call.value("length")));
  } else if (call.id() == CallId::clCreateProgramWithBinary) {
    for (const Word binary : words_in(words_at(call.value("binaries"), count))) {
      pieces.emplace_back(readable_bytes(binary, load<Word>(lengths, pieces.size())));
    }
  } else if (call.id() == CallId::clCreateProgramWithSource) {
    std::string& source = pieces.emplace_back();
    for (std::size_t index = 0; const Word string : words_in(words_at(call.value("strings"), count))) {
      const Word length = load<Word>(lengths, index++);
      source += length == 0 ? readable_text(string) : readable_bytes(string, length);
    }
  }
  return pieces;
}

std::vector<std::string> embedded_header_names(const Call& call) {
  std::vector<std::string> names;
  for (std::string_view rest = call.bytes(Role::texts); !rest.empty();) {
    names.emplace_back(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), names.back().size() + 1));
  }
  return names;
}

}  // namespace clmimic
