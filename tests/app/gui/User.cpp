#include "tests/app/gui/User.h"

#include "tests/app/Models.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolButton>
#include <QToolTip>
#include <QTreeView>

namespace lloydscope::test {

User::User() {
    m_window.show();
    QVERIFY(QTest::qWaitForWindowExposed(&m_window, patienceMs));
    QVERIFY(activate());
}

QString User::text(const QString& name) {
    return find<QWidget>(name).property("text").toString().remove(QChar(0x200b));
}

void User::click(const QString& name) {
    auto* button = m_window.findChild<QAbstractButton*>(name);
    for (QToolButton* tool : m_window.findChildren<QToolButton*>()) {
        if (tool->defaultAction() && tool->defaultAction()->objectName() == name)
            button = tool;
    }
    QVERIFY2(button && button->isVisible() && button->isEnabled(), qPrintable(name));
    QTest::mouseClick(button, Qt::LeftButton);
}

void User::type(const QString& name, const QString& text) {
    auto& field = find<QWidget>(name);
    if (!field.isVisible())
        click("advanced");
    field.setFocus();
    press(Qt::Key_A, Qt::ControlModifier);
    if (text.isEmpty())
        press(Qt::Key_Delete);
    QTest::keyClicks(&field, text);
}

void User::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(m_window.windowHandle(), key, modifiers);
}

void User::clickDataset(const std::string& dataset, Qt::KeyboardModifiers modifiers) {
    auto& tree = find<QTreeView>();
    const QRect row = tree.visualRect(find<DataPanel>().indexOf(dataset));
    QVERIFY(row.isValid());
    QTest::mouseClick(tree.viewport(), Qt::LeftButton, modifiers, row.center());
}

void User::tick(int row) {
    auto& list = find<QTableView>("columnList");
    const QRect name = list.visualRect(list.model()->index(row, 0));
    QVERIFY(list.isVisible() && name.isValid());
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, {name.left() + 9, name.center().y()});
}

void User::choose(const QString& name, int entry) {
    auto& box = find<QComboBox>(name);
    QVERIFY2(box.isVisible() && entry < box.count(), qPrintable(name));
    for (int steps = std::abs(box.currentIndex() - entry); steps > 0; --steps) {
        QTest::keyClick(&box, box.currentIndex() < entry ? Qt::Key_Down : Qt::Key_Up);
        QVERIFY(wait());
    }
    QCOMPARE(box.currentIndex(), entry);
}

bool User::show(const QString& view) {
    auto& box = find<QComboBox>("show");
    for (int step = 0; step < box.count() && box.currentText() != view; ++step)
        QTest::keyClick(&box, box.findText(view) > box.currentIndex() ? Qt::Key_Down : Qt::Key_Up);
    return box.currentText() == view && wait();
}

bool User::search(const QString& chooser, const QString& text) {
    QTest::mouseClick(&find<QComboBox>(chooser), Qt::LeftButton);
    QWidget* popup = QApplication::activePopupWidget();
    if (!popup)
        return false;
    QTest::keyClicks(popup->findChild<QLineEdit*>(), text);
    QTest::keyClick(popup->findChild<QLineEdit*>(), Qt::Key_Return);
    const bool found = !popup->isVisible();
    popup->hide();
    return found && wait();
}

bool User::clickRow(const QString& table, int row, Qt::KeyboardModifiers modifiers) {
    auto& view = find<QTableView>(table);
    const QModelIndex index = view.model()->index(row, 0);
    view.scrollTo(index);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, modifiers, view.visualRect(index).center());
    return view.isVisible() && wait();
}

bool User::nameLine(const QString& table, int row, const QString& name) {
    auto& view = find<QTableView>(table);
    const QModelIndex index = view.model()->index(row, 0);
    view.scrollTo(index);
    const QPoint at = view.visualRect(index).center();
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, at);
    if (!wait())
        return false;
    // The first click may have put something else under the pointer.
    const QPoint inWindow = view.viewport()->mapTo(&m_window, at);
    QWidget* underPointer = m_window.childAt(inWindow);
    QTest::mouseDClick(underPointer, Qt::LeftButton, {},
                       underPointer->mapFrom(&m_window, inWindow));
    auto* editor = qobject_cast<QLineEdit*>(QApplication::focusWidget());
    if (!editor)
        return false;
    QTest::keyClicks(editor, name);
    press(Qt::Key_Return);
    return wait();
}

bool User::answerName(const QString& name) {
    QTest::keyClicks(&find<QLineEdit>("typedName"), name);
    if (QWidget* suggestions = QApplication::activePopupWidget())
        suggestions->hide();
    return answer("giveName") && wait();
}

std::vector<double> User::curve(const QString& chart) {
    std::vector<double> values;
    for (const QPointF& point : find<ChartView>(chart).chart().series.at(0).points)
        values.push_back(point.y());
    return values;
}

QString User::cell(const QString& table, int row, int column) {
    return model(table).index(row, column).data().toString();
}

void User::drag(const QPolygon& path, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(&picture(), Qt::LeftButton, modifiers, path.first());
    for (const QPoint& position : path.mid(1))
        QTest::mouseMove(&picture(), position);
    QTest::mouseRelease(&picture(), Qt::LeftButton, modifiers, path.last());
}

void User::turnWheel(QPointF position, int notches) {
    QWheelEvent turn(position, picture().mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                     Qt::NoScrollPhase, false);
    QApplication::sendEvent(&picture(), &turn);
}

QPointF User::placeOfRow(std::int64_t row) {
    const Placement& placement = *picture().picture().arrangement.placement;
    return picture().camera().toScreen(placement.at(placement.point(row)));
}

