#include "widgets/picture/ImageLook.h"

#include <QThread>

namespace lloydscope {

std::vector<Rgb> ImageLook::prepare(Viewer viewer, const Moment& moment,
                                    const Monitor& monitor) const {
    std::vector<Rgb> colours = find(moment, false);
    if (colours.empty() && moment.hasLabels())
        colours = composite->meanColours(moment.snapshot(monitor)->labels, moment.k(), monitor);
    const std::scoped_lock lock(m_mutex);
    m_prepared.at(std::size_t(viewer)) = {moment, colours};
    return colours;
}

std::vector<Rgb> ImageLook::centroidColours(const Moment& moment) const {
    if (!QThread::isMainThread())
        return prepare(Viewer::Figure, moment, Monitor());
    const std::vector<Rgb> colours = find(moment, false);
    return colours.empty() ? find(moment, true) : colours;
}

std::vector<Rgb> ImageLook::find(const Moment& moment, bool takesOtherMoments) const {
    const std::scoped_lock lock(m_mutex);
    for (const auto& [prepared, colours] : m_prepared) {
        if (std::ssize(colours) == moment.k() &&
            (takesOtherMoments ? prepared.isSameRun(moment) : prepared == moment))
            return colours;
    }
    return {};
}

} // namespace lloydscope
