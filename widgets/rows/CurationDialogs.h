#pragma once

#include "core/analysis/Curation.h"

#include <QDialog>

#include <functional>

// Each makes a box over `window` that has yet to be opened, and that deletes itself once closed.
// `use` gets what the user accepts.
namespace lloydscope {

QDialog* duplicatesDialog(QWidget* window, Closeness present,
                          const std::function<void(Closeness)>& use);

QDialog* sampleDialog(QWidget* window, SampleOptions present,
                      const std::function<void(SampleOptions)>& use);

/// `fields` are names, each with whether it is ticked at first. `format` is an ExportFormat's name.
QDialog* recordsDialog(QWidget* window, std::int64_t rows,
                       const std::vector<std::pair<std::string, bool>>& fields,
                       const std::function<void(const std::string& format,
                                                const std::vector<std::string>& fields)>& use);

} // namespace lloydscope
