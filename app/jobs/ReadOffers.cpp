#include "app/jobs/ReadOffers.h"

#include "core/export/Reload.h"
#include "core/io/Catalogue.h"

#include <QObject>

namespace lloydscope {

std::vector<ReadOffer> offersFor(const std::exception_ptr& failure) {
    if (!failure)
        return {};
    try {
        std::rethrow_exception(failure);
    } catch (const SourceLost& loss) {
        return offersFor(loss.cause());
    } catch (const EncodingError&) {
        return {{QObject::tr("Western"), {.encoding = "windows-1252"}},
                {QObject::tr("Central European"), {.encoding = "windows-1250"}},
                {QObject::tr("Cyrillic"), {.encoding = "windows-1251"}},
                {QObject::tr("Mac"), {.encoding = "macintosh"}},
                {QObject::tr("Japanese"), {.encoding = "cp932"}},
                {QObject::tr("Chinese"), {.encoding = "gb18030"}},
                {QObject::tr("Korean"), {.encoding = "cp949"}},
                {QObject::tr("UTF-16"), {.encoding = "utf-16le"}}};
    } catch (const SparseFormatError&) {
        return {{QObject::tr("CSR, row by row"), {.sparseFormat = "csr"}},
                {QObject::tr("CSC, column by column"), {.sparseFormat = "csc"}}};
    } catch (const std::exception&) {
        return {};
    }
}

} // namespace lloydscope
