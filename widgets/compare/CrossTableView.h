#pragma once

#include "widgets/compare/CrossTableModel.h"

#include <QTableView>

namespace lloydscope {

/// Shows a CrossTableModel, with each group's colour beside its name.
class CrossTableView : public QTableView {
public:
    explicit CrossTableView(CrossTableModel* model);

    /// To the model's names and numbers, of which it measures only the first.
    void fitSections();
};

} // namespace lloydscope
