#include "testing/problems.hpp"

#include <mutex>

#include "icd/report.hpp"
#include "icd/verdict.hpp"

namespace clmimic::testing {
namespace {

// It is held while the handler runs, so that one which has been replaced is never still running.
constinit std::mutex handler_mutex;
void (*the_handler)(const char* text, void* user_data) = nullptr;
void* handlers_data = nullptr;

}  // namespace

void set_problem_handler(void (*handler)(const char* text, void* user_data), void* user_data) {
  const std::lock_guard lock(handler_mutex);
  the_handler = handler;
  handlers_data = user_data;
}

bool offer_problem(int /*status*/, std::string_view text) {
  const std::lock_guard lock(handler_mutex);
  if (the_handler != nullptr) {
    the_handler(std::string(text).c_str(), handlers_data);
  }
  return the_handler != nullptr;
}

bool report_problem(int status, std::string_view text) {
  if (!offer_problem(status, text)) {
    report(text);
    fail_run(status);
  }
  return true;
}

}  // namespace clmimic::testing
