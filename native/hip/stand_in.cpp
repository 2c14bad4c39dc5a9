// A stand-in for libamdhip64. It is not HIP, and has never been near a GPU.
//
// Each stream is a thread, and kernels run through a callback, on the emulator. It is stricter than HIP:
// no call waits unless it must, so a missing wait shows. Any call can be made to fail, and each misuse
// of a handle or of memory is counted.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

enum Status { ok = 0, invalid = 1, out_of_memory = 2, not_found = 500, not_ready = 600, illegal_address = 700, lost = 719 };

struct Range {
    char* address;
    size_t bytes;
};

struct Launch {
    const void* image;
    const char* symbol;
    unsigned groups[3], workgroup[3], shared_bytes;
    const char* arguments;
    size_t argument_bytes;
    const Range* memory;
    size_t ranges;
};

using Lock = std::unique_lock<std::mutex>;
using Work = std::function<void(Lock&)>;
using Clock = std::chrono::steady_clock;

enum Kind { stream, event, module, function, graph, executable };

struct Object {
    Kind kind;
    bool live = true;
    // A stream's queue, whose front is running, or a graph's launches.
    std::deque<Work> work;
    size_t queued = 0, done = 0;
    Object* capture = nullptr;
    // The stream and the place in it where an event was recorded, or a function's module.
    Object* parent = nullptr;
    size_t place = 0;
    std::shared_ptr<Clock::time_point> time;
    const void* image = nullptr;
    std::string symbol;
    int attributes[2] = {};
};

struct State {
    std::mutex mutex;
    std::condition_variable changed;
    // Nothing is ever reused, so a stale handle or address is always known for one.
    std::map<void*, std::unique_ptr<Object>> objects;
    std::map<char*, std::pair<size_t, bool>> blocks;
    long calls = 0, failing_call = -1, misuses = 0;
    int failure = ok, sticky = ok;
    std::string target = "gfx1151";
    bool (*describe)(const void* image, const char* symbol, int* attributes) = nullptr;
    bool (*run)(const Launch*) = nullptr;
};

// Never destroyed, since streams may still run at exit.
State& state = *new State;
std::atomic<bool> idle{false};
constexpr size_t memory_bytes = size_t{1} << 30;

int misuse(const char* what) {
    std::fprintf(stderr, "HIP stand-in: %s\n", what);
    state.misuses++;
    return invalid;
}

int injected() {
    if (state.calls++ != state.failing_call) return state.sticky;
    if (state.failure == lost) state.sticky = lost;
    return state.failure;
}

#define ENTER                 \
    Lock lock(state.mutex);   \
    if (int failure = injected()) return failure

