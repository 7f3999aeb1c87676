// The commands on images.

#include "sim/images/images.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/maps.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

using std::size_t;

// A region of the same shape, in memory with these pitches. Zero means no padding.
Region laid_out(const Image& image, const Region& pixels, Word start, Word row_pitch = 0, Word slice_pitch = 0) {
  const ImageLayout& layout = image.layout();
  return layout.in_memory(start, {pixels.row_size / layout.pixel_size, pixels.rows, pixels.slices}, row_pitch,
                          slice_pitch);
}

template <cl_command_type Type>
Status transfer_with_host(Queue& queue, Memory& memory, cl_bool is_blocking, const size_t* origin, const size_t* region,
                          size_t row_pitch, size_t slice_pitch, const void* pointer, EventArguments events) {
  Image& image = *TRY(as_image(memory));
  Location from = TRY(locate(queue, image, origin, region));
  TRY(require(Rule::slice_pitch_has_slices, slice_pitch == 0 || has_slices(image.type())));
  const Region in_host = laid_out(image, from.region, 0, row_pitch, has_slices(image.type()) ? slice_pitch : 0);
  const Word rows_in_slice = has_height(image.type()) ? in_host.rows : 1;
  TRY(require(Rule::row_pitch_holds_region,
              (row_pitch == 0 || row_pitch >= in_host.row_size) && in_host.row_pitch >= in_host.row_size));
  TRY(require(Rule::slice_pitch_holds_region,
              in_host.slice_pitch >= saturated_product(in_host.row_pitch, rows_in_slice)));
  Location to = TRY(locate_on_host(pointer, in_host));
  if (Type == CL_COMMAND_WRITE_IMAGE) {
    std::swap(from, to);
  }
  return enqueue_copy(queue, Type, std::move(from), std::move(to), events, is_blocking);
}

Status copy_image(Queue& queue, Memory& given_source, Memory& given_target, const size_t* source_origin,
                  const size_t* target_origin, const size_t* region, EventArguments events) {
  Image& source = *TRY(as_image(given_source));
  Image& target = *TRY(as_image(given_target));
  TRY(check_context(queue, source));
  TRY(check_context(queue, target));
  TRY(require(Rule::copy_formats_match, is_same_format(source.format(), target.format())));
  Location from = TRY(locate(queue, source, source_origin, region));
  Location to = TRY(locate(queue, target, target_origin, region));
  return enqueue_copy(queue, CL_COMMAND_COPY_IMAGE, std::move(from), std::move(to), events);
}

Status copy_with_buffer(Queue& queue, cl_command_type type, Memory& memory, Memory& buffer, const size_t* origin,
                        const size_t* region, size_t offset, const EventArguments& events) {
  Image& image = *TRY(as_image(memory));
  TRY(require(Rule::copy_not_with_own_buffer,
              image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer));
  Location from = TRY(locate(queue, image, origin, region));
  Location to = TRY(locate(queue, buffer, laid_out(image, from.region, offset)));
  if (type == CL_COMMAND_COPY_BUFFER_TO_IMAGE) {
    std::swap(from, to);
  }
  return enqueue_copy(queue, type, std::move(from), std::move(to), events);
}

Status copy_image_to_buffer(Queue& queue, Memory& image, Memory& buffer, const size_t* origin, const size_t* region,
                            size_t offset, EventArguments events) {
  return copy_with_buffer(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, buffer, origin, region, offset, events);
}

Status copy_buffer_to_image(Queue& queue, Memory& buffer, Memory& image, size_t offset, const size_t* origin,
                            const size_t* region, EventArguments events) {
  return copy_with_buffer(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, buffer, origin, region, offset, events);
}

Status fill_image(Queue& queue, Memory& memory, const void* colour, const size_t* origin, const size_t* region,
                  EventArguments events) {
  Image& image = *TRY(as_image(memory));
  Location to = TRY(locate(queue, image, origin, region));
  TRY(require(Rule::fill_pattern_given, colour != nullptr));
  expect_simulated_format(image);
  std::string pixel(image.layout().pixel_size, '\0');
  encode_colour(image.view(), colour, pixel.data());
  return enqueue_fill(queue, CL_COMMAND_FILL_IMAGE, std::move(to), std::move(pixel), events);
}

Result<void*> map_image(Queue& queue, Memory& memory, cl_bool is_blocking, cl_map_flags flags, const size_t* origin,
                        const size_t* region, size_t* row_pitch, size_t* slice_pitch, EventArguments events) {
  Image& image = *TRY(as_image(memory));
  const Location mapped = TRY(locate(queue, image, origin, region));
  TRY(require(Rule::map_pitch_wanted, row_pitch != nullptr && (slice_pitch != nullptr || !has_slices(image.type()))));
  const Region on_host = TRY(enqueue_map(queue, CL_COMMAND_MAP_IMAGE, mapped, flags, events, is_blocking));
  if (row_pitch != nullptr) {
    *row_pitch = on_host.row_pitch;
  }
  if (slice_pitch != nullptr) {
    // The layers of a 1D array are its region's rows.
    const Word between_slices = has_height(image.type()) ? on_host.slice_pitch : on_host.row_pitch;
    *slice_pitch = has_slices(image.type()) ? between_slices : 0;
  }
  return from_word<void*>(on_host.start);
}

}  // namespace

void add_image_transfer_entries(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = entry<transfer_with_host<CL_COMMAND_READ_IMAGE>>;
  table.clEnqueueWriteImage = entry<transfer_with_host<CL_COMMAND_WRITE_IMAGE>>;
  table.clEnqueueCopyImage = entry<copy_image>;
  table.clEnqueueCopyImageToBuffer = entry<copy_image_to_buffer>;
  table.clEnqueueCopyBufferToImage = entry<copy_buffer_to_image>;
  table.clEnqueueFillImage = entry<fill_image>;
  table.clEnqueueMapImage = entry<map_image>;
}

}  // namespace clmimic::sim
