#pragma once

#include <stdexcept>

namespace loup {

/// Base of everything that loup throws. The message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad input, found before any step. The program exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A failure while running, such as a blow-up or a full disk. The program exits with status 1.
class RunError : public Error {
 public:
  using Error::Error;
};

}  // namespace loup
