// What a real driver said of its platforms and devices. A trace gives one, and a profile can be made from one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "icd/opencl.hpp"

namespace clmimic {

struct HeardAnswer {
  cl_int status = CL_SUCCESS;
  std::string bytes;
};

using HeardAnswers = std::map<cl_uint, HeardAnswer>;

struct HeardFormats {
  cl_mem_flags access;
  cl_mem_object_type type;
  std::vector<cl_image_format> formats;
};

struct DeviceDescription {
  HeardAnswers answers;
  // Empty unless the device was in a context.
  std::vector<HeardFormats> image_formats;
};

struct PlatformDescription {
  HeardAnswers answers;
  std::vector<DeviceDescription> devices;
  // Whether each function that was asked for had an address.
  std::map<std::string, bool> functions;
  bool had_context = false;
};

using DriverDescription = std::vector<PlatformDescription>;

}  // namespace clmimic
