#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace lloydscope {

/// The option that would help with an error or a warning. Core knows it by its name alone, and each
/// front end spells it in its own words.
struct OptionHint {
    std::string option;     ///< "max-iterations". Empty for an argument that has no name.
    std::string value = {}; ///< What to give it, or an example; may be empty.
};

/// The hint as a part of a message, to follow the words that it belongs to. Messages stay strings
/// that can be joined. A literal may write it out: "Fill the gaps ⟦option missing mean⟧."
std::string optionHint(const OptionHint& hint);

/// Puts what `spell` makes of each hint into brackets, or leaves the hint out if that is empty.
/// Every message must pass through here before anyone sees it.
std::string spellHints(std::string_view message,
                       const std::function<std::string(const OptionHint&)>& spell);

std::string withoutHints(std::string_view message);

/// A failure that a user can act on. The text is whole sentences in UTF-8: the cause, then the
/// remedy where there is one, with its optionHint().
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
