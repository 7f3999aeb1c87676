// The `write-source` and `unwaited-read` checks: the non-blocking transfers whose end the program has yet to learn of.
//
// A write's source is compared with what it held when the write could first start. A read copies its bytes when it
// runs, and then has them, or a sample of them, swapped for junk until the program learns of it. So nothing depends on
// the read's source afterwards, and junk that is still intact shows that the target is still the read's to write.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

inline std::atomic<bool> is_any_transfer_kept = false;
// With no lock. It can't change meanwhile for a transfer that is ordered with the caller.
inline bool has_host_transfers() { return is_any_transfer_kept.load(std::memory_order_relaxed); }

// Sets the command's flags. Hold no lock.
void note_what_is_lent(Command& command, Accesses accesses);
// These are for one that lends something. `watches_now` is for one that lags, but that nothing else holds back.
void transfer_enqueued(const StateLock& lock, Command& command, bool starts_now, bool watches_now);
void transfer_starts(const StateLock& lock, Command& command);
void read_ended(const StateLock& lock, Command& command, bool has_succeeded);

// Before a command uses these bytes, or any: reads are delivered, and sources are compared.
void settle_transfers(const StateLock& lock, Turn user, const CommandAccess& access);
void settle_all_transfers(const StateLock& lock);
// After the program has learnt something.
void finish_known_transfers(const StateLock& lock);
// The simulator's own memory, which a map or SVM may have given to the program, is being freed.
void forget_transfers(const StateLock& lock, const Region& bytes);
// In a forked child, which need not wait for its parent's reads.
void disown_transfers();

// The current call takes these bytes from the program. Hold no lock.
void check_not_read_early(const void* bytes, std::size_t size);
// The same for the source of a write, which may well be the target of an earlier read.
void check_no_junk_in(const Region& source);
// After the program's last release. Hold no lock.
void check_reads_of_released(Queue& queue);

}  // namespace clmimic::sim
