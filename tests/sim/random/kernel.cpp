#include "tests/sim/random/kernel.hpp"

#include "tests/sim/random/draft.hpp"
#include "tests/sim/random/statements.hpp"

namespace random_kernels {
namespace {

using Access = Place::Access;
using Kind = Type::Kind;

constexpr std::string_view prelude_text = R"(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define NO_NAN(type, x) ((x) == (x) ? (x) : (type)(0))
#define BOTH_HALVES(x) ((x) ^ (x) >> 32)
#define ID(d) (get_global_id(d) - get_global_offset(d))
#define GLOBAL_INDEX (ID(0) + get_global_size(0) * (ID(1) + get_global_size(1) * ID(2)))
#define LOCAL_INDEX (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define PARAMETERS(Record) global const uint* in, constant uint* table, global uint* rows, global uint* columns, \
    global uint* counters, global Record* records, local uint* shared, uint first, uint second
#define ARGUMENTS in, table, rows, columns, counters, records, shared, first, second, tallies
typedef union { uint words[4]; uchar bytes[16]; short shorts[8]; ulong longs[2]; uint4 vector; } Overlay;
uint fold2(uint2 v) { return v.x * 31 + v.y; }
uint fold3(uint3 v) { return fold2(v.xy) * 31 + v.z; }
uint fold4(uint4 v) { return fold2(v.lo * 37 + v.hi); }
uint fold8(uint8 v) { return fold4(v.lo * 41 + v.hi); }
uint fold16(uint16 v) { return fold8(v.lo * 43 + v.hi); }
)";

constexpr const char* opening[] = {
    "uint id = GLOBAL_INDEX;\n",
    "uint lid = LOCAL_INDEX;\n",
    "uint items = get_global_size(0) * get_global_size(1) * get_global_size(2);\n",
    "uint group = get_local_size(0) * get_local_size(1) * get_local_size(2);\n",
    "global uint* row = rows + id * 8;\n",
    "uint jumps = 0;\n",
};

constexpr const char* uniform_inputs[] = {
    "first",
    "first",
    "second",
    "second",
    "(uint)get_group_id(0)",
    "(uint)get_group_id(1)",
    "(uint)get_num_groups(0)",
    "group",
    "in[@i % 4096]",
    "in[@n]",
    "table[@i % 64]",
    "in[get_group_id(0) + get_group_id(2)]",
};

constexpr const char* varying_inputs[] = {
    "id",
    "id",
    "lid",
    "(uint)get_global_id(0)",
    "(uint)get_global_id(1)",
    "(uint)get_local_id(0)",
    "(uint)get_local_id(2)",
    "in[id]",
    "in[id + @n]",
    "in[id * 3 + first]",
    "in[items - id]",
    "in[(int)get_global_id(0) + 64 * (int)get_local_id(1)]",
    "in[(uchar)(id + 250)]",
    "table[lid]",
    "row[@i % 8]",
    "columns[@n % 8 * items + id]",
};

void choose_range(Dice& dice, RandomKernel& kernel) {
  kernel.dimensions = dice.pick({1U, 1U, 1U, 2U, 2U, 3U});
  do {
    for (unsigned axis = 0; axis < kernel.dimensions; ++axis) {
      kernel.local_size[axis] = kernel.dimensions == 1 ? dice.pick({1, 2, 3, 7, 16, 17, 32, 33, 48, 64, 100, 128, 256})
                                                       : dice.pick({1, 1, 2, 3, 4, 5, 8, 16, 32});
      kernel.global_size[axis] = kernel.local_size[axis] * dice.pick({1, 2, 2, 3, 5, 19});
      kernel.offset[axis] = dice.percent(25) ? dice.below(40) : 0;
    }
  } while (kernel.group_size() > 256 || kernel.work_items() > (kernel.seed % 8 == 0 ? most_work_items : 300));
}

class KernelWriter {
 public:
  KernelWriter(Dice& dice, std::string name)
      : dice_(dice),
        expressions_(dice),
        name_(std::move(name)),
        record_("Record_" + name_),
        has_barriers_(dice.percent(35)),
        fields_{expressions_.any_type(), expressions_.any_type()} {}

  std::string write() {
    std::string text = "typedef struct { char tag; " + fields_[0].name() + " one; uint word; " + fields_[1].name() +
                       " many[3]; } " + record_ + ";\n";
    for (unsigned count = dice_.pick({0U, 0U, 1U, 2U}); count > 0; --count) {
      text += removable(helper());
    }
    return text + kernel();
  }

