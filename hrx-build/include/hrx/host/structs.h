// The structs of the host API that HIP and CUDA spell alike, after the prefix that `__HRX_API` adds. Host code never
// runs, so only their names matter.

struct __HRX_API(Extent) { size_t width, height, depth; };
struct __HRX_API(Pos) { size_t x, y, z; };
struct __HRX_API(PitchedPtr) { void* ptr; size_t pitch, xsize, ysize; };
struct __HRX_API(ChannelFormatDesc) { int x, y, z, w; __HRX_API(ChannelFormatKind) f; };
struct __HRX_API(IpcMemHandle_t) { char reserved[64]; };
struct __HRX_API(IpcEventHandle_t) { char reserved[64]; };
struct __HRX_API(MemLocation) { __HRX_API(MemLocationType) type; int id; };
struct __HRX_API(MemAccessDesc) { __HRX_API(MemLocation) location; __HRX_API(MemAccessFlags) flags; };
struct __HRX_API(MemsetParams) { void* dst; size_t pitch; unsigned value, elementSize; size_t width, height; };
struct __HRX_API(KernelNodeParams) { void* func; dim3 gridDim, blockDim; unsigned sharedMemBytes; void **kernelParams, **extra; };

struct __HRX_API(FuncAttributes) {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes, preferredShmemCarveout;
};

struct __HRX_API(Memcpy3DParms) {
    __HRX_API(Array_t) srcArray, dstArray;
    __HRX_API(Pos) srcPos, dstPos;
    __HRX_API(PitchedPtr) srcPtr, dstPtr;
    __HRX_API(Extent) extent;
    __HRX_API(MemcpyKind) kind;
};

using __HRX_API(HostFn_t) = void (*)(void*);
using __HRX_API(StreamCallback_t) = void (*)(__HRX_API(Stream_t), __HRX_API(Error_t), void*);
struct __HRX_API(HostNodeParams) { __HRX_API(HostFn_t) fn; void* userData; };

struct __HRX_POINTER_ATTRIBUTES { __HRX_API(MemoryType) type; int device, isManaged; void *devicePointer, *hostPointer; };

struct __HRX_PROPERTIES {
    char name[256], gcnArchName[256], luid[8];
    struct { char bytes[16]; } uuid;
    size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment, texturePitchAlignment, surfaceAlignment;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor, maxSharedMemoryPerMultiProcessor, reservedSharedMemPerBlock;
    int major, minor, warpSize, multiProcessorCount, regsPerBlock, regsPerMultiprocessor, maxThreadsDim[3], maxGridSize[3];
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
    int clockRate, clockInstructionRate, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
    int pciBusID, pciDeviceID, pciDomainID, integrated, isMultiGpuBoard, multiGpuBoardGroupID, isLargeBar, asicRevision, tccDriver;
    int computeMode, concurrentKernels, asyncEngineCount, deviceOverlap, kernelExecTimeoutEnabled, ECCEnabled, streamPrioritiesSupported;
    int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess, directManagedMemAccessFromHost;
    int pageableMemoryAccessUsesHostPageTables, hostNativeAtomicSupported, canUseHostPointerForRegisteredMem, memoryPoolsSupported;
    int cooperativeLaunch, cooperativeMultiDeviceLaunch, computePreemptionSupported, globalL1CacheSupported, localL1CacheSupported;
    int maxTexture1D, maxTexture1DLinear, maxTexture2D[2], maxTexture3D[3];
    struct {
        bool hasGlobalInt32Atomics, hasGlobalFloatAtomicExch, hasSharedInt32Atomics, hasSharedFloatAtomicExch, hasFloatAtomicAdd;
        bool hasGlobalInt64Atomics, hasSharedInt64Atomics, hasDoubles, hasWarpVote, hasWarpBallot, hasWarpShuffle, hasFunnelShift;
        bool hasThreadFenceSystem, hasSyncThreadsExt, hasSurfaceFuncs, has3dGrid, hasDynamicParallelism;
    } arch;
};

const char* __HRX_API(GetErrorName)(__HRX_API(Error_t));
const char* __HRX_API(GetErrorString)(__HRX_API(Error_t));

#undef __HRX_API
#undef __HRX_PROPERTIES
#undef __HRX_POINTER_ATTRIBUTES
