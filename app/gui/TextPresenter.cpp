#include "app/gui/Presenters.h"

#include "app/model/RowJobs.h"
#include "widgets/Texts.h"

#include <QActionGroup>
#include <QFileInfo>
#include <QMenu>

#include <utility>

namespace lloydscope {
namespace {

std::vector<Excerpt> excerptsOf(const std::vector<Annotation>& values, std::size_t rows,
                                const TextColumns& columns, const QStringList& folders,
                                const Monitor& monitor) {
    std::vector<Excerpt> excerpts(rows);
    for (std::int64_t row = 0; Excerpt& excerpt : excerpts) {
        monitor.throwIfCancelled();
        for (const Annotation& annotation : values) {
            excerpt.cells << (annotation.isFloat() && !annotation.isMissing(row)
                                  ? briefNumber(annotation.number(row))
                                  : cellText(annotation.text(row)));
        }
        if (columns.image)
            excerpt.thumbnail = thumbnailOf(values[*columns.image].text(row), folders);
        ++row;
    }
    return excerpts;
}

/// Where relative paths of images may start.
QStringList foldersOf(const SourceInfo& source) {
    QStringList folders;
    for (const std::string& file : {source.reading.annotations, source.file}) {
        if (!file.empty())
            folders << QFileInfo(QString::fromStdString(file)).path();
    }
    // Shards often lie in a folder beside that of the images.
    if (!source.moreFiles.empty())
        folders << QFileInfo(folders.last()).path();
    return folders;
}

class TextPresenter : public Presenter, private TextParts {
public:
    explicit TextPresenter(const TextParts& parts) : TextParts(parts) {
        connect(&document, &Document::dataClosing, this, &TextPresenter::dropData);
        connect(&document, &Document::dataChanged, this,
                [this] { takeData(document.data().get()); });
        connect(&document, &Document::runChanged, this, &TextPresenter::findKeywords);
        connect(&activity, &Activity::changed, this, &TextPresenter::findKeywords);
        connect(&viewState, &ViewState::keywordsChanged, this, &TextPresenter::showKeywords);
        connect(&viewState, &ViewState::clusterChanged, this, &TextPresenter::showKeywords);
        connect(&adoptAction, &QAction::triggered, this, [this] {
            annotator.addNames(namesOf(viewState.keywords()), tr("Adopting the Keywords"));
        });
        connect(bench.excerpts, &Excerpts::wanted, this, &TextPresenter::readExcerpts);
        connect(&m_reader, &Lane::failed, this,
                [this] { bench.excerpts->reset(m_columns, false); });
        connect(&m_reader, &Lane::busyChanged, this, &TextPresenter::readExcerpts,
                Qt::QueuedConnection);
        takeData(nullptr);
        showKeywords();
    }

    ~TextPresenter() override {
        if (m_peeker)
            m_peeker->abandon();
    }

    bool isSettled() const override {
        return Presenter::isSettled() && !bench.excerpts->hasWishes();
    }

private:
    void dropData() {
        m_reader.abandon();
        m_counter.abandon();
        if (m_peeker)
            std::exchange(m_peeker, nullptr)->abandon();
        m_origin.reset();
    }

    void takeData(const OpenData* data) {
        m_origin = data != nullptr ? data->origin : nullptr;
        m_peeker = m_origin ? std::make_shared<AnnotationPeeker>(m_origin) : nullptr;
        m_columns = m_origin ? data->textColumns() : TextColumns();
        const SourceInfo& source = m_origin ? m_origin->source() : SourceInfo();
        textMenu.clear();
        m_choices = std::make_unique<QActionGroup>(nullptr);
        for (int index = 0; index < std::ssize(source.annotations); ++index) {
            if (!source.annotations[index].isText || m_columns.holdsBytes(index))
                continue;
            const std::string& name = source.annotations[index].name;
            if (!name.empty() && name == m_chosenText)
                m_columns.texts.assign(1, index);
            QAction* action = m_choices->addAction(plainCaption(QString::fromStdString(name)));
            action->setCheckable(true);
            action->setData(index);
            connect(action, &QAction::triggered, this, [this, index, name] {
                m_chosenText = name;
                m_columns.texts.assign(1, index);
                showColumns();
            });
        }
        textMenu.addActions(m_choices->actions());
        textMenu.setEnabled(!textMenu.isEmpty());
        showColumns();
    }

    void showColumns() {
        for (QAction* action : m_choices->actions())
            action->setChecked(action->data().toInt() == m_columns.text());
        bench.excerpts->reset(m_columns, m_origin && !m_origin->source().annotations.empty());
        m_run.reset();
        m_counter.abandon();
        viewState.setKeywords({});
        findKeywords();
    }

    void readExcerpts() {
        if (m_reader.isBusy())
            return;
        const std::vector<std::int64_t> rows = bench.excerpts->takeWishes();
        if (rows.empty() || !m_peeker)
            return;
        m_reader.start(
            [rows, peeker = m_peeker, columns = m_columns,
             folders = foldersOf(m_origin->source())](const Monitor& monitor) {
                return excerptsOf(peeker->read(rows, columns), rows.size(), columns, folders,
                                  monitor);
            },
            [this, rows](const std::vector<Excerpt>& excerpts) {
                bench.excerpts->add(rows, excerpts);
            });
    }

    /// They are those of the run's end, whichever iteration is shown.
    void findKeywords() {
        const auto run =
            document.isRunning() || !m_origin || m_columns.texts.empty() ? nullptr : document.run();
        if (std::exchange(m_run, run) == run)
            return;
        m_counter.abandon();
        viewState.setKeywords({});
        if (!run)
            return;
        m_counter.start(
            [run, origin = m_origin, text = m_columns.texts[0]](Monitor& monitor) {
                return lloydscope::findKeywords(*origin->reopen(monitor), text,
                                                origin->dataset().info, run->last, monitor);
            },
            [this](const Keywords& keywords) { viewState.setKeywords(keywords); });
    }

    void showKeywords() {
        const Keywords& keywords = viewState.keywords();
        QStringList words;
        if (const auto cluster = viewState.cluster(); cluster && *cluster < std::ssize(keywords)) {
            for (const Keyword& keyword : keywords[*cluster])
                words << QString::fromStdString(keyword.word);
        }
        bench.clusterPanel->setKeywords(words);
        adoptAction.setEnabled(!keywords.empty());
    }

    std::shared_ptr<const DatasetOrigin> m_origin;
    std::shared_ptr<AnnotationPeeker> m_peeker;
    TextColumns m_columns;
    /// The name of the annotation that the user has taken for the text; else empty.
    std::string m_chosenText;
    std::unique_ptr<QActionGroup> m_choices;
    /// The one whose keywords are known, or under way.
    std::shared_ptr<const Run> m_run;
    Lane m_reader{scheduler, this, showIn(banner)};
    Lane m_counter{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const TextParts& parts) {
    return std::make_unique<TextPresenter>(parts);
}

} // namespace lloydscope
