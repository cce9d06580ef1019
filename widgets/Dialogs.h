#pragma once

#include "core/matrix/RowMap.h"

#include <QString>

#include <functional>
#include <vector>

class QDialog;
class QPushButton;
class QWidget;

namespace lloydscope {

/// The row of buttons under a dialog: `accept`, which accepts it, and Cancel.
QWidget* dialogButtons(QDialog* dialog, QPushButton* accept);

struct Answer {
    /// The button's object name.
    const char* name;
    QString text;
    std::function<void()> act;
};

/// Opens a box over `window`, with a button for each answer and one to cancel, and returns at once.
/// The first answer is the default. Both texts are plain.
void askQuestion(QWidget* window, const QString& question, const QString& detail,
                 const std::vector<Answer>& answers);

/// Opens a box over `window` with a map's settings, and returns at once. `use` gets those that the
/// user accepts.
void askForMapOptions(QWidget* window, const MapOptions& present,
                      const std::function<void(const MapOptions&)>& use);

} // namespace lloydscope
