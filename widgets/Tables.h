#pragma once

#include <QTableView>

class QBoxLayout;
class QStackedWidget;

// What the small tables and tabs around the picture have in common.
namespace lloydscope {

/// A cell that gives a number from 0 to 1 for the first role has a bar of that length under it.
constexpr int barRole = Qt::UserRole;
constexpr int barColourRole = Qt::UserRole + 1;

/// Makes `table` a plain list of `model`, without a grid, row numbers, selection or focus.
QTableView* setUpList(QTableView* table, const char* name, const QString& accessibleName,
                      QAbstractItemModel* model);

/// For Qt::TextAlignmentRole.
QVariant cellAlignment(bool isNumber);

/// For headerData().
QVariant columnHeading(const QStringList& headings, bool isNumber, int section,
                       Qt::Orientation orientation, int role);

/// To three or four digits: "0.0123", "12.3", "1,230", "1.23e+09".
QString roughNumber(double value);

/// Enough to tell close results apart: "68,276", "0.12346", "1.2346e+09".
QString fiveDigits(double value);

/// Adds a page to `pages`, and to `bar` the tab that shows it. The action is checked while it does.
QAction* addTab(QBoxLayout* bar, QStackedWidget* pages, QWidget* page, const char* name,
                const QString& text, const QString& help);

} // namespace lloydscope
