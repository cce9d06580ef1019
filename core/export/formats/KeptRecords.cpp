// The exports of an embedding set: the rows that are kept, their duplicates, and keywords.
#include "core/base/Text.h"
#include "core/export/Csv.h"
#include "core/export/Curate.h"
#include "core/export/Records.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace lloydscope::formats {
namespace {

RowMask rowsOfKeptClusters(ExportJob& job) {
    const ExportRequest& request = job.request();
    RowMask rows = request.selection ? *request.selection : RowMask::all(job.info().rows());
    keepClusters(rows, request.curation, job.result().shown);
    return rows;
}

RecordReader keptRecords(ExportJob& job) {
    const Curation& curation = job.request().curation;
    RowMask rows = rowsOfKeptClusters(job);
    if (curation.duplicates) {
        const DuplicateGroups found =
            findDuplicates(job.heldDataset(), rows, *curation.duplicates, job.monitor());
        for (std::size_t place = 0; place < found.rows.size(); ++place) {
            if (!found.isFirst(place))
                rows.erase(found.rows[place]);
        }
    }
    if (curation.sample) {
        rows = drawSample(curation.needsValues() ? job.heldDataset().matrix.view() : Matrix(),
                          job.result().shown, rows, *curation.sample,
                          job.result().run->options.seed, job.monitor());
    }
    if (rows.count() == 0)
        throw Error("No row is kept, so " + job.request().file + " was not written.");
    job.noteRows(rows.count());
    return {job, rows.list()};
}

std::string asJson(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string asJson(const Annotation& values, std::int64_t row) {
    if (values.isMissing(row) || (values.isFloat() && std::isinf(values.numbers[row])))
        return "null";
    return values.type == Annotation::Type::Text ? asJson(values.text(row)) : values.text(row);
}

std::string vectorAsJson(const Annotation& values, std::int64_t row, std::int64_t length) {
    std::string text;
    for (std::int64_t column = 0; column < length; ++column)
        text += (column == 0 ? '[' : ',') + asJson(values, row * length + column);
    return text + ']';
}

std::vector<std::string> namesOfFields(const RecordReader& records) {
    std::vector<std::string> names(records.fields().size());
    std::ranges::transform(records.fields(), names.begin(), &RecordField::name);
    return names;
}

void addRecord(CsvText& csv, const RecordReader& records, const FieldBlock& block,
               std::int64_t row) {
    for (std::size_t index = 0; index < block.size(); ++index) {
        if (records.fields()[index].kind == RecordField::Kind::Vector)
            csv.addText(vectorAsJson(block[index], row, records.vectorLength()));
        else
            csv.addValue(block[index], row);
    }
}

void writeKeptCsv(ExportJob& job) {
    RecordReader records = keptRecords(job);
    FieldBlock block;
    writeCsv(job, namesOfFields(records), records.size(), [&](CsvText& csv, std::int64_t place) {
        if (place % records.blockRows() == 0)
            block = records.read(place, records.blockRows());
        addRecord(csv, records, block, place % records.blockRows());
    });
}

void writeKeptJsonLines(ExportJob& job) {
    RecordReader records = keptRecords(job);
    std::vector<std::string> keys;
    for (const RecordField& field : records.fields())
        keys.push_back((keys.empty() ? '{' : ',') + asJson(field.name) + ':');
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        for (std::int64_t first = 0; first < records.size(); first += records.blockRows()) {
            const FieldBlock block = records.read(first, records.blockRows());
            std::string lines;
            for (std::int64_t row = 0; row < std::min(records.blockRows(), records.size() - first);
                 ++row) {
                for (std::size_t index = 0; index < block.size(); ++index) {
                    lines += keys[index];
                    lines += records.fields()[index].kind == RecordField::Kind::Vector
                                 ? vectorAsJson(block[index], row, records.vectorLength())
                                 : asJson(block[index], row);
                }
                lines += "}\n";
            }
            append(lines);
        }
    });
}

void writeKeptParquet(ExportJob& job) {
    RecordReader records = keptRecords(job);
    writeAsParquet(job, records);
}

void writeDuplicates(ExportJob& job) {
    const DuplicateGroups found =
        findDuplicates(job.heldDataset(), rowsOfKeptClusters(job),
                       job.request().curation.duplicates.value_or(Closeness()), job.monitor());
    std::vector<std::int64_t> ascending = found.rows;
    std::ranges::sort(ascending);
    RecordReader records(job, ascending);
    const FieldBlock all = ascending.empty() ? FieldBlock() : records.read(0, records.size());
    std::vector<std::string> header = namesOfFields(records);
    header.insert(header.begin(), freeName("group", [&](const std::string& name) {
                      return std::ranges::count(header, name) > 0;
                  }));
    job.noteRows(records.size());
    writeCsv(job, header, records.size(), [&](CsvText& csv, std::int64_t place) {
        csv.addInteger(found.groups[place]);
        addRecord(csv, records, all,
                  std::ranges::lower_bound(ascending, found.rows[place]) - ascending.begin());
    });
}

void writeKeywords(ExportJob& job) {
    std::vector<std::pair<int, Keyword>> lines;
    for (int cluster = 0; const std::vector<Keyword>& words : job.keywords()) {
        for (const Keyword& keyword : words)
            lines.emplace_back(cluster, keyword);
        ++cluster;
    }
    writeCsv(job, {"cluster", "word", "score"}, std::ssize(lines),
             [&](CsvText& csv, std::int64_t index) {
                 csv.addInteger(lines[index].first);
                 csv.addText(lines[index].second.word);
                 csv.addNumber(float(lines[index].second.score));
             });
}

ExportFormat keptFormat(const char* name, const std::string& kind,
                        std::vector<std::string> extensions, void (*write)(ExportJob&)) {
    return {.name = name,
            .label = "Kept rows (" + kind + ')',
            .help = "The rows that are kept, with the fields that are chosen.",
            .extensions = std::move(extensions),
            .takesColumn = true,
            .takesCuration = true,
            .holdsMap = true,
            .write = write};
}

} // namespace

ExportFormat parquetFormat() {
    return keptFormat("parquet", "Parquet", {".parquet"}, writeKeptParquet);
}

ExportFormat jsonLinesFormat() {
    return keptFormat("jsonl", "JSON Lines", {".jsonl", ".ndjson"}, writeKeptJsonLines);
}

ExportFormat keptCsvFormat() {
    return keptFormat("csv", "CSV", {".csv", ".tsv"}, writeKeptCsv);
}

ExportFormat duplicatesFormat() {
    ExportFormat format = keptFormat("duplicates", "", {".csv", ".tsv"}, writeDuplicates);
    format.label = "Duplicates (CSV)";
    format.help = "The groups of near-duplicates or, without a limit, of equal rows.";
    return format;
}

ExportFormat keywordsFormat() {
    return {.name = "keywords",
            .label = "Keywords (CSV)",
            .help = "The words that mark each cluster's texts, best first.",
            .extensions = {".csv", ".tsv"},
            .objection = [](const SourceInfo& source) -> std::string {
                return std::ranges::any_of(source.annotations, &AnnotationInfo::isText)
                           ? ""
                           : "The source has no texts. Add a table of them ⟦option annotations⟧.";
            },
            .showsNames = false,
            .write = writeKeywords};
}

} // namespace lloydscope::formats
