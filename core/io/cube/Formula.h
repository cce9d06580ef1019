#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lloydscope::cube {

/// The value of a name in a formula, if it has one.
using Variables = std::function<std::optional<double>(const std::string& name)>;

/// Works out arithmetic as Python writes it, with the common functions of one argument. Throws
/// hdf5::Failure for anything else.
double evaluate(const std::string& formula, const Variables& variables);

} // namespace lloydscope::cube