 private:
  std::string helper() {
    const std::string name = name_ + "_helper" + std::to_string(helpers_.size());
    const Type result = dice_.pick(fields_);
    const bool has_barriers = has_barriers_ && dice_.percent(40);
    begin_function();
    add("given", result, Access::address);
    add("(*lent)", uint_type, Access::address);
    add_record("copy");
    add_record("(*borrowed)");
    std::string text = result.name() + " " + name + "(" + result.name() + " given, uint* lent, " + record_ + " copy, " +
                       record_ + "* borrowed, PARAMETERS(" + record_ + "), local uint* tallies) {\n";
    text += variables(result);
    text +=
        statements({"return @T;\n", result, has_barriers, records_, helpers_}, static_cast<int>(dice_.between(2, 10)));
    text += expressions_.expand("return @T;\n}\n", result);
    helpers_.push_back({name + "(@T, @&, several[@i % 2], chosen, ARGUMENTS)", result, has_barriers});
    return text;
  }

  std::string kernel() {
    begin_function();
    std::string text = "kernel void " + name_ + "(PARAMETERS(" + record_ + ")) {\nlocal uint tallies[4];\n";
    if (has_barriers_) {
      text +=
          "for (uint i = 0; i < 4 && LOCAL_INDEX == 0; ++i) tallies[i] = 0;\n"
          "shared[LOCAL_INDEX] = in[GLOBAL_INDEX];\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
    }
    text += variables(uint_type);
    text += statements({"return;\n", uint_type, has_barriers_, records_, helpers_}, dice_.pick({6, 12, 20, 30, 45}));
    if (has_barriers_) {
      text += removable("barrier(CLK_LOCAL_MEM_FENCE);\nrow[0] += tallies[lid % 4];\n");
    }
    // Some variables are left out, so that they die early.
    for (const Place& place : expressions_.places) {
      if (place.access != Access::read && dice_.percent(85)) {
        const std::string value = Expressions::digest(expressions_.expand(place.text, place.type), place.type);
        text += removable("row[" + std::to_string(dice_.below(own_words)) + "] += " + value + ";\n");
      }
    }
    return text + "}\n";
  }

  void begin_function() {
    expressions_.places.clear();
    records_.clear();
    for (const char* input : uniform_inputs) {
      expressions_.places.push_back({input, uint_type, Access::read, true});
    }
    for (const char* input : varying_inputs) {
      add(input, uint_type, Access::read);
    }
    add("((global const uchar*)in)[id + @n]", {Kind::unsigned_integer, 8}, Access::read);
    add("((global const short*)in)[id]", {Kind::signed_integer, 16}, Access::read);
    add("((global const long*)in)[@i % 512]", {Kind::signed_integer, 64}, Access::read);
    for (unsigned count = 0; count < 2; ++count) {
      if (const Type type = expressions_.any_type(); type.is_vector() && !type.is_floating()) {
        add("vload" + std::to_string(type.length) + "(id % 64, (global const " + type.with_length(1).name() +
                "*)in + @n)",
            type, Access::read);
      }
    }
    if (has_barriers_) {
      for (const char* word : {"shared[@i % group]", "shared[lid]", "shared[(lid + 1) % group]", "shared[0]",
                               "shared[group - 1 - lid]", "shared[lid / 2]"}) {
        expressions_.places.push_back({word, uint_type, Access::read, false, true});
      }
    }
  }

  std::string statements(Surroundings surroundings, int size) {
    Statements statements(dice_, expressions_, std::move(surroundings));
    const std::string body = statements.body(size);
    expressions_.limits = {};
    return statements.declarations() + body;
  }

  void add(std::string text, Type type, Access access) {
    expressions_.places.push_back({std::move(text), type, access});
  }

  void add_record(const std::string& text, Access access = Access::address) {
    records_.push_back(text);
    add(text + ".word", uint_type, access);
    add(text + ".one", fields_[0], access);
    add(text + dice_.pick({".many[@i % 3]", ".many[@n % 3]"}), fields_[1], access);
  }

  std::string declare(const std::string& pattern, Type type = uint_type, unsigned percent_uniform = 35) {
    expressions_.limits = {dice_.percent(percent_uniform), false};
    return removable(expressions_.expand(pattern, type));
  }

