#pragma once

#include "core/data/ReadOptions.h"

#include <QString>

#include <exception>

namespace lloydscope {

/// A way to read a file that may get past an error.
struct ReadOffer {
    QString label;
    /// Only the option that is offered is set.
    ReadOptions reading;
};

/// None unless `failure` says that the file leaves open how it is to be read. It may be null.
std::vector<ReadOffer> offersFor(const std::exception_ptr& failure);

} // namespace lloydscope
