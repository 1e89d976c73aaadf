#pragma once

#include <string>

namespace loup {

/// `requested`, or for 0 the value of OMP_NUM_THREADS, or else the usable cores.
int wanted_threads(int requested);

/// Lets a helper thread use every core. When OpenMP binds its threads, a new one would otherwise
/// share the one core of the thread that started it.
void unbind_this_thread();

/// How OpenMP binds its threads, in words.
std::string thread_binding();

}  // namespace loup
