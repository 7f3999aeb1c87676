#include "replayer/fallback/entries.hpp"

#include "icd/host_memory.hpp"
#include "replayer/model/combine.hpp"

namespace clmimic::fallback {

void save_arguments(const KernelArguments& arguments, std::vector<SavedArgument>& saved) {
  using Kind = Argument::Kind;
  saved.resize(arguments.by_index.size());
  for (std::size_t index = 0; const Argument& argument : arguments.by_index) {
    SavedArgument& each = saved[index++];
    const bool is_value = argument.kind == Kind::value;
    each.kind = argument.kind;
    each.word = is_value ? 0 : argument.kind == Kind::local ? argument.number : argument.given;
    each.bytes = is_value ? std::string_view(argument.bytes) : "";
    each.holds_svm_pointers = argument.holds_svm_pointers;
    each.is_gone = (argument.kind == Kind::memory || argument.kind == Kind::object) && argument.object.expired();
  }
}

Digest digest_of_host(const Region& host) {
  Digest digest;
  if (is_readable_now(host.start, host.end() - host.start)) {
    host.for_each_run([&](Word address, Word /*packed*/, Word length) {
      digest = combine(digest, digest_of({from_word<const char*>(address), length}));
    });
  }
  return digest;
}

}  // namespace clmimic::fallback
