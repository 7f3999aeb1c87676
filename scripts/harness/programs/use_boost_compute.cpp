// Runs the Boost.Compute algorithms that the argument names, and checks them against the standard library's.

#define CL_TARGET_OPENCL_VERSION 300

#include <algorithm>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <iostream>
#include <map>
#include <numeric>
#include <random>

namespace {

namespace compute = boost::compute;
using compute::lambda::_1;
using Host = std::vector<int>;
using Device = compute::vector<int>;

bool holds(const Device& device, const Host& expected) {
  Host actual(device.size());
  compute::copy(device.begin(), device.end(), actual.begin());
  return actual == expected;
}

bool reduce(Host& host, Device& device) {
  int sum = 0;
  compute::reduce(device.begin(), device.end(), &sum);
  return sum == std::accumulate(host.begin(), host.end(), 0) &&
         *compute::max_element(device.begin(), device.end()) == *std::max_element(host.begin(), host.end()) &&
         compute::count(device.begin(), device.end(), 7) == std::size_t(std::count(host.begin(), host.end(), 7));
}

bool scan(Host& host, Device& device) {
  compute::inclusive_scan(device.begin(), device.end(), device.begin());
  std::partial_sum(host.begin(), host.end(), host.begin());
  return holds(device, host);
}

bool sort(Host& host, Device& device) {
  compute::sort(device.begin(), device.end());
  std::sort(host.begin(), host.end());
  if (!holds(device, host)) {
    return false;
  }
  // With a comparison of its own it merges, where the first was a radix sort.
  BOOST_COMPUTE_FUNCTION(bool, has_lower_digit, (int a, int b), { return (a & 15) < (b & 15); });
  compute::stable_sort(device.begin(), device.end(), has_lower_digit);
  std::stable_sort(host.begin(), host.end(), [](int a, int b) { return (a & 15) < (b & 15); });
  return holds(device, host);
}

bool filter(Host& host, Device& device) {
  compute::transform(device.begin(), device.end(), device.begin(), _1 / 300);
  device.erase(compute::remove_if(device.begin(), device.end(), _1 == 1), device.end());
  device.erase(compute::unique(device.begin(), device.end()), device.end());
  std::transform(host.begin(), host.end(), host.begin(), [](int value) { return value / 300; });
  host.erase(std::remove(host.begin(), host.end(), 1), host.end());
  host.erase(std::unique(host.begin(), host.end()), host.end());
  return holds(device, host);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)(Host&, Device&)> topics{
      {"reduce", reduce}, {"scan", scan}, {"sort", sort}, {"filter", filter}};
  std::mt19937 random;
  Host host(100'003);
  std::generate(host.begin(), host.end(), [&] { return static_cast<int>(random() % 2001) - 1000; });
  Device device(host.begin(), host.end());
  const bool is_right = argc == 2 && topics.at(argv[1])(host, device);
  std::cout << (is_right ? "right\n" : "wrong\n");
  return is_right ? 0 : 1;
}
