#include "widgets/rows/CurationDialogs.h"

#include "widgets/Controls.h"
#include "widgets/Dialogs.h"
#include "widgets/Texts.h"

#include <QComboBox>
#include <QFormLayout>
#include <QListWidget>
#include <QSpinBox>

namespace lloydscope {
namespace {

class FormBox : public QDialog {
public:
    FormBox(QWidget* window, const QString& title, const char* buttonName, const QString& caption)
        : QDialog(window), button(pushButton(buttonName, caption, "primary")) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(title);
        setLayout(vBox({{form, 1}, dialogButtons(this, button)}, 10, {14, 14, 14, 12}));
        setMinimumWidth(21 * fontMetrics().height());
    }

    QFormLayout* const form = new QFormLayout;
    QPushButton* const button;
};

} // namespace

QDialog* duplicatesDialog(QWidget* window, Closeness present,
                          const std::function<void(Closeness)>& use) {
    auto* box = new FormBox(window, QObject::tr("Find Duplicates"), "findTheDuplicates",
                            QObject::tr("Find"));
    auto* measure = named(new QComboBox, "duplicatesMeasure");
    measure->addItems(
        {QObject::tr("Cosine similarity of at least"), QObject::tr("Distance of at most")});
    auto* limit = named(new QDoubleSpinBox, "duplicatesLimit", QObject::tr("Limit"));
    limit->setDecimals(4);
    limit->setSingleStep(0.01);
    const auto fit = [limit](int entry) {
        limit->setRange(0, entry == 0 ? 1 : 1e9);
        limit->setValue(entry == 0 ? 0.95 : 0);
    };
    measure->setCurrentIndex(present.isSimilarity ? 0 : 1);
    fit(measure->currentIndex());
    limit->setValue(present.limit);
    box->form->addRow(measure, limit);
    box->form->addRow(paragraph(
        QObject::tr("Rows are in one group if a chain of such pairs joins them."), "faint"));
    QObject::connect(measure, &QComboBox::currentIndexChanged, box, fit);
    QObject::connect(box, &QDialog::accepted, window,
                     [=] { use({measure->currentIndex() == 0, limit->value()}); });
    return box;
}

QDialog* sampleDialog(QWidget* window, SampleOptions present,
                      const std::function<void(SampleOptions)>& use) {
    auto* box =
        new FormBox(window, QObject::tr("Draw a Sample"), "drawTheSample", QObject::tr("Select"));
    auto* rows = named(new QSpinBox, "sampleRows");
    rows->setRange(1, INT_MAX);
    rows->setValue(int(present.rowsPerCluster));
    auto* kind = named(new QComboBox, "sampleKind");
    kind->addItems({QObject::tr("At random"), QObject::tr("The most typical"),
                    QObject::tr("The most spread out")});
    kind->setCurrentIndex(int(present.kind));
    box->form->addRow(QObject::tr("&Rows of each cluster"), rows);
    box->form->addRow(QObject::tr("&Which"), kind);
    QObject::connect(box, &QDialog::accepted, window,
                     [=] { use({rows->value(), SampleOptions::Kind(kind->currentIndex())}); });
    return box;
}

QDialog* recordsDialog(QWidget* window, std::int64_t rows,
                       const std::vector<std::pair<std::string, bool>>& fields,
                       const std::function<void(const std::string& format,
                                                const std::vector<std::string>& fields)>& use) {
    auto* box = new FormBox(window, QObject::tr("Export %1").arg(countText(rows, "Row")),
                            "exportTheRows", QObject::tr("Export…"));
    auto* format = named(new QComboBox, "recordFormat");
    format->addItem(QObject::tr("Parquet"), "parquet");
    format->addItem(QObject::tr("JSON Lines"), "jsonl");
    format->addItem(QObject::tr("CSV"), "csv");
    auto* list = named(new QListWidget, "recordFields");
    list->setSelectionMode(QAbstractItemView::NoSelection);
    list->setMinimumHeight(14 * list->fontMetrics().height());
    for (const auto& [name, isTicked] : fields)
        (new QListWidgetItem(QString::fromStdString(name), list))
            ->setCheckState(isTicked ? Qt::Checked : Qt::Unchecked);
    const auto ticked = [list, fields] {
        std::vector<std::string> names;
        for (int index = 0; index < list->count(); ++index) {
            if (list->item(index)->checkState() == Qt::Checked)
                names.push_back(fields[index].first);
        }
        return names;
    };
    box->form->addRow(QObject::tr("F&ormat"), format);
    box->form->addRow(QObject::tr("&Fields"), list);
    QObject::connect(list, &QListWidget::itemChanged, box,
                     [=] { box->button->setEnabled(!ticked().empty()); });
    QObject::connect(box, &QDialog::accepted, window,
                     [=] { use(format->currentData().toString().toStdString(), ticked()); });
    return box;
}

} // namespace lloydscope
