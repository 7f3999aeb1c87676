// The shapes of argument that several calls share.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/runtime/core/device.hpp"

namespace clmimic::sim {

// Names and values in turn, up to a name of zero.
template <typename Word>
class PropertyList {
 public:
  struct Property {
    Word name;
    Word value;
  };

  explicit PropertyList(const Word* list) : list_(list) {
    for (; list != nullptr && *list != 0; list += 2) {
      properties_.push_back({list[0], list[1]});
    }
  }

  [[nodiscard]] auto begin() const { return properties_.begin(); }
  [[nodiscard]] auto end() const { return properties_.end(); }
  [[nodiscard]] bool empty() const { return properties_.empty(); }
  [[nodiscard]] bool has_once(Word name) const { return std::ranges::count(properties_, name, &Property::name) == 1; }

  // As a query gives it back: with the zero, or empty if it was null.
  [[nodiscard]] std::vector<Word> words() const {
    return {list_, list_ == nullptr ? list_ : list_ + 2 * properties_.size() + 1};
  }

 private:
  const Word* list_;
  std::vector<Property> properties_;
};

// Fills what there is room for in an array that the program passed, and tells it how many there are.
template <typename T>
void give_list(const std::vector<T>& found, cl_uint capacity, T* list, cl_uint* count) {
  if (list != nullptr) {
    std::copy_n(found.begin(), std::min<std::size_t>(capacity, found.size()), list);
  }
  if (count != nullptr) {
    *count = found.size();
  }
}

template <typename T>
std::vector<typename T::Handle> handles_of(const std::vector<Ref<T>>& objects) {
  std::vector<typename T::Handle> handles;
  handles.reserve(objects.size());
  for (const Ref<T>& object : objects) {
    handles.push_back(object->handle());
  }
  return handles;
}

template <typename T>
typename T::Handle handle_or_null(const T* object) {
  return object == nullptr ? nullptr : object->handle();
}

constexpr bool has_only(cl_bitfield flags, cl_bitfield known) { return (flags & ~known) == 0; }

// At least one, for clGetDeviceIDs and clCreateContextFromType.
Result<std::vector<Ref<Device>>> devices_of_type(const Platform& platform, cl_device_type type);

// Null stands for the main platform.
Result<Ref<Platform>> platform_or_default(cl_platform_id handle);

}  // namespace clmimic::sim
