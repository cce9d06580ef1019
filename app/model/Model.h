#pragma once

#include "app/model/Annotator.h"
#include "app/model/Curator.h"
#include "app/model/Exporter.h"
#include "app/model/Mapper.h"
#include "app/model/Sweeper.h"

namespace lloydscope {

/// The parts of one window's model. Each refers only to those before it. They are used, and their
/// signals arrive, on the thread that made them. Destroying them finishes an export, and abandons
/// all other work.
struct Model {
    Scheduler scheduler;
    Activity activity{scheduler};
    Document document{scheduler, activity};
    ViewState viewState{scheduler, document};
    UndoStack undoStack;
    Curator curator{document, undoStack};
    Annotator annotator{document, viewState, undoStack};
    SourceBrowser browser{activity, document};
    Loader loader{activity, document, browser, viewState};
    Mapper mapper{scheduler, document};
    Exporter exporter{scheduler, document, browser, viewState, mapper};
    Sweeper sweeper{scheduler, activity, document, browser, loader};
};

} // namespace lloydscope
