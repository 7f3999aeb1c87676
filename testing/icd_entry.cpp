// The testing library as the loader sees it.

#include "icd/layer.hpp"
#include "icd/loader_interface.hpp"
#include "testing/icd_link.hpp"
#include "testing/own_libraries.hpp"

namespace clmimic {
namespace {

// A child of the test process inherits the loader's variables, and may not have the library yet. Null if it can't load.
const testing::IcdLink* link() {
  static const auto* const found = []() -> const testing::IcdLink* {
    try {
      return static_cast<const testing::IcdLink*>(
          symbol_in(directory_of_libraries() / testing::library_file, testing::IcdLink::name));
    } catch (const Failure& failure) {
      report(failure.what());
      return nullptr;
    }
  }();
  return found;
}

}  // namespace

std::span<const cl_platform_id> list_platforms(Loader /*loader*/) {
  static const auto platforms =
      link() == nullptr ? std::span<const cl_platform_id>() : link()->list_platforms(is_layer_coming());
  return platforms;
}

void* find_extension_function(const char* /*name*/) { return nullptr; }

const cl_icd_dispatch* open_layer(const cl_icd_dispatch& loader) {
  return address_in_loader() == nullptr || link() == nullptr ? nullptr : link()->open_layer(loader);
}

}  // namespace clmimic
