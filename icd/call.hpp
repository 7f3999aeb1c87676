// One OpenCL call: its arguments, copies of what they point to, and its result.
#pragma once

#include <fmt/format.h>

#include <ranges>
#include <string_view>

#include "icd/bytes.hpp"
#include "icd/call_table.hpp"

namespace clmimic {

class Call {
 public:
  Call() = default;
  Call(CallId id, const Arguments& values) : arguments(values), spec_(&spec_of(id)) {}

  // Makes this another call, and keeps the memory.
  void reset(const CallSpec& spec) {
    spec_ = &spec;
    for (std::size_t index = 0; index < spec.parameter_count; ++index) {
      arguments[index] = 0;
      extents_[index] = {};
    }
    copies_.clear();
    status = CL_SUCCESS;
    returned = 0;
  }

  [[nodiscard]] const CallSpec& spec() const { return *spec_; }
  [[nodiscard]] CallId id() const { return spec_->id; }
  [[nodiscard]] bool succeeded() const { return status == CL_SUCCESS; }

  // A parameter is picked by its name or its role. One that this call lacks reads as zero, or as no bytes.
  [[nodiscard]] bool has(ParameterName name) const { return spec_->index_of(name) != no_parameter; }
  [[nodiscard]] Word value(ParameterName name) const { return value_at(spec_->index_of(name)); }
  [[nodiscard]] Word value(Role role) const { return value_at(spec_->index_of(role)); }
  [[nodiscard]] Word value_at(std::size_t index) const { return index == no_parameter ? 0 : arguments[index]; }

  // What a pointer parameter pointed to.
  [[nodiscard]] std::string_view bytes(ParameterName name) const { return bytes_at(spec_->index_of(name)); }
  [[nodiscard]] std::string_view bytes(Role role) const { return bytes_at(spec_->index_of(role)); }
  [[nodiscard]] std::string_view bytes_at(std::size_t index) const {
    if (index == no_parameter) {
      return {};
    }
    return {copies_.data() + extents_[index].offset, extents_[index].size};
  }

  // Adds to a parameter's bytes. Each parameter is completed before the next is begun.
  void append_bytes(std::size_t index, std::string_view more) {
    if (extents_[index].size == 0) {
      extents_[index].offset = static_cast<std::uint32_t>(copies_.size());
    }
    copies_.append(more.data(), more.data() + more.size());
    extents_[index].size += static_cast<std::uint32_t>(more.size());
  }
  void clear_bytes(std::size_t index) { extents_[index] = {}; }

  Arguments arguments{};
  cl_int status = CL_SUCCESS;
  // The handle or pointer that the call returned.
  Word returned = 0;

 private:
  struct Extent {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  const CallSpec* spec_ = &spec_of(CallId::extension_function);
  std::array<Extent, max_parameters> extents_{};
  fmt::basic_memory_buffer<char, 128> copies_;
};

// The words in a copied array of handles, sizes or properties.
inline auto words_in(std::string_view bytes) {
  return std::views::iota(std::size_t{0}, bytes.size() / sizeof(Word)) |
         std::views::transform([bytes](std::size_t index) { return load<Word>(bytes, index); });
}

// The value for `name` in a copied property list.
std::optional<Word> find_property(std::string_view properties, Word name);

// Copies what the input parameters point to. Memory that can't be read is left out, for the driver to reject.
void capture_inputs(Call& call);

// Copies what the driver wrote through the output parameters, given the arguments that it was called with.
void capture_outputs(Call& call, const Arguments& passed);

// The handle that decides which driver gets a call, or zero.
Word dispatching_handle(CallId id, const Arguments& arguments);

}  // namespace clmimic
