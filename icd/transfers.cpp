#include "icd/transfers.hpp"

namespace clmimic {
namespace {

// Names the two ends of a call's transfer by its parameters.
class Ends {
 public:
  Ends(const Call& call, const MemoryCatalogue& catalogue) : call_(call), catalogue_(catalogue) {}

  [[nodiscard]] Place buffer(ParameterName object, ParameterName offset, Word size) const {
    return in_buffer(object, Region::linear(call_.value(offset), size));
  }
  [[nodiscard]] Place buffer(ParameterName object, ParameterName offset) const {
    return buffer(object, offset, call_.value("size"));
  }
  [[nodiscard]] Place buffer_rect(ParameterName object, ParameterName origin, ParameterName row_pitch,
                                  ParameterName slice_pitch) const {
    return in_buffer(object, rect(origin, row_pitch, slice_pitch));
  }
  [[nodiscard]] Place image(ParameterName object, ParameterName origin) const {
    const MemoryLayout layout = catalogue_.layout_of(call_.value(object));
    return {Place::Kind::memory, call_.value(object),
            layout.image.within(layout.whole, triple(origin), triple("region"))};
  }

  [[nodiscard]] Place host(Word address) const {
    return {Place::Kind::host, 0, Region::linear(address, call_.value("size"))};
  }
  [[nodiscard]] Place host_rect() const {
    const Region region = rect("host_origin", "host_row_pitch", "host_slice_pitch");
    return {Place::Kind::host, 0, region.moved_to(call_.value("ptr") + region.start)};
  }
  [[nodiscard]] Place host_image(Word address, Word row_pitch, Word slice_pitch) const {
    const ImageLayout layout = catalogue_.layout_of(call_.value("image")).image;
    return {Place::Kind::host, 0, layout.in_memory(address, triple("region"), row_pitch, slice_pitch)};
  }
  [[nodiscard]] Place host_image() const {
    return host_image(call_.value("ptr"), call_.value("row_pitch"), call_.value("slice_pitch"));
  }

  [[nodiscard]] Place svm_or_host(ParameterName pointer) const {
    const Word address = call_.value(pointer);
    const Word allocation = catalogue_.svm_allocation_at(address);
    if (allocation == 0) {
      return host(address);
    }
    return {Place::Kind::svm, allocation, Region::linear(address - allocation, call_.value("size"))};
  }

 private:
  [[nodiscard]] Triple triple(ParameterName name) const { return load<Triple>(call_.bytes(name)); }

  [[nodiscard]] Region rect(ParameterName origin, ParameterName row_pitch, ParameterName slice_pitch) const {
    const ImageLayout of_bytes{.pixel_size = 1};
    const Region shape = of_bytes.in_memory(0, triple("region"), call_.value(row_pitch), call_.value(slice_pitch));
    return of_bytes.within(shape, triple(origin), triple("region"));
  }

  [[nodiscard]] Place in_buffer(ParameterName object, const Region& region) const {
    const Word handle = call_.value(object);
    return {Place::Kind::memory, handle, region.moved_to(catalogue_.layout_of(handle).whole.start + region.start)};
  }

