#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

namespace loup::python {

/// Lets other Python threads run for as long as it lives.
///
/// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which
/// aborts the process inside pybind11's gil_scoped_release. Here such a thread sleeps instead.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

}  // namespace loup::python
