#pragma once

#include "core/base/Error.h"

#include <QTest>

namespace lloydscope::test {

/// The text of the error that `work` throws.
template <typename Thrown = Error, typename Work>
QString errorOf(const Work& work) {
    try {
        work();
    } catch (const Thrown& error) {
        return error.what();
    }
    return "(no error)";
}

} // namespace lloydscope::test

/// Verifies that a QString contains `words`, and shows it if not.
#define VERIFY_SAYS(text, words)                                                                   \
    do {                                                                                           \
        const QString& said = text;                                                                \
        QVERIFY2(said.contains(words), qPrintable(said));                                          \
    } while (false)

/// Verifies that an expression throws an Error whose text contains `words`.
#define VERIFY_REFUSES(expression, words)                                                          \
    VERIFY_SAYS(lloydscope::test::errorOf([&] { expression; }), words)
