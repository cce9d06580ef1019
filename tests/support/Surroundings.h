#pragma once

#include <QString>

// What a test needs from the machine it runs on.
namespace lloydscope::test {

/// True if there is a usable GPU. Otherwise skips the running test or, with
/// LLOYDSCOPE_REQUIRE_GPU=1, fails it; the caller then returns. From initTestCase() that covers the
/// whole suite.
[[nodiscard]] bool haveGpu();

/// The path of `name` in the folder of public sample data that LLOYDSCOPE_TEST_DATA names. If it is
/// not there, skips the running test and returns an empty string; the caller then returns.
[[nodiscard]] QString publicData(const QString& name);

} // namespace lloydscope::test
