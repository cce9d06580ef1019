// Tells ThreadSanitizer how the prebuilt Qt orders the Scheduler's threads: a pool's task comes
// after its start, and a queued call after its sending. The linker sends those calls through here.
// Tasks are not ordered among each other: a lane orders its jobs, and the wait for them, with a
// mutex that ThreadSanitizer sees.
#include <QCoreApplication>
#include <QThreadPool>

void acquire(void* address) asm("__tsan_acquire");
void release(void* address) asm("__tsan_release");

#define WRAP(Result, name, symbol, ...)                                                            \
    Result real##name(__VA_ARGS__) asm("__real_" symbol);                                          \
    Result wrapped##name(__VA_ARGS__) asm("__wrap_" symbol)

WRAP(void, Start, "_ZN11QThreadPool5startEP9QRunnablei", QThreadPool* pool, QRunnable* task,
     int priority);
WRAP(bool, Invoke,
     "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTyp"
     "eExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE",
     QObject* receiver, void* call, int type, qsizetype count, void* values, void* names,
     void* types);

namespace {

class OrderedTask : public QRunnable {
public:
    explicit OrderedTask(QRunnable* task) : m_task(task) {}

    // What it reads before it has acquired is Qt's to order, as is its deletion.
    __attribute__((no_sanitize("thread"))) void run() override {
        acquire(this);
        m_task->run();
        delete m_task;
    }

private:
    QRunnable* m_task;
};

bool beforeEvent(void** arguments) {
    if (static_cast<QEvent*>(arguments[1])->type() == QEvent::MetaCall)
        acquire(arguments[0]);
    return false;
}

bool watchEvents() noexcept {
    return QInternal::registerCallback(QInternal::EventNotifyCallback, beforeEvent);
}

[[maybe_unused]] const bool isWatching = watchEvents();

} // namespace

void wrappedStart(QThreadPool* pool, QRunnable* task, int priority) {
    auto* ordered = new OrderedTask(task);
    release(ordered);
    realStart(pool, ordered, priority);
}

bool wrappedInvoke(QObject* receiver, void* call, int type, qsizetype count, void* values,
                   void* names, void* types) {
    release(receiver);
    return realInvoke(receiver, call, type, count, values, names, types);
}
