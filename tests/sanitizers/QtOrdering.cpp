// Tells ThreadSanitizer how the prebuilt Qt orders a JobRunner's threads: a pool's task comes after
// its start, a queued call after its sending, and the end of a wait after the pool's tasks. The
// linker sends those calls through here.
#include <QCoreApplication>
#include <QThreadPool>

void acquire(void* address) asm("__tsan_acquire");
void release(void* address) asm("__tsan_release");

#define WRAP(Result, name, symbol, ...)                                                            \
    Result real##name(__VA_ARGS__) asm("__real_" symbol);                                          \
    Result wrapped##name(__VA_ARGS__) asm("__wrap_" symbol)

WRAP(void, Start, "_ZN11QThreadPool5startEP9QRunnablei", QThreadPool* pool, QRunnable* task,
     int priority);
WRAP(bool, Wait, "_ZN11QThreadPool11waitForDoneE14QDeadlineTimer", QThreadPool* pool,
     QDeadlineTimer deadline);
WRAP(bool, Invoke,
     "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTyp"
     "eExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE",
     QObject* receiver, void* call, int type, qsizetype count, void* values, void* names,
     void* types);

namespace {

class OrderedTask : public QRunnable {
public:
    OrderedTask(QThreadPool* pool, QRunnable* task) : m_pool(pool), m_task(task) {}

    // What it reads before it has acquired is Qt's to order, as is its deletion.
    __attribute__((no_sanitize("thread"))) void run() override {
        acquire(this);
        // A runner's pool has one thread at a time.
        acquire(m_pool);
        m_task->run();
        delete m_task;
        release(m_pool);
    }

private:
    QThreadPool* m_pool;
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
    auto* ordered = new OrderedTask(pool, task);
    release(ordered);
    realStart(pool, ordered, priority);
}

bool wrappedWait(QThreadPool* pool, QDeadlineTimer deadline) {
    const bool isDone = realWait(pool, deadline);
    acquire(pool);
    return isDone;
}

bool wrappedInvoke(QObject* receiver, void* call, int type, qsizetype count, void* values,
                   void* names, void* types) {
    release(receiver);
    return realInvoke(receiver, call, type, count, values, names, types);
}
