#include "icd/socket.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace clmimic {

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent <= 0) {
      return false;
    }
    bytes.remove_prefix(sent);
  }
  return true;
}

bool receive_all(int socket, std::span<char> into) {
  while (!into.empty()) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, into.data(), into.size(), 0));
    if (received <= 0) {
      return false;
    }
    into = into.subspan(received);
  }
  return true;
}

}  // namespace clmimic
