#include "tests/sim/machine_code/pattern_kernel.hpp"

#include <fmt/format.h>

#include "tests/sim/random/dice.hpp"

namespace simtest {
namespace {

constexpr const char* opening = R"(
kernel void run(global uchar* in, global uchar* out, global ulong* sums, int number) {
  local ulong shared[256];
  ulong own[8];
  int x = get_local_id(0), y = get_local_id(1), item = y * get_local_size(0) + x, round = 0;
  size_t group = get_group_id(1) * get_num_groups(0) + get_group_id(0), id = get_global_id(0);
  uint noise = (item * 2654435761u + group) >> 9;
  ulong sum = item;
  out += group * 65536;
)";

class PatternWriter {
 public:
  explicit PatternWriter(std::uint64_t seed) : dice_(seed) {}

  PatternKernel write() {
    const Sizes local = dice_.pick<Sizes>(
        {{1, 1}, {5, 1}, {8, 8}, {16, 1}, {16, 16}, {24, 2}, {32, 2}, {48, 1}, {64, 1}, {100, 1}, {128, 1}, {256, 1}});
    const Sizes global{local[0] * dice_.pick({1, 3, 16}), local[1] * dice_.between(1, 2)};
    std::string source = opening;
    for (int count = 0; count < 4; ++count) {
      source += statement(0) + (dice_.percent(30) ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n" : "");
    }
    source += "sums[get_global_id(1) * get_global_size(0) + id] = sum + shared[item] + own[item % 8];\n}\n";
    return {source, global, local, static_cast<int>(dice_.between(1, 5))};
  }

 private:
  // A store's stays far inside its group's part of the output, or goes far outside all of it.
  std::string index(bool is_for_output) {
    const std::string varying = dice_.pick<const char*>({"x", "x", "item", "item", "y", "0", "2 * x", "3 * item",
                                                         "17 * x % 251", "17 * (x % 8)", "255 - item", "x / 2",
                                                         "noise % 97", "min(x, 9)", "(uint)x", "(int)(sum % 13)"});
    const std::string uniform = dice_.pick<const char*>({"0", "0", "1", "number", "4 * round", "(int)(group % 3)"});
    if (is_for_output) {
      return varying + " + " + uniform + (dice_.percent(5) ? " + (item == 3 ? 1 << 24 : 0)" : "");
    }
    return varying + " + " + uniform + dice_.pick<const char*>({"", "", "", "", " - 2", " + id", " + 0x7ffffff8"});
  }

  std::string access() {
    const auto [space, base] = dice_.pick<std::pair<std::string, std::string>>(
        {{"global", "in"}, {"global", "out"}, {"local", "shared"}, {"private", "own"}});
    const std::string element = dice_.pick<const char*>({"uchar", "ushort", "uint", "uint", "ulong"});
    const unsigned length = dice_.pick({1, 1, 1, 2, 3, 4, 8});
    const std::string type = length == 1 ? element : element + std::to_string(length);
    const char* skew = dice_.percent(8) ? "+ number" : "";
    const std::string at = index(base == "out") + (space == "private" && dice_.percent(80) ? " & 1" : "");
    const auto pointer_to = [&](const std::string& pointee) {
      return fmt::format("(({} {}*)(({} uchar*){} {}))", space, pointee, space, base, skew);
    };
    const bool is_packed = length > 1 && dice_.percent(50);
    if (base != "in" && dice_.percent(55)) {
      const std::string value = fmt::format("({})(({})(sum + {}))", type, element, dice_.below(1000));
      return is_packed ? fmt::format("vstore{}({}, {}, {});\n", length, value, at, pointer_to(element))
                       : fmt::format("{}[{}] = {};\n", pointer_to(type), at, value);
    }
    const std::string loaded = is_packed ? fmt::format("vload{}({}, {})", length, at, pointer_to(element))
                                         : fmt::format("{}[{}]", pointer_to(type), at);
    const std::string mixed = length == 1 ? "v" : fmt::format("v.s0 + 3 * v.s1 + 5 * v.s{}", length - 1);
    return fmt::format("{{ {} v = {}; sum = 31 * sum + {}; }}\n", type, loaded, mixed);
  }

  std::string condition() {
    return dice_.pick<const char*>({"x > 1", "item < 40", "item >= 16", "noise % 3 == 0", "number > 2", "y == 1",
                                    "(sum & 4) != 0", "group % 2 == 0", "round == 1"});
  }

  // It draws in a fixed order, which that of a call's arguments is not.
  std::string statement(int depth) {
    const unsigned kind = depth == 2 ? 0 : dice_.below(7);
    if (kind < 3) {
      return access();
    }
    std::string text;
    if (kind < 5) {
      text = "if (" + condition() + ") {\n";
    } else {
      const char* end = dice_.pick<const char*>({"number", "3", "noise % 4", "y + 1"});
      text = fmt::format("for (int round = 0; round < {}; ++round) {{\n", end);
    }
    text += statement(depth + 1);
    if (kind == 6) {
      text += "if (" + condition();
      text += dice_.pick<const char*>({") break;\n", ") continue;\n", ") sum += (ulong)sin((float)(sum % 7));\n"});
    }
    text += kind == 4 ? "} else {\n" : "";
    return text + statement(depth + 1) + "}\n";
  }

  random_kernels::Dice dice_;
};

}  // namespace

PatternKernel make_pattern_kernel(std::uint64_t seed) { return PatternWriter(seed).write(); }

}  // namespace simtest