QRgb User::pixelAt(QPointF position) {
    position *= picture().devicePixelRatio();
    return picture().grab().toImage().pixel(int(position.x()), int(position.y()));
}

QString User::toolTipAt(QPointF position) {
    QHelpEvent hover(QEvent::ToolTip, position.toPoint(),
                     picture().mapToGlobal(position.toPoint()));
    QApplication::sendEvent(&picture(), &hover);
    const QString tip = QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText();
    QToolTip::hideText();
    return tip;
}

bool User::drop(const QStringList& files) {
    QMimeData data;
    QList<QUrl> urls;
    for (const QString& file : files)
        urls << QUrl::fromLocalFile(file);
    data.setUrls(urls);
    const QPointF at = m_window.rect().center();
    const Qt::DropActions offered = Qt::CopyAction | Qt::MoveAction;
    QDragEnterEvent enter(at, offered, &data, Qt::LeftButton, Qt::ShiftModifier);
    QDropEvent release(at, offered, &data, Qt::LeftButton, Qt::ShiftModifier);
    QApplication::sendEvent(&m_window, &enter);
    QApplication::sendEvent(&m_window, &release);
    // A table is first tried as annotations.
    const auto isJudged = [&] { return !model().activity.reader.isBusy(); };
    return enter.isAccepted() && release.dropAction() == Qt::CopyAction &&
           QTest::qWaitFor(isJudged, patienceMs) &&
           (m_window.findChild<QAbstractButton*>("annotate") != nullptr || giveUpRunsIfAsked());
}

bool User::answerDialog(const QString& file) {
    const QPointer dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (!dialog || !QTest::qWaitForWindowExposed(dialog, patienceMs))
        return false;
    QTimer agree;
    agree.callOnTimeout([] {
        if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget()))
            QTest::mouseClick(question->buttons().first(), Qt::LeftButton);
    });
    agree.start(20);
    // A file that the list has selected would win over a name that is set and not typed.
    dialog->findChild<QAbstractItemView*>("listView")->clearSelection();
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(file);
    QTest::keyClick(name, Qt::Key_Return);
    return QTest::qWaitFor([&] { return !dialog; }, patienceMs) &&
           (!question().isEmpty() || activate()) && wait();
}

bool User::open(const QString& file) {
    press(Qt::Key_O, Qt::ControlModifier);
    return answerDialog(file) && giveUpRunsIfAsked();
}

QString User::question() {
    const QWidget* box = QApplication::activeModalWidget();
    const auto* detail = box ? box->findChild<QLabel*>("questionDetail") : nullptr;
    return detail ? detail->text().remove(QChar(0x200b)) : QString();
}

bool User::answer(const QString& button) {
    const QPointer box = QApplication::activeModalWidget();
    auto* chosen = box ? box->findChild<QAbstractButton*>(button) : nullptr;
    if (!chosen || !QTest::qWaitForWindowExposed(box, patienceMs))
        return false;
    QTest::mouseClick(chosen, Qt::LeftButton);
    if (!QTest::qWaitFor([&] { return !box; }, patienceMs))
        return false;
    return QApplication::activeModalWidget() || activate();
}

bool User::giveUpRunsIfAsked() {
    return (question().isEmpty() || answer("discard")) && wait();
}

bool User::exportAs(const QString& action, const QString& file) {
    auto& entry = find<QAction>(action);
    auto* exports = qobject_cast<QMenu*>(entry.parent());
    QMenuBar* bar = m_window.menuBar();
    QMenu* fileMenu = bar->actions().first()->menu();
    QTest::mouseClick(bar, Qt::LeftButton, {},
                      bar->actionGeometry(fileMenu->menuAction()).center());
    QTest::mouseClick(fileMenu, Qt::LeftButton, {},
                      fileMenu->actionGeometry(exports->menuAction()).center());
    if (!QTest::qWaitFor([&] { return exports->isVisible(); }, patienceMs))
        return false;
    QTest::mouseClick(exports, Qt::LeftButton, {}, exports->actionGeometry(&entry).center());
    return answerDialog(file);
}

bool User::exportFigure(const QString& figure, const QString& format, QSize size,
                        const QString& file) {
    press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    auto& figures = find<QComboBox>("figure");
    figures.setCurrentIndex(figures.findText(figure, Qt::MatchContains));
    find<QComboBox>("figureFormat").setCurrentText(format);
    find<QComboBox>("figureMedium").setCurrentText("For a screen");
    find<QSpinBox>("figureWidth").setValue(size.width());
    find<QSpinBox>("figureHeight").setValue(size.height());
    click("exportThisFigure");
    return answerDialog(path(file));
}

bool User::run(int k) {
    type("k", QString::number(k));
    click("run");
    return wait();
}

bool User::runEndlessly(int k) {
    type("k", QString::number(k));
    click("textbook");
    type("tolerance", "-1");
    type("max-iterations", "2000000000");
    click("run");
    return QTest::qWaitFor(
        [&] { return timeline().snapshot().k() == k && timeline().iteration() >= 3; }, patienceMs);
}

bool User::wait() {
    const auto isDone = [&] {
        return !model().activity.isBusy() && !model().exporter.isBusy() && m_window.isSettled();
    };
    // What is pending may be layout, and that may ask for more work.
    do {
        if (!QTest::qWaitFor(isDone, patienceMs))
            return false;
        QApplication::processEvents();
    } while (!isDone());
    return true;
}

bool User::activate() {
    // Xvfb has no window manager that would hand the focus back.
    m_window.activateWindow();
    return QTest::qWaitFor(
        [&] {
            return m_window.windowHandle() == QApplication::focusWindow() || !m_window.isVisible();
        },
        patienceMs);
}

} // namespace lloydscope::test