#define FIND(name, handle, wanted)                                                               \
    auto name##_entry = state.objects.find(handle);                                              \
    if (name##_entry == state.objects.end() || !name##_entry->second->live ||                    \
        name##_entry->second->kind != wanted)                                                    \
        return misuse("a stale or foreign " #wanted " was used");                                \
    Object* name = name##_entry->second.get()

Object* create(Kind kind, void** handle) {
    auto* object = new Object;
    object->kind = kind;
    state.objects[*handle = object].reset(object);
    return object;
}

// A caller can do nothing about a release that fails, so it takes effect all the same.
int destroy(void* handle, Kind kind) {
    Lock lock(state.mutex);
    FIND(object, handle, kind);
    object->live = false;
    state.changed.notify_all();
    return injected();
}

size_t bytes_in_use() {
    size_t total = 0;
    for (auto& [address, block] : state.blocks) total += block.second ? block.first : 0;
    return total;
}

// Pageable host memory is not ours to judge.
bool is_usable(const void* pointer, size_t bytes) {
    auto* address = (char*)pointer;
    auto block = state.blocks.upper_bound(address);
    if (block == state.blocks.begin()) return true;
    --block;
    char* end = block->first + block->second.first;
    if (address >= end || (block->second.second && address + bytes <= end)) return true;
    return misuse("work touched freed memory, or ran past a block"), false;
}

void serve(Object* own) {
    Lock lock(state.mutex);
    while (state.changed.wait(lock, [&] { return !own->work.empty() || !own->live; }), !own->work.empty()) {
        if (state.sticky == ok) own->work.front()(lock);
        own->work.pop_front();
        own->done++;
        state.changed.notify_all();
    }
}

int enqueue(void* handle, Work work) {
    FIND(queue, handle, stream);
    if (queue->capture) return queue->capture->work.push_back(std::move(work)), ok;
    queue->work.push_back(std::move(work));
    queue->queued++;
    state.changed.notify_all();
    return ok;
}

int wait(Lock& lock, Object* queue, size_t place) {
    state.changed.wait(lock, [&] { return !queue || queue->done >= place; });
    return state.sticky;
}

template <class T> int fill(void* to, T value, size_t count, void* queue) {
    ENTER;
    if ((uintptr_t)to % sizeof(T)) return misuse("a fill is misaligned");
    return enqueue(queue, [=](Lock&) {
        if (is_usable(to, count * sizeof(T))) std::fill_n((T*)to, count, value);
    });
}

void execute(Lock& lock, Object* kernel, Launch launch, const std::vector<char>& arguments) {
    if (!kernel->parent->live) return (void)misuse("a kernel ran after its module was unloaded");
    std::vector<Range> memory;
    for (auto& [address, block] : state.blocks)
        if (block.second) memory.push_back({address, block.first});
    launch.image = kernel->parent->image, launch.symbol = kernel->symbol.c_str();
    launch.arguments = arguments.data(), launch.argument_bytes = arguments.size();
    launch.memory = memory.data(), launch.ranges = memory.size();
    lock.unlock();
    bool succeeded = state.run(&launch);
    lock.lock();
    for (size_t at = 0; at + 8 <= arguments.size(); at += 8) is_usable(*(void* const*)&arguments[at], 0);
    if (!kernel->parent->live) misuse("a module was unloaded while its kernel ran");
    if (!succeeded) state.sticky = illegal_address;
}

} // namespace

extern "C" {

// The tests' side.

void stand_in_start(decltype(State::describe) describe, decltype(State::run) run, const char* target) {
    Lock lock(state.mutex);
    state.describe = describe, state.run = run, state.target = target;
}

// Makes the call of this number from now fail with `status`, and revives a lost device.
void stand_in_fail(long call, int status) {
    Lock lock(state.mutex);
    for (auto& [handle, object] : state.objects) wait(lock, object.get(), object->queued);
    state.calls = 0, state.failing_call = call, state.failure = status, state.sticky = ok;
}

// Makes launches return at once, having done nothing.
void stand_in_idle(bool on) { idle = on; }

// The calls made, the misuses, and the blocks, modules and other handles that are still live.
void stand_in_report(long* counts) {
    Lock lock(state.mutex);
    counts[0] = state.calls, counts[1] = state.misuses, counts[2] = counts[3] = counts[4] = 0;
    for (auto& [address, block] : state.blocks) counts[2] += block.second;
    for (auto& [handle, object] : state.objects)
        if (object->live && object->kind != function) counts[object->kind == module ? 3 : 4]++;
}

// HIP's side.

const char* hipGetErrorString(int status) { return status == illegal_address ? "an illegal memory access" : "an injected failure"; }
int hipInit(unsigned) { ENTER; return ok; }
int hipGetDeviceCount(int* count) { ENTER; return *count = 1, ok; }

int hipSetDevice(int ordinal) {
    if (idle.load(std::memory_order_relaxed)) return ok;
    Lock lock(state.mutex);
    // As in HIP, it works on a lost device too.
    int failure = injected();
    return failure != state.sticky ? failure : ordinal == 0 ? ok : invalid;
}

int hipGetDevicePropertiesR0600(char* properties, int) {
    ENTER;
    const size_t sizes[] = {memory_bytes, 65536};
    const int limits[] = {1024, 1024, 1024, 1024, INT32_MAX, 65536, 65536};
    std::strcpy(properties, "HIP stand-in");
    std::memcpy(properties + 288, sizes, sizeof sizes);
    std::memcpy(properties + 320, limits, sizeof limits);
    std::strcpy(properties + 1160, state.target.c_str());
    return ok;
}

int hipMemGetInfo(size_t* free, size_t* total) { ENTER; return *free = (*total = memory_bytes) - bytes_in_use(), ok; }

int hipMalloc(char** address, size_t bytes) {
    ENTER;
    if (bytes > memory_bytes - bytes_in_use()) return out_of_memory;
    *address = (char*)std::memset(std::aligned_alloc(256, bytes / 256 * 256 + 256), 0xcd, bytes);
    return state.blocks[*address] = {bytes, true}, ok;
}

int hipFree(char* address) {
    Lock lock(state.mutex);
    auto block = state.blocks.find(address);
    if (block == state.blocks.end() || !block->second.second) return misuse("memory was freed twice");
    return block->second.second = false, injected();
}

int hipHostMalloc(char** address, size_t bytes, unsigned) { return hipMalloc(address, bytes); }
int hipHostGetDevicePointer(void** device, void* host, unsigned) { ENTER; return *device = host, ok; }
int hipHostFree(char* address) { return hipFree(address); }
int hipMemsetD8Async(void* to, uint8_t value, size_t count, void* queue) { return fill(to, value, count, queue); }
int hipMemsetD16Async(void* to, uint16_t value, size_t count, void* queue) { return fill(to, value, count, queue); }
int hipMemsetD32Async(void* to, int value, size_t count, void* queue) { return fill(to, value, count, queue); }

int hipMemcpyAsync(void* to, const void* from, size_t bytes, int, void* queue) {
    ENTER;
    return enqueue(queue, [=](Lock&) {
        if (is_usable(to, bytes) && is_usable(from, bytes)) std::memcpy(to, from, bytes);
    });
}

int hipStreamCreateWithFlags(void** handle, unsigned) { ENTER; return std::thread(serve, create(stream, handle)).detach(), ok; }
int hipStreamDestroy(void* handle) { return destroy(handle, stream); }

// A lost device has stopped by the time that a wait says so.
#define ENTER_WAIT            \
    Lock lock(state.mutex);   \
    if (int failure = injected(); failure != state.sticky) return failure

int hipStreamSynchronize(void* handle) { ENTER_WAIT; FIND(queue, handle, stream); return wait(lock, queue, queue->queued); }

int hipDeviceSynchronize() {
    ENTER_WAIT;
    for (auto& [handle, object] : state.objects) wait(lock, object.get(), object->queued);
    return state.sticky;
}

int hipEventCreateWithFlags(void** handle, unsigned flags) {
    ENTER;
    auto* made = create(event, handle);
    if (!(flags & 2)) made->time = std::make_shared<Clock::time_point>();
    return ok;
}

int hipEventDestroy(void* handle) { return destroy(handle, event); }

int hipEventRecord(void* handle, void* on) {
    ENTER;
    FIND(marker, handle, event);
    FIND(queue, on, stream);
    marker->parent = queue, marker->place = queue->queued + 1;
    return enqueue(on, [time = marker->time](Lock&) {
        if (time) *time = Clock::now();
    });
}

int hipEventQuery(void* handle) { ENTER; FIND(marker, handle, event); return marker->parent && marker->parent->done < marker->place ? not_ready : ok; }
int hipEventSynchronize(void* handle) { ENTER_WAIT; FIND(marker, handle, event); return wait(lock, marker->parent, marker->place); }

int hipStreamWaitEvent(void* queue, void* handle, unsigned) {
    ENTER;
    FIND(marker, handle, event);
    return enqueue(queue, [other = marker->parent, place = marker->place](Lock& held) { wait(held, other, place); });
}

int hipEventElapsedTime(float* milliseconds, void* first, void* second) {
    ENTER;
    FIND(start, first, event);
    FIND(end, second, event);
    if (!start->time || !end->time) return misuse("an event without timing was timed");
    return *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count(), ok;
}

// The image is not copied, as HIP may go back to it.
int hipModuleLoadData(void** handle, const void* image) { ENTER; return create(module, handle)->image = image, ok; }
int hipModuleUnload(void* handle) { return destroy(handle, module); }

int hipModuleGetFunction(void** handle, void* from, const char* symbol) {
    ENTER;
    FIND(code, from, module);
    auto* kernel = create(function, handle);
    kernel->parent = code, kernel->symbol = symbol;
    return state.describe(code->image, symbol, kernel->attributes) ? ok : not_found;
}

int hipFuncGetAttribute(int* value, int which, void* handle) { ENTER; FIND(kernel, handle, function); return *value = kernel->attributes[which & 1], ok; }

int hipModuleLaunchKernel(void* handle, unsigned gx, unsigned gy, unsigned gz, unsigned x, unsigned y, unsigned z,
                          unsigned shared_bytes, void* queue, void** list, void** extra) {
    if (idle.load(std::memory_order_relaxed)) return ok;
    ENTER;
    FIND(kernel, handle, function);
    if (list || extra[0] != (void*)1 || extra[2] != (void*)2 || extra[4] != (void*)3) return misuse("the launch's `extra` is malformed");
    std::vector<char> arguments((char*)extra[1], (char*)extra[1] + *(size_t*)extra[3]);
    Launch launch{nullptr, nullptr, {gx, gy, gz}, {x, y, z}, shared_bytes, nullptr, 0, nullptr, 0};
    return enqueue(queue, [=](Lock& held) { execute(held, kernel, launch, arguments); });
}

int hipStreamBeginCapture(void* handle, int) {
    ENTER;
    FIND(queue, handle, stream);
    void* made;
    // Until the capture ends, the graph is the stream's.
    return (queue->capture = create(graph, &made))->live = false, ok;
}

int hipStreamEndCapture(void* handle, void** made) {
    ENTER;
    FIND(queue, handle, stream);
    return queue->capture->live = true, *made = queue->capture, queue->capture = nullptr, ok;
}

int hipGraphInstantiateWithFlags(void** handle, void* from, unsigned long long) {
    ENTER;
    FIND(recorded, from, graph);
    return create(executable, handle)->work = recorded->work, ok;
}

int hipGraphDestroy(void* handle) { return destroy(handle, graph); }
int hipGraphExecDestroy(void* handle) { return destroy(handle, executable); }

int hipGraphLaunch(void* handle, void* queue) {
    ENTER;
    FIND(launches, handle, executable);
    return enqueue(queue, [=](Lock& held) {
        for (auto& launch : launches->work)
            if (state.sticky == ok) launch(held);
        if (!launches->live) misuse("a graph was destroyed before it had run");
    });
}

} // extern "C"
