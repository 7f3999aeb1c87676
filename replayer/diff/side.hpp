// One of the two traces, and what is gathered of its devices while its calls are read.
#pragma once

#include <map>
#include <set>

#include "replayer/diff/step.hpp"
#include "replayer/model/model.hpp"
#include "traces/call_reader.hpp"

namespace clmimic::diff {

struct CallPlace {
  std::uint32_t process = 0;
  Serial serial = 0;
};

// The answers that a device and its platform gave, by query.
using Answers = std::map<cl_uint, std::string>;
// A function and its `param_name` or `device_type`.
using Query = std::pair<CallId, Word>;

struct Side {
  Side(std::string_view its_name, const std::string& path) : name(its_name), trace(path) {}

  // "#12 in A".
  [[nodiscard]] std::string label(CallPlace place) const;
  [[nodiscard]] std::string label(const Step& step) const { return label({step.process, step.serial}); }
  [[nodiscard]] bool is_svm_address(Word address) const;

  const std::string_view name;
  const Trace trace;
  // Why a process could not be read to its end.
  std::string damage;
  // The contents of some transfer are missing, as after `trim --drop-data`.
  bool lacks_data = false;

  // Each once, with its platform's answers among its own: those that were in a context, and the others.
  std::vector<Answers> used_devices;
  std::vector<Answers> idle_devices;
  // The program's own queries.
  std::set<Query> answered;
  std::map<Query, std::pair<cl_int, CallPlace>> refused;
  // The most that the program tried to use, by the query for the limit and the place in its answer.
  std::map<std::pair<cl_uint, std::size_t>, Word> demands;
  std::set<std::string, std::less<>> extensions_in_sources;
  // The sizes of the SVM allocations of the process being read, by their addresses.
  std::map<Word, Word> svm;
};

// Fills in a Side from one process's calls.
class Surveyor {
 public:
  Surveyor(Side& side, std::uint32_t process) : side_(side), process_(process) {}

  void hear(const RecordedCall& recorded, const Model& model, const Code& code);
  void finish();

 private:
  void hear_query(const RecordedCall& recorded);
  void hear_launch(const Call& call, const Model& model);
  void hear_source(std::string_view source);
  void demand(cl_uint limit, Word amount, std::size_t place = 0);

  Side& side_;
  std::uint32_t process_;
  // By handle, for platforms and devices.
  std::map<Word, Answers> answers_;
  std::vector<Word> devices_;
  std::vector<Word> used_;
};

}  // namespace clmimic::diff
