// Which of a driver's platforms and devices stand for the recorded ones.
#pragma once

#include <map>

#include "replayer/rerun/board.hpp"
#include "replayer/script/step.hpp"

namespace clmimic::rerun {

class Devices {
 public:
  Devices(const Job& job, const std::vector<RealPlatform>& platforms);

  // Throws a Failure if there is no device at all.
  Word choose(const script::Find& wanted);
  // As in "'NVIDIA H100' (NVIDIA CUDA)".
  [[nodiscard]] std::string name_of(Word device) const;

 private:
  struct Device {
    Word handle = 0;
    std::string name;
    bool is_gpu = false;
    bool is_taken = false;
  };
  struct Platform {
    Word handle = 0;
    std::string name;
    std::vector<Device> devices;
  };

  Word choose_platform(const script::Find& wanted);
  Word choose_device(const script::Find& wanted);

  const bool prefers_gpu_;
  std::vector<Platform> platforms_;
  // By the recorded platform's number.
  std::map<std::uint64_t, Platform*> chosen_;
};

}  // namespace clmimic::rerun
