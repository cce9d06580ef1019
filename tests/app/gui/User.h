#pragma once

#include "app/gui/MainWindow.h"

#include <QTemporaryDir>

namespace lloydscope::test {

/// Works a fresh window with clicks and keys, and has a folder for files. Widgets and actions are
/// found by their object names. Whatever returns bool waits for the window, and is false if it
/// waited in vain.
class User {
public:
    User();

    MainWindow& window() { return m_window; }
    Model& model() { return m_window.model(); }
    Timeline& timeline() { return model().viewState.timeline(); }
    PictureView& picture() { return m_window.workbench().picturePanel->view(); }
    QString error() { return m_window.workbench().banner->message(); }
    QString warnings() { return m_window.workbench().warnings->message(); }
    /// That of a label or a line edit, without the marks at which a label may wrap.
    QString text(const QString& name);
    QString path(const QString& name) const { return m_folder.filePath(name); }

    template <typename T>
    T& find(const QString& name = {}) {
        T* found = m_window.findChild<T*>(name);
        if (!found)
            throw std::logic_error("The window has nothing named " + name.toStdString());
        return *found;
    }

    /// A button, or the button of an action.
    void click(const QString& name);
    /// Replaces what a field holds, unfolding it if need be.
    void type(const QString& name, const QString& text);
    /// Goes where the keyboard focus is.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void clickDataset(const std::string& dataset, Qt::KeyboardModifiers modifiers = {});
    /// Clicks a tick box in the list of columns.
    void tick(int row);
    /// Picks an entry of a combo box with the keys.
    void choose(const QString& name, int entry);
    /// Picks an entry of Show.
    [[nodiscard]] bool show(const QString& view);
    /// Opens a chooser of fields, searches it, and takes the first match.
    [[nodiscard]] bool search(const QString& chooser, const QString& text);
    [[nodiscard]] bool clickRow(const QString& table, int row,
                                Qt::KeyboardModifiers modifiers = {});
    /// Double-clicks a row of a table, and types its name.
    [[nodiscard]] bool nameLine(const QString& table, int row, const QString& name);
    /// Types into the dialog that asks for a name.
    [[nodiscard]] bool answerName(const QString& name);
    QAbstractItemModel& model(const QString& table) { return *find<QTableView>(table).model(); }
    /// The y values of a chart's first series.
    std::vector<double> curve(const QString& chart);
    QString cell(const QString& table, int row, int column);

    // Positions are the picture's.
    void drag(const QPolygon& path, Qt::KeyboardModifiers modifiers = {});
    void turnWheel(QPointF position, int notches);
    QPointF placeOfRow(std::int64_t row);
    QRgb pixelAt(QPointF position);
    /// As plain text.
    QString toolTipAt(QPointF position);
    QStringList legend() { return picture().picture().legend().texts(); }

    /// Like open(), these give up runs that are not saved.
    [[nodiscard]] bool drop(const QString& file) { return drop(QStringList{file}); }
    [[nodiscard]] bool drop(const QStringList& files);

    /// Types into the file dialog that is open, agrees to replace a file, and waits for the work.
    [[nodiscard]] bool answerDialog(const QString& file);
    [[nodiscard]] bool open(const QString& file);
    /// What the question that is open says under its heading; empty if there is none.
    QString question();
    /// Clicks one of its buttons. A file dialog may follow.
    [[nodiscard]] bool answer(const QString& button);
    [[nodiscard]] bool giveUpRunsIfAsked();
    /// Chooses an entry of File > Export.
    [[nodiscard]] bool exportAs(const QString& action, const QString& file);
    /// `figure` is a part of its name in the dialog, and `file` a name in the user's folder.
    [[nodiscard]] bool exportFigure(const QString& figure, const QString& format, QSize size,
                                    const QString& file);
    [[nodiscard]] bool run(int k);
    /// Starts a textbook run that only Cancel ends, and waits for its third iteration.
    [[nodiscard]] bool runEndlessly(int k);
    [[nodiscard]] bool wait();

private:
    [[nodiscard]] bool activate();

    QTemporaryDir m_folder;
    MainWindow m_window;
};

} // namespace lloydscope::test
