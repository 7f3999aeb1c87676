#include "sim/runtime/programs/printing.hpp"

#include <unistd.h>

#include <cstdio>

#include "icd/sealed_mode.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

void call_back(const Context& context, std::string_view text) {
  using Callback = void (*)(const char* text, std::size_t size, std::size_t is_complete, void* user_data);
  const std::vector<cl_context_properties>& properties = context.properties();
  for (std::size_t index = 0; index + 1 < properties.size(); index += 2) {
    if (properties[index] == CL_PRINTF_CALLBACK_ARM && properties[index + 1] != 0) {
      reinterpret_cast<Callback>(properties[index + 1])(text.data(), text.size(), 1, context.user_data());
    }
  }
}

void write_past_the_stream(std::string_view text) {
  for (ssize_t written = 0; !text.empty() && (written = write(STDOUT_FILENO, text.data(), text.size())) > 0;) {
    text.remove_prefix(written);
  }
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\n\t\"\\"), text.size());
    shown.append(printable(text.substr(0, end))).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return shown;
}

}  // namespace

PrintfStyle printf_style(const DeviceProfile& device) {
  const Behaviours& driver = behaviours();
  return {.result = static_cast<PrintfStyle::Result>(driver.printf_result),
          .refuses = driver.printf_refuses,
          .invalid_conversion = static_cast<PrintfStyle::Invalid>(driver.invalid_conversion),
          .failure_text = driver.printf_failure_text,
          .vector_failure_text = driver.printf_vector_failure_text,
          .null_pointer = driver.printf_null_pointer,
          .shows_sign_of_nan = driver.printf_shows_sign_of_nan,
          .drops_text_before_vectors = driver.printf_drops_text_before_vectors,
          .interleaved_items = driver.printf_turns == PrintfTurns::everything ? 1 : device.wave_width,
          .interleaves_characters = driver.printf_turns == PrintfTurns::character};
}

void deliver_printed_text(const Context& context, std::string_view text) {
  if (text.empty() || is_catching_up()) {
    return;
  }
  if (is_sealed_mode()) {
    write_past_the_stream(printable_lines(text));
  } else if (behaviours().printf_needs_callback) {
    call_back(context, text);
  } else if (behaviours().printf_output == PrintfOutput::unbuffered) {
    write_past_the_stream(text);
  } else {
    // Through the program's own stream, so that it follows what the program has already printed.
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (behaviours().printf_output == PrintfOutput::flushed) {
      std::fflush(stdout);
    }
  }
}

}  // namespace clmimic::sim
