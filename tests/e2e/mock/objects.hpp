// The mock driver's objects, and what its entry points share. It is meant for programs with one thread.
#pragma once

#include <CL/cl_icd.h>

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "features.hpp"

namespace mock {

using Bytes = std::vector<unsigned char>;

extern const cl_icd_dispatch dispatch_table;

// One type serves every kind of handle. Queries are answered from `info`, whose keys never clash between kinds.
struct Object {
  template <class Value>
  Object& set(cl_uint name, const Value& value) {
    const auto* first = reinterpret_cast<const unsigned char*>(&value);
    info[name].assign(first, first + sizeof value);
    return *this;
  }
  Object& set_text(cl_uint name, std::string_view text);

  template <class Handle>
  Handle as() {
    return reinterpret_cast<Handle>(this);
  }

  const cl_icd_dispatch* dispatch = &dispatch_table;
  int references = 1;
  std::map<cl_uint, Bytes> info;
  Object* parent = nullptr;
  std::function<void()> on_destruction;

  std::vector<Object*> devices;             // Of a platform.
  cl_device_type type = 0;                  // Of a device.
  std::function<void(const char*)> notify;  // Of a context.
  Bytes bytes;                              // Of a buffer.
  cl_uint amount = 0;                       // Of a program.
  Object* argument = nullptr;               // Of a kernel.
};

// Objects are never freed, so that a stale handle is refused and cannot come to mean another object.
Object& new_object(Object* parent = nullptr);
// Null unless this driver made the handle and it is still alive.
Object* find(const void* handle);

const std::vector<Object*>& platforms();

// The error that MOCK_FAULT asks of this call, if any. It may not return.
cl_int fault(std::string_view call);

}  // namespace mock