  // All are declared at the top and given values, so that a jump may go anywhere.
  std::string variables(Type needed) {
    std::string text;
    for (const char* line : opening) {
      text += removable(line);
    }
    text += removable("uint slot = 0;\n");
    for (const std::string name : {"u0", "u1"}) {
      text += declare("uint " + name + " = @i;\n", uint_type, 100);
      expressions_.places.insert(expressions_.places.end(), 2, {name, uint_type, Access::read, true});
    }
    for (unsigned index = 0, count = dice_.between(3, 8); index < count; ++index) {
      const Type type = index == 0 ? uint_type : index == 1 ? needed : expressions_.any_type();
      const std::string name = "v" + std::to_string(index);
      text += declare("$T " + name + " = @T;\n", type);
      // A variable whose address is never taken is sure to live in registers.
      expressions_.places.insert(expressions_.places.end(), 2,
                                 {name, type, index == 0 ? Access::address : Access::write});
    }
    text += arrays();
    text += aggregates();
    return text + pointers();
  }

  std::string arrays() {
    std::string text = declare("uint words[4] = {@i, @i, @n};\n");
    add("words[@n % 4]", uint_type, Access::address);
    for (unsigned index = dice_.below(3); index > 0; --index) {
      const Type type = expressions_.any_type();
      const std::string name = "a" + std::to_string(index);
      const std::string length = std::to_string(dice_.pick({1, 2, 3, 5, 8, type.is_vector() ? 4 : 40}));
      std::string pattern = "$T " + name;
      pattern.append("[").append(length).append("]");
      if (dice_.percent(50)) {
        pattern += dice_.percent(50) ? " = {@T};\n" : " = {@L};\n";
      } else {
        pattern.append(";\nfor (int i = 0; i < ").append(length).append("; ++i) ").append(name);
        pattern += "[i] = i % 2 ? @T : ($T)(i);\n";
      }
      text += declare(pattern, type);
      const std::string modulus = " % " + length + "]";
      add(std::string(name).append("[@n").append(modulus), type, Access::write);
      if (dice_.percent(60)) {
        add(std::string(name).append("[@i").append(modulus), type, Access::address);
      }
    }
    return text;
  }

  std::string aggregates() {
    const std::string one = expressions_.expand("@T", fields_[0]);
    std::string text = declare(record_ + " r0 = {1, " + one + ", @i, {@T, @L}};\n", fields_[1]);
    text += removable(record_ + " several[2] = {r0, r0};\n");
    text += removable(record_ + "* chosen = &r0;\n");
    add_record("r0");
    records_.emplace_back("several[@n % 2]");
    if (dice_.percent(40)) {
      add_record(dice_.pick({"several[@i % 2]", "(*chosen)"}));
    }
    if (dice_.percent(20)) {
      text += removable("global " + record_ + "* stored = records + id;\n*stored = r0;\n");
      add_record("(*stored)", Access::write);
    }
    if (dice_.percent(30)) {
      text += declare("Overlay overlay = {{@i, @i, @i, @i}};\n");
      add("overlay.words[@i % 4]", uint_type, Access::write);
      add("overlay.bytes[@i % 16]", {Kind::unsigned_integer, 8}, Access::write);
      add("overlay.shorts[@n % 8]", {Kind::signed_integer, 16}, Access::write);
      add("overlay.longs[@n % 2]", {Kind::unsigned_integer, 64}, Access::write);
      add("overlay.vector", uint_type.with_length(4), Access::write);
    }
    return text;
  }

  std::string pointers() {
    std::string text = removable("uint* p = &v0;\n") + removable("uint* pointers[2] = {&v0, words};\n") +
                       removable("global uint* own = row;\n") + removable("global const uint* source = in;\n");
    for (const char* pointer : {"(*p)", "(*pointers[@i % 2])"}) {
      if (dice_.percent(40)) {
        add(pointer, uint_type, Access::address);
      }
    }
    add("(*own)", uint_type, Access::write);
    add("source[@n]", uint_type, Access::read);
    return text;
  }

  Dice& dice_;
  Expressions expressions_;
  std::string name_;
  std::string record_;
  bool has_barriers_;
  std::array<Type, 2> fields_;
  std::vector<Helper> helpers_;
  // Of the function being written.
  std::vector<std::string> records_;
};

}  // namespace

std::string_view prelude() { return prelude_text; }

RandomKernel generate_kernel(std::uint64_t seed) {
  Dice dice(seed);
  RandomKernel kernel;
  kernel.seed = seed;
  choose_range(dice, kernel);
  kernel.numbers = {dice.below(8), static_cast<std::uint32_t>(dice.bits())};
  kernel.draft = KernelWriter(dice, kernel.name()).write();
  return kernel;
}

}  // namespace random_kernels
