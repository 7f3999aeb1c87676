// Finds what in some text may tell who wrote it, or where: paths, names, addresses and secrets.
//
// It goes by their looks, so it can miss one, and can take something else for one.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clmimic::inspect {

enum class Personal : std::uint8_t { user_name, host_name, path, email_address, url, authorship, secret };

std::string_view name_of(Personal kind);

class PersonalTextFinder {
 public:
  using Report = std::function<void(Personal, std::string_view)>;

  // The names of whoever runs it, and of the machine, are looked for wherever they stand as words.
  PersonalTextFinder(std::string_view user, std::string_view host);

  // Takes any bytes, in linear time.
  void search(std::string_view text, const Report& report) const;

 private:
  std::vector<std::pair<Personal, std::string>> names_;
};

}  // namespace clmimic::inspect
