// The directory that `show --extract` writes to.
#pragma once

#include <map>
#include <vector>

#include "icd/file.hpp"
#include "traces/trace.hpp"

namespace clmimic::inspect {

struct Extracted {
  std::string name;
  std::uint64_t size = 0;
  std::uint32_t process = 0;
  std::uint64_t call = 0;
  // Printable.
  std::string description;
};

// Every file is made anew, directly inside the directory, so none is written through a link.
class Folder {
 public:
  // A directory that has anything in it is refused unless `replace` is set.
  Folder(const Trace& trace, std::string path, bool replace);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  // Removes what it has written, unless that was kept.
  ~Folder();

  // `stem` and `suffix` are the caller's own words. The file has `lead`, and then the blob.
  void write(std::string_view stem, std::string_view suffix, Extracted about, std::string_view lead,
             const Blob& blob = {});
  void keep() { is_kept_ = true; }

  [[nodiscard]] const std::vector<Extracted>& files() const { return files_; }

 private:
  std::string unused_name(std::string_view stem, std::string_view suffix);
  void require_room(const std::string& name, std::uint64_t size) const;
  [[nodiscard]] std::string path_of(const std::string& name) const { return path_ + "/" + name; }

  const Trace& trace_;
  std::string path_;
  bool replaces_;
  bool was_made_ = false;
  bool is_kept_ = false;
  std::vector<Extracted> files_;
  std::map<std::string, std::uint64_t> uses_of_names_;
};

}  // namespace clmimic::inspect
