#pragma once

#include "app/jobs/Exporter.h"
#include "app/jobs/Session.h"

#include <QSignalSpy>
#include <QTemporaryDir>

namespace lloydscope::test {

/// A session as the window holds it, with a folder for its files and a list of its failures.
struct Desk {
    QTemporaryDir folder;
    Session session;
    Exporter exporter{session};
    QSignalSpy failed{&session, &Session::failed};
};

} // namespace lloydscope::test
