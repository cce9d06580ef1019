#pragma once

#include <stdexcept>

namespace lloydscope {

/// A failure that a user can act on. The text is whole sentences in UTF-8: the cause, then the
/// remedy where there is one.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Thrown by work that was cancelled before it had anything to return.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "Cancelled."; }
};

} // namespace lloydscope
