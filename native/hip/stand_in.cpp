// A stand-in for libamdhip64, to make calls fail. It is not HIP, and runs no kernel.
//
// Work counts as done only once something has waited for it. Releasing what unfinished work uses is counted
// as a misuse, as is any use of a handle that was released.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace {

enum Status { ok = 0, invalid = 1, not_ready = 600, lost = 719 };
enum Kind { memory, stream, event, module, function, graph };

struct Object;

// For each stream, a number of its steps.
using Progress = std::map<Object*, size_t>;

struct Object {
    Kind kind;
    size_t bytes;
    bool live = true;
    // What a stream has queued and follows, what an event stands behind, or the work that uses anything else.
    Progress work;
    // The module of a function or a variable, an event's stream, or all that a graph launches.
    std::vector<Object*> needs;
    bool queried = false;
};

std::mutex mutex;
// Nothing is ever reused, so a stale handle or address is always known for one.
std::map<const char*, Object> objects;
Progress done;
long calls = 0, failing_call = -1, misuses = 0;
int failure = ok, sticky = ok;
bool idle = false;
char target[32] = "gfx1151";

void merge(Progress& into, const Progress& from) {
    for (auto [stream, steps] : from) into[stream] = std::max(into[stream], steps);
}

bool is_done(const Progress& work) {
    return sticky != ok || std::all_of(work.begin(), work.end(), [](auto part) { return done[part.first] >= part.second; });
}

void misuse(const char* what) {
    std::fprintf(stderr, "HIP stand-in: %s\n", what);
    misuses++;
}

int injected() {
    if (calls++ != failing_call) return sticky;
    if (failure == lost) sticky = lost;
    return failure;
}

#define ENTER                    \
    std::lock_guard lock(mutex); \
    if (int status = injected()) return status

int create(Kind kind, void** handle, std::vector<Object*> needs = {}, size_t bytes = 1) {
    *handle = std::aligned_alloc(256, bytes / 256 * 256 + 256);
    objects.insert({(char*)*handle, Object{kind, bytes, true, {}, needs}});
    return ok;
}

// The object that `address` lies in. Memory of the program's own is none.
Object* find(const void* address) {
    auto after = objects.upper_bound((const char*)address);
    if (after == objects.begin()) return nullptr;
    auto& [start, object] = *--after;
    if ((const char*)address >= start + object.bytes) return nullptr;
    if (!object.live) misuse("something was used after its release");
    return &object;
}

void hold(Object* used, const Progress& until) {
    if (!used) return;
    if (!used->live) misuse("work uses something that was released");
    merge(used->work, until);
    for (Object* needed : used->needs) hold(needed, until);
}

int enqueue(void* handle, std::vector<Object*> uses) {
    Object* queue = find(handle);
    queue->work[queue]++;
    for (Object* used : uses) hold(used, queue->work);
    return ok;
}

// A caller can do nothing about a release that fails, so it takes effect all the same.
int release(void* handle) {
    std::lock_guard lock(mutex);
    Object* object = find(handle);
    if (object->kind == stream) merge(done, object->work);
    if (object->kind != event && !is_done(object->work)) misuse("something was released before its work was done");
    object->live = false;
    return injected();
}

Object* find_event(void* handle) {
    Object* found = find(handle);
    if (!found->needs.empty() && !found->needs[0]->live) misuse("an event was used after its stream was destroyed");
    return found;
}

// The function, and each argument that points into memory.
std::vector<Object*> uses_of(void* kernel, void** extra) {
    std::vector<Object*> uses{find(kernel)};
    for (size_t at = 0; at + 8 <= *(size_t*)extra[3]; at += 8) uses.push_back(find(*(void**)((char*)extra[1] + at)));
    return uses;
}

} // namespace

