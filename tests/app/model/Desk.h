#pragma once

#include "app/model/Model.h"

#include <QSignalSpy>
#include <QTemporaryDir>

namespace lloydscope::test {

/// A model as the window holds it, with a folder for its files and a list of its failures.
struct Desk {
    QTemporaryDir folder;
    Model model;
    QSignalSpy failed{&model.activity, &Activity::failed};
};

} // namespace lloydscope::test
