#pragma once

#include "core/analysis/RowField.h"

#include <QComboBox>

#include <memory>

class QFrame;
class QTableView;

namespace lloydscope {

struct NamedField {
    /// None for the entry that stands for no field.
    std::optional<RowField> field;
    QString name;
    bool suitsAxis = true;
};

/// A drop-down list of fields with a search box, quick among a million names. Typing on it opens
/// it and searches.
class FieldChooser : public QComboBox {
    Q_OBJECT

public:
    enum class Takes { Anything, Axes };

    /// `noField` names the first entry, which chooses none; if it is empty, there is no such entry.
    FieldChooser(Takes takes, QString noField);

    /// Chooses none. Like setField(), it emits nothing.
    void setFields(std::shared_ptr<const std::vector<NamedField>> fields);
    void setField(std::optional<RowField> field);
    std::optional<RowField> field() const { return m_field; }

    /// Wide enough for the name chosen, within reason.
    QSize sizeHint() const override;
    void showPopup() override;
    void hidePopup() override;

signals:
    void fieldChosen();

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
    std::shared_ptr<const std::vector<NamedField>> m_fields;
    std::optional<RowField> m_field;
    QFrame* m_popup;
    QLineEdit* m_search;
    QTableView* m_list;
    Matches* m_matches;
};

} // namespace lloydscope
