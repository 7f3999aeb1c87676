// Makes images, and reads and writes their texels with kernels.
#pragma once

#include <array>
#include <cstring>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

using Bytes = std::vector<unsigned char>;
template <class Element>
using Four = std::array<Element, 4>;

struct Shape {
  cl_mem_object_type type;
  // As OpenCL C spells the image's type, and picks its coordinates out of four.
  std::string name;
  std::string coordinates;
  // In the order of the coordinates.
  std::array<std::size_t, 3> size;
  // Not counting the layers of an array.
  std::size_t dimensions;

  [[nodiscard]] std::size_t texels() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] bool is_array() const { return name.find("array") != std::string::npos; }
};

inline Shape flat(std::size_t width, std::size_t height = 1) {
  return {CL_MEM_OBJECT_IMAGE2D, "image2d_t", "xy", {width, height, 1}, 2};
}

inline std::vector<Shape> every_shape() {
  return {{CL_MEM_OBJECT_IMAGE1D, "image1d_t", "x", {37, 1, 1}, 1},
          {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "xy", {19, 3, 1}, 1},
          flat(35, 5),
          {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", "xyzw", {18, 3, 4}, 2},
          {CL_MEM_OBJECT_IMAGE3D, "image3d_t", "xyzw", {17, 4, 3}, 3}};
}

template <class Value>
Bytes bytes_of(const std::vector<Value>& values) {
  Bytes bytes(values.size() * sizeof(Value));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

class ImageTest : public SimulatorTest {
 protected:
  // With no `pixels`, it is left as it comes.
  [[nodiscard]] Mem image(const Shape& shape, cl_image_format format, const void* pixels = nullptr) const {
    cl_image_desc description{};
    description.image_type = shape.type;
    description.image_width = shape.size[0];
    description.image_height = shape.dimensions > 1 ? shape.size[1] : 0;
    description.image_depth = shape.dimensions > 2 ? shape.size[2] : 0;
    description.image_array_size = shape.is_array() ? shape.size[shape.dimensions] : 0;
    return CREATE(clCreateImage, context, pixels == nullptr ? 0 : CL_MEM_COPY_HOST_PTR, &format, &description,
                  const_cast<void*>(pixels));
  }

  [[nodiscard]] Bytes pixels_of(cl_mem image, const Shape& shape) const {
    constexpr std::size_t origin[3] = {};
    Bytes bytes(shape.texels() * query<std::size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
    CALL(clEnqueueReadImage, queue, image, CL_TRUE, origin, shape.size.data(), 0, 0, bytes.data(), 0, nullptr, nullptr);
    return bytes;
  }

  // Every texel, through read_image followed by `suffix`.
  template <class Element>
  [[nodiscard]] std::vector<Four<Element>> colours_of(cl_mem image, const Shape& shape,
                                                      const std::string& suffix = "f") const {
    const Mem colours = empty_buffer(shape.texels() * sizeof(Four<Element>));
    for_each_texel(shape, "read_only", "colours[index] = as_uint4(read_image" + suffix + "(image, at));", image,
                   colours);
    return read<Four<Element>>(colours);
  }

  // Every texel, through write_image followed by `suffix`.
  template <class Element>
  void paint(cl_mem image, const Shape& shape, const std::vector<Four<Element>>& colours,
             const std::string& suffix = "f") const {
    const std::string type = suffix == "f" ? "float4" : suffix == "i" ? "int4" : "uint4";
    for_each_texel(shape, "write_only", "write_image" + suffix + "(image, at, as_" + type + "(colours[index]));", image,
                   buffer_of(colours));
  }

  // The statement sees `image`, `colours`, the texel's coordinates `at`, and its `index`.
  void for_each_texel(const Shape& shape, const std::string& access, const std::string& statement, cl_mem image,
                      cl_mem colours) const {
    const Kernel each = kernel(R"(
        #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #define at (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0).)" +
                                   shape.coordinates + R"(
        #define index get_global_linear_id()
        kernel void each()" + access +
                                   " " + shape.name + " image, global uint4* colours) {" + statement + "}",
                               "each", "-cl-std=CL3.0");
    set_arguments(each, image, colours);
    launch(each, {shape.size.begin(), shape.size.end()});
  }
};

}  // namespace simtest
