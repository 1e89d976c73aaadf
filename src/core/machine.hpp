#pragma once

#include <string>
#include <string_view>

namespace loup {

/// The cores that this process may use, given its affinity mask and its cgroup's CPU quota.
int usable_cores();

/// The bytes that this process may use, given the RAM, its cgroup and its resource limits.
double usable_memory();

/// Roughly what a run needs, for refusing a count before anything else is known.
inline constexpr double kRunBytesPerParticle = 200;
inline constexpr double kRunBytesPerBond = 200;

/// Throws InputError if `bytes` exceed usable_memory(). Call it before allocating.
/// `what` starts the message, as in "start.data:3: 1e12 atoms".
void require_memory(double bytes, std::string_view what);

/// Tells require_memory() that this machine holds only the fraction `share` of any size that it is
/// asked about, because ranks on other machines hold the rest.
void set_share_of_memory(double share);

/// The most memory that this process has held so far, in bytes.
double peak_memory();

/// The processor's model name.
std::string cpu_name();

/// A size for people, such as "1.5 GB".
std::string format_bytes(double bytes);

}  // namespace loup
