#pragma once

#include "core/cpu/DirectScreen.h"
#include "core/cpu/IntegerScreen.h"

namespace lloydscope::cpu {

/// The screens of a matrix, which seeding and iterating use in turn.
struct Screens {
    DirectScreen direct;
    std::unique_ptr<IntegerScreen> integer = nullptr; ///< Null where it would not help.

    void resizePoints(int count) {
        direct.resizePoints(count);
        if (integer)
            integer->resizePoints(count);
    }

    void setPoint(int index, const float* values) {
        direct.setPoint(index, values);
        if (integer)
            integer->setPoint(index, values);
    }
};

} // namespace lloydscope::cpu
