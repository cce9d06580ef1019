#pragma once

#include "core/io/Catalogue.h"
#include "core/io/Layout.h"

namespace lloydscope {

/// What the listing learns about an entry that matters only to the choice among them.
struct Standing {
    Prominence prominence = Prominence::Ordinary;
    bool isRepeat = false;     ///< A second name for another entry.
    bool isLooseGroup = false; ///< Datasets that happen to be equally long.
    bool hasFields = false;    ///< Its content is listed as further entries.
};

/// Sets `likeliest` and `likeliestIsObvious`, given one standing per entry.
void chooseLikeliest(Catalogue& catalogue, const std::vector<Standing>& standings);

} // namespace lloydscope
