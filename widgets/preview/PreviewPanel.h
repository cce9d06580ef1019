#pragma once

#include "core/matrix/Overview.h"
#include "widgets/preview/ColumnModel.h"
#include "widgets/preview/QualityView.h"
#include "widgets/preview/RecipePanel.h"

class QCheckBox;
class QLineEdit;
class QTableView;

namespace lloydscope {

/// What a user sees of a source before the run: the recipe, the first rows and the columns.
class PreviewPanel : public QWidget {
    Q_OBJECT

public:
    PreviewPanel();

    RecipePanel* const recipePanel = new RecipePanel;
    QualityView* const quality = new QualityView;
    ColumnModel* const columns = new ColumnModel(this);

    /// `overview` may be null.
    void setOverview(const std::shared_ptr<const Overview>& overview);
    /// What is said while there is no overview.
    void setPlaceholder(const QString& text);

protected:
    bool event(QEvent* event) override;

private:
    class ValuesModel;

    QLayout* makeValues();
    QLayout* makeColumns();
    void showValues();
    void showUsedColumns();

    std::shared_ptr<const Overview> m_overview;
    ValuesModel* m_values;
    QWidget* m_content = new QWidget;
    QLabel* m_placeholder;
    QLabel* m_gaps;
    QCheckBox* m_annotations;
    QTableView* m_valuesView;
    QLabel* m_count;
    QLineEdit* m_search;
    QTableView* m_columnsView;
};

} // namespace lloydscope