extern "C" {

// The tests' side.

void stand_in_target(const char* name) { std::snprintf(target, sizeof target, "%s", name); }

// Makes the call of this number from now fail with `status`, and revives a lost device.
void stand_in_fail(long call, int status) {
    std::lock_guard lock(mutex);
    calls = 0, failing_call = call, failure = status, sticky = ok;
}

// Makes launches return at once.
void stand_in_idle(bool on) { idle = on; }

// The calls made, the misuses, and what has not been released.
void stand_in_report(long* counts) {
    std::lock_guard lock(mutex);
    counts[0] = calls, counts[1] = misuses, counts[2] = 0;
    for (auto& [handle, object] : objects) counts[2] += object.live && object.kind != function;
}

// HIP's side.

const char* hipGetErrorString(int) { return "an injected failure"; }
int hipInit(unsigned) { ENTER; return ok; }
int hipGetDeviceCount(int* count) { ENTER; return *count = 1, ok; }
int hipSetDevice(int) { if (idle) return ok; ENTER; return ok; }
int hipDeviceGetLimit(size_t* value, int) { ENTER; return *value = 1024, ok; }
int hipDeviceSetLimit(int, size_t) { ENTER; return ok; }
int hipMemGetInfo(size_t* free, size_t* total) { ENTER; return *free = *total = 1 << 30, ok; }

int hipGetDevicePropertiesR0600(char* properties, int) {
    ENTER;
    const size_t sizes[] = {1 << 30, 65536};
    const int limits[] = {1024, 1024, 1024, 1024, INT32_MAX, 65536, 65536};
    std::strcpy(properties, "HIP stand-in");
    std::memcpy(properties + 288, sizes, sizeof sizes);
    std::memcpy(properties + 320, limits, sizeof limits);
    std::strcpy(properties + 1160, target);
    return ok;
}

int hipMalloc(void** address, size_t bytes) { ENTER; return create(memory, address, {}, bytes); }
int hipHostMalloc(void** address, size_t bytes, unsigned) { return hipMalloc(address, bytes); }
int hipHostGetDevicePointer(void** device, void* host, unsigned) { ENTER; return *device = host, ok; }
int hipFree(void* address) { return release(address); }
int hipHostFree(void* address) { return release(address); }
int hipHostRegister(void* host, size_t bytes, unsigned) { ENTER; return objects.insert({(char*)host, Object{memory, bytes}}), ok; }

// The program's allocator does reuse this address.
int hipHostUnregister(void* host) {
    int status = release(host);
    std::lock_guard lock(mutex);
    return objects.erase((char*)host), status;
}

int hipMemsetD8Async(void* to, uint8_t, size_t, void* queue) { ENTER; return enqueue(queue, {find(to)}); }
int hipMemsetD16Async(void* to, uint16_t, size_t, void* queue) { ENTER; return enqueue(queue, {find(to)}); }
int hipMemsetD32Async(void* to, int, size_t, void* queue) { ENTER; return enqueue(queue, {find(to)}); }

int hipMemcpyAsync(void* to, const void* from, size_t bytes, int, void* queue) {
    ENTER;
    std::memset(to, 0, bytes);
    return enqueue(queue, {find(to), find(from)});
}

int hipMemcpy2DAsync(void* to, size_t, const void* from, size_t, size_t, size_t, int, void* queue) { ENTER; return enqueue(queue, {find(to), find(from)}); }

int hipStreamCreateWithFlags(void** handle, unsigned) { ENTER; return create(stream, handle); }
int hipStreamDestroy(void* handle) { return release(handle); }
int hipStreamSynchronize(void* handle) { ENTER; return merge(done, find(handle)->work), ok; }
int hipStreamWaitEvent(void* queue, void* handle, unsigned) { ENTER; return merge(find(queue)->work, find_event(handle)->work), ok; }

int hipDeviceSynchronize() {
    ENTER;
    for (auto& [handle, object] : objects) merge(done, object.work);
    return ok;
}

int hipEventCreateWithFlags(void** handle, unsigned) { ENTER; return create(event, handle); }
int hipEventDestroy(void* handle) { return release(handle); }
int hipEventSynchronize(void* handle) { ENTER; return merge(done, find_event(handle)->work), ok; }
int hipEventElapsedTime(float* milliseconds, void* start, void* end) { ENTER; return find_event(start), find_event(end), *milliseconds = 1, ok; }

int hipEventRecord(void* handle, void* queue) {
    ENTER;
    find(handle)->work = find(queue)->work;
    find(handle)->needs = {find(queue)};
    return ok;
}

// Asking twice counts as waiting.
int hipEventQuery(void* handle) {
    ENTER;
    Object* marker = find_event(handle);
    if (marker->queried) merge(done, marker->work);
    marker->queried = true;
    return is_done(marker->work) ? ok : not_ready;
}

int hipModuleLoadData(void** handle, const void*) { ENTER; return create(module, handle); }
int hipModuleUnload(void* handle) { return release(handle); }
int hipModuleGetFunction(void** handle, void* from, const char*) { ENTER; return create(function, handle, {find(from)}); }
int hipModuleGetGlobal(void** address, size_t* bytes, void* from, const char*) { ENTER; return *bytes = 4, create(function, address, {find(from)}, 4); }
int hipModuleOccupancyMaxPotentialBlockSize(int* count, int* size, void* kernel, size_t, int most) { ENTER; return find(kernel), *count = 1, *size = most, ok; }
int hipFuncGetAttribute(int* value, int which, void*) { ENTER; return *value = which == 0 ? 1024 : 0, ok; }

int hipModuleLaunchKernel(void* kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void* queue, void**, void** extra) {
    if (idle) return ok;
    ENTER;
    return enqueue(queue, uses_of(kernel, extra));
}

int hipGraphCreate(void** handle, unsigned) { ENTER; return create(graph, handle); }

// The third and fourth words of the parameters are `extra` and the function.
int hipGraphAddKernelNode(void** node, void* handle, void* const*, size_t, void** parameters) {
    ENTER;
    for (Object* used : uses_of(parameters[3], (void**)parameters[2])) find(handle)->needs.push_back(used);
    return *node = handle, ok;
}

int hipGraphAddMemcpyNode1D(void** node, void* handle, void* const*, size_t, void* to, void* from, size_t, int) {
    ENTER;
    for (void* address : {to, from}) find(handle)->needs.push_back(find(address));
    return *node = handle, ok;
}

// The fifth and thirteenth words of the parameters are the two addresses.
int hipGraphAddMemcpyNode(void** node, void* handle, void* const*, size_t, void** parameters) {
    return hipGraphAddMemcpyNode1D(node, handle, nullptr, 0, parameters[12], parameters[4], 0, 0);
}

int hipGraphAddMemsetNode(void** node, void* handle, void* const*, size_t, void** parameters) {
    ENTER;
    return find(handle)->needs.push_back(find(parameters[0])), *node = handle, ok;
}

int hipGraphExecKernelNodeSetParams(void* handle, void* node, void**) {
    ENTER;
    if (find(node) && !is_done(find(handle)->work)) misuse("a graph was changed while it ran");
    return ok;
}

int hipGraphInstantiateWithFlags(void** handle, void* from, unsigned long long) { ENTER; return create(graph, handle, find(from)->needs); }
int hipGraphDestroy(void* handle) { return release(handle); }
int hipGraphExecDestroy(void* handle) { return release(handle); }
int hipGraphLaunch(void* handle, void* queue) { ENTER; return enqueue(queue, {find(handle)}); }

} // extern "C"
