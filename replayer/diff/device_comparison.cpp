#include "replayer/diff/device_comparison.hpp"

#include <sstream>

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "traces/call_text.hpp"

namespace clmimic::diff {
namespace {

constexpr auto identity = std::to_array<cl_uint>({CL_DEVICE_NAME, CL_PLATFORM_NAME, CL_DRIVER_VERSION, CL_DEVICE_TYPE,
                                                  CL_DEVICE_VERSION, CL_DEVICE_OPENCL_C_VERSION});

// The limits that most often make a program fail on another machine.
constexpr auto main_limits = std::to_array<cl_uint>(
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_MAX_WORK_ITEM_SIZES, CL_DEVICE_LOCAL_MEM_SIZE,
     CL_DEVICE_MAX_MEM_ALLOC_SIZE, CL_DEVICE_GLOBAL_MEM_SIZE, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
     CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_MEM_BASE_ADDR_ALIGN, CL_DEVICE_ADDRESS_BITS, CL_DEVICE_IMAGE_SUPPORT});

std::string_view answer_to(const Answers& device, cl_uint query) {
  const auto found = device.find(query);
  return found == device.end() ? std::string_view() : found->second;
}

std::string text_of(const Answers& device, cl_uint query) {
  if (!device.contains(query)) {
    return "unknown";
  }
  RecordedCall asked;
  asked.call = Call(CallId::clGetDeviceInfo, {0, query, 0, 1});
  const std::size_t answer = asked.call.spec().index_of(Role::array_out);
  asked.call.append_bytes(answer, device.at(query));
  return CallPrinter().print(asked).arguments[answer].second;
}

std::set<std::string> extensions_of(const Answers& device) {
  std::istringstream words(std::string(answer_to(device, CL_DEVICE_EXTENSIONS)).c_str());
  return {std::istream_iterator<std::string>(words), {}};
}

// The first few names.
std::string brief_list(std::vector<std::string> names) {
  constexpr std::size_t max_shown = 6;
  constexpr std::size_t max_length = 80;
  const std::size_t more = names.size() - std::min(names.size(), max_shown);
  names.resize(names.size() - more);
  std::ranges::for_each(names, [](std::string& name) { name = printable(name.substr(0, max_length)); });
  return fmt::format("{}{}", fmt::join(names, ", "), more != 0 ? fmt::format(" and {} more", more) : "");
}

class DeviceComparison {
 public:
  DeviceComparison(Session& session, const Answers& a, const Answers& b) : session_(session), a_(a), b_(b) {
    for (const Answers* device : {&a, &b}) {
      for (const cl_uint query : std::views::keys(*device)) {
        if (answer_to(a, query) != answer_to(b, query)) {
          differing_.insert(query);
        }
      }
    }
  }

  void run() {
    differing_.erase(CL_DEVICE_EXTENSIONS);
    differing_.erase(CL_DEVICE_EXTENSIONS_WITH_VERSION);
    std::ranges::for_each(identity, [&](cl_uint query) { add(query, ""); });
    add_exceeded_limits(session_.a, b_, "B");
    add_exceeded_limits(session_.b, a_, "A");
    add_exceeded_limits(session_.a, a_, "A");
    add_exceeded_limits(session_.b, b_, "B");
    // A program that lists every property has asked for none in particular.
    constexpr std::ptrdiff_t most_of_interest = 12;
    const std::vector<cl_uint> all(differing_.begin(), differing_.end());
    if (std::ranges::count_if(all, [&](cl_uint query) { return was_asked(query); }) <= most_of_interest) {
      for (const cl_uint query : all | std::views::filter([&](cl_uint each) { return was_asked(each); })) {
        add(query, "the program asks for it");
      }
    }
    std::ranges::for_each(main_limits, [&](cl_uint query) { add(query, ""); });
    add_extensions("A", extensions_of(a_), extensions_of(b_));
    add_extensions("B", extensions_of(b_), extensions_of(a_));
    add_the_rest();
  }

 private:
  [[nodiscard]] bool was_asked(cl_uint query) const {
    const Query asked{CallId::clGetDeviceInfo, query};
    return session_.a.answered.contains(asked) || session_.b.answered.contains(asked);
  }

