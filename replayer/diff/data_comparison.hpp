// Compares what was uploaded and read back, and follows each difference through memory to say what it led to.
//
// Programs upload junk into output buffers and padding. So an upload is judged when a kernel may read it, which is also
// when its type is known.
#pragma once

#include "replayer/diff/findings.hpp"

namespace clmimic::diff {

// Why some memory may differ, as in "the upload (#7 in A, #7 in B) differs". Null if there is no known reason.
using Cause = std::shared_ptr<const std::string>;

class DataComparison {
 public:
  explicit DataComparison(Session& session) : session_(session) {}

  // `cause` is how the steps themselves differ.
  void take_pair(const Step& a, const Step& b, Cause cause);
  // For a step that writes in one trace only.
  void taint_outputs(const Step& step, const std::function<Cause()>& cause);
  void finish();

 private:
  struct Upload {
    Blob a;
    Blob b;
    CallId call;
    CallPlace in_a;
    CallPlace in_b;
    // A write that no kernel is ever given is judged as plain bytes.
    bool awaits_judgement;
  };
  struct Taint {
    std::weak_ptr<Allocation> lifetime;
    Cause cause;
  };

  void note_uploads(const Step& a, const Step& b);
  void judge_unused_uploads();
  Cause compare_inputs(const Step& a, const Step& b, const MemoryUse& in_a, const MemoryUse& in_b);
  Cause compare_pieces(const Step& a, const Step& b, const MemoryUse& use, const Piece& in_a, const Piece& in_b);
  void compare_download(const Step& a, const Step& b, const Download& in_a, const Download& in_b);
  [[nodiscard]] Finding describe_result(const Step& a, const Step& b, const values::Difference& difference,
                                        const Side& typed_side, const Cause& cause) const;
  [[nodiscard]] std::string upload_text(const Upload& upload) const;

  [[nodiscard]] Cause cause_in(const MemoryUse& use) const;
  void set_cause(const MemoryUse& use, Cause cause);

  Session& session_;
  // Pairs of uploads that are not the same bytes, by the digest of A's.
  std::unordered_map<Digest, Upload, DigestHash> uploads_;
  std::vector<Digest> upload_order_;
  // What came of comparing two pieces, since the next launch is likely to read them again.
  std::unordered_map<Digest, Cause, DigestHash> judged_;
  std::unordered_map<const Allocation*, Taint> taints_;
  std::size_t taints_after_sweep_ = 0;
};

}  // namespace clmimic::diff
