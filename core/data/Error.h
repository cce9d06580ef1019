#pragma once

#include <stdexcept>

namespace lloydscope {

/// A failure that a user can act on. The text is whole sentences in UTF-8: the cause, then the
/// remedy where there is one.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file's bytes are not text in the encoding that it was read with. Naming another may help.
class EncodingError : public Error {
public:
    using Error::Error;
};

/// Thrown by work that was cancelled before it had anything to return.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "Cancelled."; }
};

} // namespace lloydscope
