#pragma once

#include <QAbstractTableModel>
#include <QHeaderView>
#include <QTableView>

#include <optional>
#include <vector>

namespace lloydscope {

/// The base of every table's model. A subclass describes its cells, and this answers Qt's roles.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    static constexpr int barRole = Qt::UserRole;
    static constexpr int barColourRole = Qt::UserRole + 1;

    int rowCount(const QModelIndex& parent = {}) const final;
    int columnCount(const QModelIndex& parent = {}) const final;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const final;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    /// A user has edited a row's editableName().
    void nameEdited(int row, const QString& name);

protected:
    // Tool tips are plain text. An invalid colour stands for the usual one, or for none.

    struct Heading {
        QString text = {};
        /// Holds for the column's cells too.
        Qt::AlignmentFlag alignment = Qt::AlignLeft;
        QString toolTip = {};
        QColor colour = {};
    };

    /// Lies under a cell's text.
    struct Bar {
        /// Up to 1.
        double length = 0;
        QColor colour = {};
    };

    struct Cell {
        QString text = {};
        QColor ink = {};
        /// A colour for a swatch, or an image.
        QVariant decoration = {};
        QColor background = {};
        Bar bar = {};
    };

    /// Columns that change with the data are given by columns() and heading() instead.
    explicit TableModel(QObject* parent, std::vector<Heading> headings = {});

    virtual int rows() const = 0;
    virtual int columns() const { return int(m_headings.size()); }
    virtual Heading heading(int column) const { return m_headings[column]; }
    virtual Heading rowHeading(int /*row*/) const { return {}; }
    virtual Cell cell(int row, int column) const = 0;
    virtual QString toolTip(int /*row*/, int /*column*/) const { return {}; }
    /// What an editor in the first column starts with; none if the row cannot be renamed.
    virtual std::optional<QString> editableName(int /*row*/) const { return {}; }

    /// Tells the views that the cells of all columns from `first` on have changed.
    void reportCells(int first = 0);

private:
    std::vector<Heading> m_headings;
};

/// As high as its lines, up to `most`; in a low window, up to `least`.
class FittedTable : public QTableView {
public:
    FittedTable(int most, int least) : m_most(most), m_least(least) {}

    QSize sizeHint() const override { return {QTableView::sizeHint().width(), heightOf(m_most)}; }
    QSize minimumSizeHint() const override { return {0, heightOf(m_least)}; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    int heightOf(int lines) const;

    int m_most;
    int m_least;
};

/// Gives `table` its model and the window's plain look, with bars and without a grid.
QTableView* setUpTable(QTableView* table, const char* name, const QString& accessibleName,
                       TableModel* model);

/// The same, as a list that fills its width and has no row headings, selection or focus.
QTableView* setUpList(QTableView* table, const char* name, const QString& accessibleName,
                      TableModel* model);

/// Lets clicks and keys select one row of a list.
void makeSelectable(QTableView* list);

/// Stretches one column, and sizes all others by `others`.
void stretchColumn(QTableView* table, int column, QHeaderView::ResizeMode others);

} // namespace lloydscope
