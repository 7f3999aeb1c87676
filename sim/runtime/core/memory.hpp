// Buffers, images, pipes and samplers. Every device of a context sees the same bytes.
#pragma once

#include "icd/images.hpp"
#include "sim/runtime/core/context.hpp"

namespace clmimic::sim {

// What a memory object was made with, and where its bytes are.
struct MemoryOrigin {
  // With those that it inherits.
  cl_mem_flags flags = 0;
  std::vector<cl_mem_properties> properties = {};
  // Either its own storage, or a place in the object that it was made from.
  std::unique_ptr<Storage> storage = {};
  Ref<Memory> parent = {};
  std::uint64_t offset = 0;
};

class Memory : public ObjectOf<cl_mem, buffer_handle | image_handle | pipe_handle, Rule::memory_valid> {
 public:
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] cl_mem_object_type type() const { return type_; }
  [[nodiscard]] cl_mem_flags flags() const { return origin_.flags; }
  [[nodiscard]] const std::vector<cl_mem_properties>& properties() const { return origin_.properties; }
  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Less than size() for a sub-buffer that reaches past the end of its parent. Nothing may touch the rest.
  [[nodiscard]] std::uint64_t backed_size() const;
  // Must come before a command uses it.
  Status claim() const {
    is_used_.store(true, std::memory_order_relaxed);
    return storage().claim(size_);
  }
  // Whether any command has named this very object.
  [[nodiscard]] bool is_used() const { return is_used_.load(std::memory_order_relaxed); }

  // Null unless it was made from another object.
  [[nodiscard]] Memory* parent() const { return origin_.parent.get(); }
  [[nodiscard]] std::uint64_t offset_in_parent() const { return origin_.offset; }
  // False for a sub-buffer that starts where this device can't have one start.
  [[nodiscard]] bool is_aligned_for(const Device& device) const {
    return offset_in_parent() == 0 || device.aligns(offset_in_parent());
  }
  // Its own, or that of the object that it was made from.
  [[nodiscard]] Storage& storage() const { return origin_.storage ? *origin_.storage : parent()->storage(); }
  [[nodiscard]] std::uint64_t offset_in_storage() const { return to_word(data_) - to_word(storage().data()); }
  // Where it starts in the program's memory, or null if it was not made over that.
  [[nodiscard]] void* used_memory() const;

  Maps& maps() { return maps_; }
  // For CL_MEM_MAP_COUNT.
  std::atomic<cl_uint>& map_count() { return map_count_; }

  DestructorCallbacks<cl_mem>& destructor_callbacks() { return destructor_callbacks_; }

 protected:
  Memory(Context& context, cl_mem_object_type type, std::uint64_t size, MemoryOrigin origin);
  ~Memory() override;

 private:
  Ref<Context> context_;
  cl_mem_object_type type_;
  std::uint64_t size_;
  MemoryOrigin origin_;
  char* data_;
  DestructorCallbacks<cl_mem> destructor_callbacks_;
  mutable std::atomic<bool> is_used_ = false;
  Maps maps_;
  std::atomic<cl_uint> map_count_ = 0;
};

class Buffer : public Memory {
 public:
  static constexpr unsigned kinds = buffer_handle;

  Buffer(Context& context, std::uint64_t size, MemoryOrigin origin);

  // A kernel may touch only a sub-buffer's own part. But a pointer into SVM is good for all of its allocation, however
  // the kernel came by it.
  [[nodiscard]] PointerArgument as_argument(AddressSpace space) const;
};

class Image : public Memory {
 public:
  static constexpr unsigned kinds = image_handle;

  // `whole` has the pitches, and starts at zero.
  Image(Context& context, const cl_image_format& format, const ImageLayout& layout, const Region& whole,
        MemoryOrigin origin);

  [[nodiscard]] const cl_image_format& format() const { return view_.format; }
  [[nodiscard]] const ImageLayout& layout() const { return layout_; }
  [[nodiscard]] const Region& whole() const { return whole_; }
  [[nodiscard]] const ImageView& view() const { return view_; }

 private:
  ImageLayout layout_;
  Region whole_;
  ImageView view_;
};

// Kernels that use one are not simulated, so it only takes its room.
class Pipe : public Memory {
 public:
  static constexpr unsigned kinds = pipe_handle;

  Pipe(Context& context, cl_uint packet_size, cl_uint packets, MemoryOrigin origin)
      : Memory(context, CL_MEM_OBJECT_PIPE, std::uint64_t{packet_size} * packets, std::move(origin)),
        packet_size_(packet_size),
        packets_(packets) {}

  [[nodiscard]] cl_uint packet_size() const { return packet_size_; }
  [[nodiscard]] cl_uint packets() const { return packets_; }

 private:
  cl_uint packet_size_;
  cl_uint packets_;
};

// Fails unless it is one.
Result<Image*> as_image(Memory& memory);

// Whether the device has images of this shape, and of this format.
bool is_within_limits(const ImageLayout& layout, const Device& device);
bool is_supported(const cl_image_format& format, cl_mem_object_type type, const Device& device);
// The rules for using an image on a device, which need not be the one that let it be made.
Status check_usable(const Image& image, const Device& device);
std::string format_name(const cl_image_format& format);
// Throws a Failure unless the simulator can turn its pixels into colours and back.
void expect_simulated_format(const Image& image);

struct SamplerState {
  cl_bool has_normalized_coordinates;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

class Sampler : public ObjectOf<cl_sampler, sampler_handle, Rule::sampler_valid> {
 public:
  Sampler(Context& context, const SamplerState& state, std::vector<cl_sampler_properties> properties)
      : context_(context), state_(state), properties_(std::move(properties)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const SamplerState& state() const { return state_; }
  [[nodiscard]] const std::vector<cl_sampler_properties>& properties() const { return properties_; }
  // What a kernel is given.
  [[nodiscard]] std::uint32_t bits() const;

 private:
  Ref<Context> context_;
  SamplerState state_;
  std::vector<cl_sampler_properties> properties_;
};

}  // namespace clmimic::sim
