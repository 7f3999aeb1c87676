#include "replayer/export/reproducer/data_files.hpp"

#include "replayer/model/combine.hpp"

namespace clmimic::exporting {
namespace {

constexpr std::string_view source_prefix = "program";
constexpr std::string_view source_suffix = ".cl";

// About 110 MB. Beyond that, what was stored before is forgotten, and is stored once more if it comes again.
constexpr std::size_t max_pieces_remembered = 2'000'000;

}  // namespace

Word DataFiles::store(values::Bytes& bytes, Range range) {
  static_assert(chunk_size == Word{512} * 1024, "support/data.h has the same size for a piece");
  std::string places;
  for (Word position = range.offset; position < range.end(); position += chunk_size) {
    piece_.assign(std::min(chunk_size, range.end() - position), '\0');
    bytes.copy({position, piece_.size()}, piece_.data());
    places += bytes_of(store_piece(piece_));
  }
  return range.size > chunk_size ? store_piece(places) : load<Word>(places);
}

Word DataFiles::store_piece(std::string_view bytes) {
  if (places_.size() == max_pieces_remembered) {
    places_.clear();
  }
  const auto [entry, is_new] = places_.try_emplace(digest_of(bytes), data_.size());
  if (is_new) {
    data_.write(bytes);
    identity_ = combine(identity_, entry->first);
  }
  return entry->second;
}

const std::string& DataFiles::store_source(std::string_view text) {
  const auto [entry, is_new] = source_names_.try_emplace(digest_of(text));
  if (is_new) {
    entry->second = fmt::format("{}{}{}", source_prefix, source_names_.size(), source_suffix);
    FileWriter file(folder_ / entry->second);
    file.write(text);
    file.flush();
    identity_ = combine(identity_, entry->first);
  }
  return entry->second;
}

std::uint64_t DataFiles::finish() {
  data_.write(bytes_of(identity_.low));
  data_.flush();
  return identity_.low;
}

bool DataFiles::is_source_name(std::string_view name) {
  return name.starts_with(source_prefix) &&
         name.substr(std::min(name.find_first_not_of("0123456789", source_prefix.size()), name.size())) ==
             source_suffix &&
         name.size() > source_prefix.size() + source_suffix.size();
}

}  // namespace clmimic::exporting