  void add(cl_uint query, const std::string& remark) {
    if (differing_.erase(query) == 0) {
      return;
    }
    Finding::Values values{constant_name(query), text_of(a_, query), text_of(b_, query)};
    const std::string summary = fmt::format("{} is {} in A and {} in B{}", values.name, values.a, values.b,
                                            remark.empty() ? "" : ": " + remark);
    session_.findings.add({.sort = Sort::device, .summary = summary, .values = std::move(values)});
  }

  void add_exceeded_limits(const Side& user, const Answers& device, std::string_view device_name) {
    for (const auto& [limit, amount] : user.demands) {
      const auto& [query, place] = limit;
      if (device.contains(query) && amount > load<Word>(device.at(query), place)) {
        add(query, query == CL_DEVICE_IMAGE_SUPPORT
                       ? "the program uses images"
                       : fmt::format("the program uses {}, more than {} allows", amount, device_name));
      }
    }
  }

  void add_extensions(std::string_view name, const std::set<std::string>& own, const std::set<std::string>& others) {
    std::vector<std::string> extra;
    std::ranges::set_difference(own, others, std::back_inserter(extra));
    if (extra.empty()) {
      return;
    }
    const auto is_in_sources = [&](const std::string& extension) {
      return session_.a.extensions_in_sources.contains(extension) ||
             session_.b.extensions_in_sources.contains(extension);
    };
    const std::string all = printable(fmt::to_string(fmt::join(extra, " ")));
    const auto unused = std::ranges::partition(extra, is_in_sources);
    std::sort(extra.begin(), unused.begin());
    std::ranges::sort(unused);
    Finding finding{.sort = Sort::device,
                    .summary = fmt::format("extensions only in {}: {}", name, brief_list(extra)),
                    .values = Finding::Values{"CL_DEVICE_EXTENSIONS", name == "A" ? all : "", name == "A" ? "" : all}};
    if (unused.begin() != extra.begin()) {
      finding.details.push_back("the program's sources use " + brief_list({extra.begin(), unused.begin()}));
    }
    session_.findings.add(std::move(finding));
  }

  // Few are worth a line each.
  void add_the_rest() {
    constexpr std::size_t most_in_full = 4;
    const std::vector<cl_uint> rest(differing_.begin(), differing_.end());
    if (rest.size() <= most_in_full) {
      std::ranges::for_each(rest, [&](cl_uint query) { add(query, ""); });
      return;
    }
    session_.findings.add(
        {.sort = Sort::device, .summary = fmt::format("{} other properties differ; --json lists them", rest.size())});
    for (const cl_uint query : rest) {
      session_.other_properties.push_back({constant_name(query), text_of(a_, query), text_of(b_, query)});
    }
  }

  Session& session_;
  const Answers& a_;
  const Answers& b_;
  std::set<cl_uint> differing_;
};

const std::vector<Answers>& devices_of(const Side& side) {
  return side.used_devices.empty() ? side.idle_devices : side.used_devices;
}

std::vector<const Answers*> unshared_devices(const Side& side, const Side& other) {
  std::vector<const Answers*> devices;
  for (const Answers& device : devices_of(side)) {
    if (std::ranges::count(devices_of(other), device) == 0) {
      devices.push_back(&device);
    }
  }
  return devices;
}

}  // namespace

void compare_devices(Session& session) {
  const auto in_a = unshared_devices(session.a, session.b);
  const auto in_b = unshared_devices(session.b, session.a);
  for (std::size_t index = 0; index < std::max(in_a.size(), in_b.size()); ++index) {
    if (index < std::min(in_a.size(), in_b.size())) {
      DeviceComparison(session, *in_a[index], *in_b[index]).run();
      continue;
    }
    const bool is_in_a = index < in_a.size();
    session.findings.add(
        {.sort = Sort::device,
         .summary = fmt::format("device {} is only in {}", text_of(*(is_in_a ? in_a : in_b)[index], CL_DEVICE_NAME),
                                is_in_a ? "A" : "B")});
  }
}

}  // namespace clmimic::diff
