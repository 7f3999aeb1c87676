// Whole pieces over a stream socket. Each is false if the other end has gone, and raises no SIGPIPE.
#pragma once

#include <span>
#include <string_view>

namespace clmimic {

bool send_all(int socket, std::string_view bytes);
bool receive_all(int socket, std::span<char> into);

}  // namespace clmimic
