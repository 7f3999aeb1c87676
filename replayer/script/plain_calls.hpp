// The steps for calls that are no command, no wait and no part of making a program.
#pragma once

#include "replayer/script/commands.hpp"

namespace clmimic::script {

class PlainCalls {
 public:
  PlainCalls(Stage& stage, LentMemory& lent, Commands& commands)
      : stage_(stage), draft_(stage.draft), lent_(lent), commands_(commands) {}

  void write(const RecordedCall& recorded);

 private:
  void write_query(const RecordedCall& recorded);
  void write_creation(const RecordedCall& recorded);
  void make_kernels_by_name(const RecordedCall& recorded);
  void make_context_later(const RecordedCall& recorded);
  void write_release(const RecordedCall& recorded);
  void write_other(const RecordedCall& recorded);
  static void refuse_unrecorded(const Call& call);

  Stage& stage_;
  Draft& draft_;
  LentMemory& lent_;
  Commands& commands_;
};

}  // namespace clmimic::script
