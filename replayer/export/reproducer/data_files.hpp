// The files beside main.c: data.bin, and a file for each kernel source. Whatever repeats is stored once.
#pragma once

#include <unordered_map>

#include "replayer/export/output.hpp"
#include "replayer/values/comparison.hpp"

namespace clmimic::exporting {

class DataFiles {
 public:
  explicit DataFiles(const std::filesystem::path& folder) : folder_(folder), data_(folder / "data.bin") {}

  // Returns the place to give to `load` in support.h.
  Word store(values::Bytes& bytes, Range range);
  // Returns the file's name.
  const std::string& store_source(std::string_view text);

  // Returns the number that ends data.bin, and stands for all that was stored.
  std::uint64_t finish();

  static bool is_source_name(std::string_view name);

 private:
  Word store_piece(std::string_view bytes);

  std::filesystem::path folder_;
  FileWriter data_;
  std::unordered_map<Digest, Word, DigestHash> places_;
  std::unordered_map<Digest, std::string, DigestHash> source_names_;
  Digest identity_;
  std::string piece_;
};

}  // namespace clmimic::exporting
