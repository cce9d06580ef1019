#pragma once

#include "core/kmeans/Options.h"

#include <QWidget>

namespace lloydscope {

/// An editor for every entry of optionTable(), named after it, and the Run and Cancel buttons.
/// All but K are folded away.
class RunPanel : public QWidget {
    Q_OBJECT

public:
    RunPanel();

    /// For a menu.
    QAction* runAction() const { return m_run; }
    QAction* cancelAction() const { return m_cancel; }
    QAction* sweepAction() const { return m_sweep; }

    /// Throws Error, naming the option, if a field holds what its option does not accept.
    Options options() const;
    void setOptions(const Options& options);
    void setK(int k);

    void setAbilities(bool canRun, bool canCancel);
    /// What the Run button does.
    void requestRun();

signals:
    void runRequested(const lloydscope::Options& options);
    void cancelRequested();
    /// In place of runRequested(), when options() throws.
    void refused(const QString& message);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Field {
        const OptionSpec* spec;
        QWidget* editor;
        std::function<QString()> text;
        std::function<void(const QString&)> setText;
    };
    static Field makeField(const OptionSpec& spec);

    std::vector<Field> m_fields;
    QAction* m_run;
    QAction* m_cancel;
    QAction* m_sweep;
};

} // namespace lloydscope