  const Call& call_;
  const MemoryCatalogue& catalogue_;
};

}  // namespace

Transfer describe_transfer(const Call& call, const MemoryCatalogue& catalogue) {
  const Ends ends(call, catalogue);
  switch (call.id()) {
    case CallId::clEnqueueReadBuffer:
      return {ends.buffer("buffer", "offset"), ends.host(call.value("ptr"))};
    case CallId::clEnqueueWriteBuffer:
      return {ends.host(call.value("ptr")), ends.buffer("buffer", "offset")};
    case CallId::clEnqueueFillBuffer:
      return {{}, ends.buffer("buffer", "offset")};
    case CallId::clEnqueueCopyBuffer:
      return {ends.buffer("src_buffer", "src_offset"), ends.buffer("dst_buffer", "dst_offset")};
    case CallId::clEnqueueMapBuffer:
      return {ends.buffer("buffer", "offset"), ends.host(call.returned)};
    case CallId::clEnqueueReadBufferRect:
      return {ends.buffer_rect("buffer", "buffer_origin", "buffer_row_pitch", "buffer_slice_pitch"), ends.host_rect()};
    case CallId::clEnqueueWriteBufferRect:
      return {ends.host_rect(), ends.buffer_rect("buffer", "buffer_origin", "buffer_row_pitch", "buffer_slice_pitch")};
    case CallId::clEnqueueCopyBufferRect:
      return {ends.buffer_rect("src_buffer", "src_origin", "src_row_pitch", "src_slice_pitch"),
              ends.buffer_rect("dst_buffer", "dst_origin", "dst_row_pitch", "dst_slice_pitch")};
    case CallId::clEnqueueReadImage:
      return {ends.image("image", "origin"), ends.host_image()};
    case CallId::clEnqueueWriteImage:
      return {ends.host_image(), ends.image("image", "origin")};
    case CallId::clEnqueueFillImage:
      return {{}, ends.image("image", "origin")};
    case CallId::clEnqueueCopyImage:
      return {ends.image("src_image", "src_origin"), ends.image("dst_image", "dst_origin")};
    case CallId::clEnqueueCopyImageToBuffer: {
      const Place image = ends.image("src_image", "src_origin");
      return {image, ends.buffer("dst_buffer", "dst_offset", image.region.size())};
    }
    case CallId::clEnqueueCopyBufferToImage: {
      const Place image = ends.image("dst_image", "dst_origin");
      return {ends.buffer("src_buffer", "src_offset", image.region.size()), image};
    }
    case CallId::clEnqueueMapImage:
      return {ends.image("image", "origin"), ends.host_image(call.returned, load<Word>(call.bytes("image_row_pitch")),
                                                             load<Word>(call.bytes("image_slice_pitch")))};
    case CallId::clEnqueueSVMMemcpy:
      return {ends.svm_or_host("src_ptr"), ends.svm_or_host("dst_ptr")};
    case CallId::clEnqueueSVMMemFill:
      return {{}, ends.svm_or_host("svm_ptr")};
    case CallId::clEnqueueSVMMap:
      return {ends.svm_or_host("svm_ptr"), ends.host(call.value("svm_ptr"))};
    default:
      return {};
  }
}

bool is_map(CallId id) {
  return id == CallId::clEnqueueMapBuffer || id == CallId::clEnqueueMapImage || id == CallId::clEnqueueSVMMap;
}

bool is_unmap(CallId id) { return id == CallId::clEnqueueUnmapMemObject || id == CallId::clEnqueueSVMUnmap; }

bool is_launch(CallId id) { return id == CallId::clEnqueueNDRangeKernel || id == CallId::clEnqueueTask; }

// Drivers treat a map with no flags as one for reading and writing.
bool may_write_through(cl_map_flags flags) { return flags != CL_MAP_READ; }

MemoryLayout created_layout(const Call& call, const MemoryLayout* parent) {
  const Word parent_start = parent == nullptr ? 0 : parent->whole.start;
  if (call.id() == CallId::clCreateSubBuffer) {
    const auto part = load<cl_buffer_region>(call.bytes("buffer_create_info"));
    return {Region::linear(parent_start + part.origin, part.size), {}};
  }
  if (call.id() == CallId::clCreatePipe) {
    return {Region::linear(0, call.value("pipe_packet_size") * call.value("pipe_max_packets")), {}};
  }
  if (!call.has("image_format")) {
    return {Region::linear(0, call.value("size")), {}};
  }
  const cl_image_desc description = image_description(call);
  const auto image = ImageLayout::of(load<cl_image_format>(call.bytes("image_format")), description);
  if (parent == nullptr) {
    return {image.in_memory(0, image.extent, 0, 0), image};
  }
  if (parent->image.type != 0) {
    return {parent->whole, image};
  }
  return {image.in_memory(parent_start, image.extent, description.image_row_pitch, description.image_slice_pitch),
          image};
}

Word parent_memory(const Call& call) {
  return call.id() == CallId::clCreateSubBuffer ? call.value("buffer")
                                                : to_word(load<cl_image_desc>(call.bytes("image_desc")).mem_object);
}

Region initial_host_region(const Call& call, const MemoryLayout& layout) {
  const Word address = call.value("host_ptr");
  if (layout.image.type == 0) {
    return layout.whole.moved_to(address);
  }
  const cl_image_desc description = image_description(call);
  return layout.image.in_memory(address, layout.image.extent, description.image_row_pitch,
                                description.image_slice_pitch);
}

}  // namespace clmimic
