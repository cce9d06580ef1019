#pragma once

#include "core/kmeans/Options.h"

#include <QWidget>

class QButtonGroup;
class QComboBox;

namespace lloydscope {

/// The three ways to run. They follow from the options `quick` and `init`.
enum class Method { Default, Quick, Textbook };

Method methodOf(const Options& options);
/// As on its button.
QString methodName(Method method);

/// An editor for every entry of optionTable(), named after it, and the Run and Cancel buttons.
/// All but K and the method are folded away. An option that others rule out is grey, and options()
/// gives its default.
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
    Method method() const;
    /// Textbook takes k-means++, unless another seeding is chosen already.
    void setMethod(Method method);

    void setAbilities(bool canRun, bool canCancel);
    /// What the Run button does.
    void requestRun();

signals:
    void runRequested(const lloydscope::Options& options);
    void cancelRequested();
    /// The engine, the GPUs or their memory have changed. All other options are defaults.
    void gpuChosen(const lloydscope::Options& options);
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
    QLayout* makeMethods();
    void enableSearches();
    void reportGpu();

    std::vector<Field> m_fields;
    QButtonGroup* m_methods;
    QComboBox* m_seeding = nullptr;
    QAction* m_run;
    QAction* m_cancel;
    QAction* m_sweep;
};

} // namespace lloydscope
