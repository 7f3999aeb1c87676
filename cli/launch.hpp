// Starts the user's program with one of clmimic's ICDs as its only driver.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "icd/settings.hpp"
#include "traces/format.hpp"

namespace clmimic {

// One of clmimic's libraries or helper programs. Throws a Failure if it is not there.
std::filesystem::path find_own_file(std::string_view name);

class Launch {
 public:
  // `library` is the ICD's file name. With `cold`, the program gets an empty cache directory.
  Launch(std::string_view library, bool cold);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  [[nodiscard]] const std::filesystem::path& library() const { return library_; }

  // Asks the loader to take the ICD for a layer too. Not every loader does.
  void add_layer() const { add_layer(library_); }
  static void add_layer(const std::filesystem::path& library);

  // An empty value removes the variable.
  static void set(const char* variable, std::string_view value);
  // The same, made absolute, because the program may change its directory.
  static void set_path(const char* variable, const std::string& path);

  // Waits for the program, and passes on the signals that ask it to end. `is_stuck` is asked a few times a second,
  // and the program is ended if it says so.
  Ending run(const std::vector<std::string>& program, const std::function<bool()>& is_stuck = {});

  // Whether a signal from outside asked the program to end.
  [[nodiscard]] bool was_interrupted() const { return was_interrupted_; }

  // For a program that never loaded the ICD, which `role` names.
  [[nodiscard]] std::string explain_never_loaded(std::string_view role, const Ending& ending) const;

 private:
  std::filesystem::path library_;
  std::filesystem::path cache_;
  bool was_interrupted_ = false;
};

}  // namespace clmimic
