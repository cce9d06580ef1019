#pragma once

#include "core/analysis/RowField.h"

#include <QComboBox>

#include <memory>

class QLineEdit;
class QTableView;

namespace lloydscope {

struct NamedField {
    /// None for the entry that stands for no field.
    std::optional<RowField> field;
    QString name;
    bool suitsAxis = true;
    /// A gene's id, by which it is found too.
    QString id = {};

    bool isOf(RowField::Kind kind) const { return field && field->kind == kind; }
};

/// A drop-down list of fields with a search box, quick among a million names. Typing on it opens
/// it and searches. A user's choice emits activated().
class FieldChooser : public QComboBox {
public:
    enum class Takes { Anything, Axes, Columns };

    /// `noField` names the first entry, which chooses none; if it is empty, there is no such entry.
    FieldChooser(Takes takes, QString noField);

    /// Chooses none. Like setField(), it emits nothing.
    void setFields(std::shared_ptr<const std::vector<NamedField>> fields);
    void setField(std::optional<RowField> field);
    std::optional<RowField> field() const { return m_field; }
    /// Names what is shown while no field is chosen, unless it is empty.
    void setStandIn(const QString& name);

    /// Wide enough for the name chosen, within reason.
    QSize sizeHint() const override;
    void showPopup() override;
    void hidePopup() override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Matches;

    void search(const QString& text);
    void choose(const QModelIndex& index);

    Takes m_takes;
    NamedField m_noField;
    QString m_standIn;
    std::shared_ptr<const std::vector<NamedField>> m_fields;
    std::optional<RowField> m_field;
    QFrame* m_popup;
    QLineEdit* m_search;
    Matches* m_matches;
    /// A table, since a list view lays out every one of its rows.
    QTableView* m_list;
};

} // namespace lloydscope
