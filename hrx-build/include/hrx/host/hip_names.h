// The names of HIP's host API, without those for textures, surfaces and graphics. A function takes any arguments.
#pragma once

enum hipLibraryOption_e { hipLibraryHostUniversalFunctionAndDataTable, hipLibraryBinaryIsPreserved };
enum hipMemoryType { hipMemoryTypeUnregistered, hipMemoryTypeHost, hipMemoryTypeDevice, hipMemoryTypeManaged, hipMemoryTypeArray = 10,
    hipMemoryTypeUnified };
enum hipError_t { hipSuccess, hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorMemoryAllocation = 2, hipErrorNotInitialized,
    hipErrorInitializationError = 3, hipErrorDeinitialized, hipErrorProfilerDisabled, hipErrorProfilerNotInitialized, hipErrorProfilerAlreadyStarted,
    hipErrorProfilerAlreadyStopped, hipErrorInvalidConfiguration, hipErrorInvalidPitchValue = 12, hipErrorInvalidSymbol,
    hipErrorInvalidDevicePointer = 17, hipErrorInvalidMemcpyDirection = 21, hipErrorInsufficientDriver = 35, hipErrorMissingConfiguration = 52,
    hipErrorPriorLaunchFailure, hipErrorInvalidDeviceFunction = 98, hipErrorNoDevice = 100, hipErrorInvalidDevice, hipErrorInvalidImage = 200,
    hipErrorInvalidContext, hipErrorContextAlreadyCurrent, hipErrorMapFailed = 205, hipErrorMapBufferObjectFailed = 205, hipErrorUnmapFailed,
    hipErrorArrayIsMapped, hipErrorAlreadyMapped, hipErrorNoBinaryForGpu, hipErrorAlreadyAcquired, hipErrorNotMapped, hipErrorNotMappedAsArray,
    hipErrorNotMappedAsPointer, hipErrorECCNotCorrectable, hipErrorUnsupportedLimit, hipErrorContextAlreadyInUse, hipErrorPeerAccessUnsupported,
    hipErrorInvalidKernelFile, hipErrorInvalidGraphicsContext, hipErrorInvalidSource = 300, hipErrorFileNotFound, hipErrorSharedObjectSymbolNotFound,
    hipErrorSharedObjectInitFailed, hipErrorOperatingSystem, hipErrorInvalidHandle = 400, hipErrorInvalidResourceHandle = 400, hipErrorIllegalState,
    hipErrorNotFound = 500, hipErrorNotReady = 600, hipErrorIllegalAddress = 700, hipErrorLaunchOutOfResources, hipErrorLaunchTimeOut,
    hipErrorPeerAccessAlreadyEnabled = 704, hipErrorPeerAccessNotEnabled, hipErrorSetOnActiveProcess = 708, hipErrorContextIsDestroyed, hipErrorAssert,
    hipErrorHostMemoryAlreadyRegistered = 712, hipErrorHostMemoryNotRegistered, hipErrorLaunchFailure = 719, hipErrorCooperativeLaunchTooLarge,
    hipErrorNotSupported = 801, hipErrorStreamCaptureUnsupported = 900, hipErrorStreamCaptureInvalidated, hipErrorStreamCaptureMerge,
    hipErrorStreamCaptureUnmatched, hipErrorStreamCaptureUnjoined, hipErrorStreamCaptureIsolation, hipErrorStreamCaptureImplicit,
    hipErrorCapturedEvent, hipErrorStreamCaptureWrongThread, hipErrorGraphExecUpdateFailure = 910, hipErrorInvalidChannelDescriptor,
    hipErrorInvalidTexture, hipErrorUnknown = 999, hipErrorRuntimeMemory = 1052, hipErrorRuntimeOther, hipErrorTbd };
enum hipDeviceAttribute_t { hipDeviceAttributeCudaCompatibleBegin, hipDeviceAttributeEccEnabled = 0, hipDeviceAttributeAccessPolicyMaxWindowSize,
    hipDeviceAttributeAsyncEngineCount, hipDeviceAttributeCanMapHostMemory, hipDeviceAttributeCanUseHostPointerForRegisteredMem,
    hipDeviceAttributeClockRate, hipDeviceAttributeComputeMode, hipDeviceAttributeComputePreemptionSupported, hipDeviceAttributeConcurrentKernels,
    hipDeviceAttributeConcurrentManagedAccess, hipDeviceAttributeCooperativeLaunch, hipDeviceAttributeCooperativeMultiDeviceLaunch,
    hipDeviceAttributeDeviceOverlap, hipDeviceAttributeDirectManagedMemAccessFromHost, hipDeviceAttributeGlobalL1CacheSupported,
    hipDeviceAttributeHostNativeAtomicSupported, hipDeviceAttributeIntegrated, hipDeviceAttributeIsMultiGpuBoard, hipDeviceAttributeKernelExecTimeout,
    hipDeviceAttributeL2CacheSize, hipDeviceAttributeLocalL1CacheSupported, hipDeviceAttributeLuid, hipDeviceAttributeLuidDeviceNodeMask,
    hipDeviceAttributeComputeCapabilityMajor, hipDeviceAttributeManagedMemory, hipDeviceAttributeMaxBlocksPerMultiProcessor,
    hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY, hipDeviceAttributeMaxBlockDimZ, hipDeviceAttributeMaxGridDimX,
    hipDeviceAttributeMaxGridDimY, hipDeviceAttributeMaxGridDimZ, hipDeviceAttributeMaxSurface1D, hipDeviceAttributeMaxSurface1DLayered,
    hipDeviceAttributeMaxSurface2D, hipDeviceAttributeMaxSurface2DLayered, hipDeviceAttributeMaxSurface3D, hipDeviceAttributeMaxSurfaceCubemap,
    hipDeviceAttributeMaxSurfaceCubemapLayered, hipDeviceAttributeMaxTexture1DWidth, hipDeviceAttributeMaxTexture1DLayered,
    hipDeviceAttributeMaxTexture1DLinear, hipDeviceAttributeMaxTexture1DMipmap, hipDeviceAttributeMaxTexture2DWidth,
    hipDeviceAttributeMaxTexture2DHeight, hipDeviceAttributeMaxTexture2DGather, hipDeviceAttributeMaxTexture2DLayered,
    hipDeviceAttributeMaxTexture2DLinear, hipDeviceAttributeMaxTexture2DMipmap, hipDeviceAttributeMaxTexture3DWidth,
    hipDeviceAttributeMaxTexture3DHeight, hipDeviceAttributeMaxTexture3DDepth, hipDeviceAttributeMaxTexture3DAlt, hipDeviceAttributeMaxTextureCubemap,
    hipDeviceAttributeMaxTextureCubemapLayered, hipDeviceAttributeMaxThreadsDim, hipDeviceAttributeMaxThreadsPerBlock,
    hipDeviceAttributeMaxThreadsPerMultiProcessor, hipDeviceAttributeMaxPitch, hipDeviceAttributeMemoryBusWidth, hipDeviceAttributeMemoryClockRate,
    hipDeviceAttributeComputeCapabilityMinor, hipDeviceAttributeMultiGpuBoardGroupID, hipDeviceAttributeMultiprocessorCount,
    hipDeviceAttributeUnused1, hipDeviceAttributePageableMemoryAccess, hipDeviceAttributePageableMemoryAccessUsesHostPageTables,
    hipDeviceAttributePciBusId, hipDeviceAttributePciDeviceId, hipDeviceAttributePciDomainId, hipDeviceAttributePciDomainID = 69,
    hipDeviceAttributePersistingL2CacheMaxSize, hipDeviceAttributeMaxRegistersPerBlock, hipDeviceAttributeMaxRegistersPerMultiprocessor,
    hipDeviceAttributeReservedSharedMemPerBlock, hipDeviceAttributeMaxSharedMemoryPerBlock, hipDeviceAttributeSharedMemPerBlockOptin,
    hipDeviceAttributeSharedMemPerMultiprocessor, hipDeviceAttributeSingleToDoublePrecisionPerfRatio, hipDeviceAttributeStreamPrioritiesSupported,
    hipDeviceAttributeSurfaceAlignment, hipDeviceAttributeTccDriver, hipDeviceAttributeTextureAlignment, hipDeviceAttributeTexturePitchAlignment,
    hipDeviceAttributeTotalConstantMemory, hipDeviceAttributeTotalGlobalMem, hipDeviceAttributeUnifiedAddressing, hipDeviceAttributeUnused2,
    hipDeviceAttributeWarpSize, hipDeviceAttributeMemoryPoolsSupported, hipDeviceAttributeVirtualMemoryManagementSupported,
    hipDeviceAttributeHostRegisterSupported, hipDeviceAttributeMemoryPoolSupportedHandleTypes, hipDeviceAttributeCudaCompatibleEnd = 9999,
    hipDeviceAttributeAmdSpecificBegin, hipDeviceAttributeClockInstructionRate = 10000, hipDeviceAttributeUnused3,
    hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, hipDeviceAttributeUnused4, hipDeviceAttributeUnused5, hipDeviceAttributeHdpMemFlushCntl,
    hipDeviceAttributeHdpRegFlushCntl, hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim, hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem, hipDeviceAttributeIsLargeBar, hipDeviceAttributeAsicRevision,
    hipDeviceAttributeCanUseStreamWaitValue, hipDeviceAttributeImageSupport, hipDeviceAttributePhysicalMultiProcessorCount,
    hipDeviceAttributeFineGrainSupport, hipDeviceAttributeWallClockRate, hipDeviceAttributeNumberOfXccs, hipDeviceAttributeMaxAvailableVgprsPerThread,
    hipDeviceAttributePciChipId, hipDeviceAttributeAmdSpecificEnd = 19999, hipDeviceAttributeVendorSpecificBegin };
enum hipDriverProcAddressQueryResult { HIP_GET_PROC_ADDRESS_SUCCESS, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
    HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT };
enum hipComputeMode { hipComputeModeDefault, hipComputeModeExclusive, hipComputeModeProhibited, hipComputeModeExclusiveProcess };
enum hipFlushGPUDirectRDMAWritesOptions { hipFlushGPUDirectRDMAWritesOptionHost = 1, hipFlushGPUDirectRDMAWritesOptionMemOps };
enum hipGPUDirectRDMAWritesOrdering { hipGPUDirectRDMAWritesOrderingNone, hipGPUDirectRDMAWritesOrderingOwner = 100,
    hipGPUDirectRDMAWritesOrderingAllDevices = 200 };
enum hipChannelFormatKind { hipChannelFormatKindSigned, hipChannelFormatKindUnsigned, hipChannelFormatKindFloat, hipChannelFormatKindNone };
enum hipArray_Format { HIP_AD_FORMAT_UNSIGNED_INT8 = 1, HIP_AD_FORMAT_UNSIGNED_INT16, HIP_AD_FORMAT_UNSIGNED_INT32, HIP_AD_FORMAT_SIGNED_INT8 = 8,
    HIP_AD_FORMAT_SIGNED_INT16, HIP_AD_FORMAT_SIGNED_INT32, HIP_AD_FORMAT_HALF = 16, HIP_AD_FORMAT_FLOAT = 32 };
enum hipMemcpyKind { hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice, hipMemcpyDefault,
    hipMemcpyDeviceToDeviceNoCU = 1024 };
enum hipMemLocationType { hipMemLocationTypeInvalid, hipMemLocationTypeNone = 0, hipMemLocationTypeDevice, hipMemLocationTypeHost,
    hipMemLocationTypeHostNuma, hipMemLocationTypeHostNumaCurrent };
enum hipMemcpyFlags { hipMemcpyFlagDefault, hipMemcpyFlagPreferOverlapWithCompute };
enum hipMemcpySrcAccessOrder { hipMemcpySrcAccessOrderInvalid, hipMemcpySrcAccessOrderStream, hipMemcpySrcAccessOrderDuringApiCall,
    hipMemcpySrcAccessOrderAny, hipMemcpySrcAccessOrderMax = 2147483647 };
enum hipMemcpy3DOperandType { hipMemcpyOperandTypePointer = 1, hipMemcpyOperandTypeArray, hipMemcpyOperandTypeMax = 2147483647 };
enum hipFunction_attribute { HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_PTX_VERSION, HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    HIP_FUNC_ATTRIBUTE_MAX };
enum hipPointer_attribute { HIP_POINTER_ATTRIBUTE_CONTEXT = 1, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
    HIP_POINTER_ATTRIBUTE_HOST_POINTER, HIP_POINTER_ATTRIBUTE_P2P_TOKENS, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, HIP_POINTER_ATTRIBUTE_BUFFER_ID,
    HIP_POINTER_ATTRIBUTE_IS_MANAGED, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE,
    HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, HIP_POINTER_ATTRIBUTE_MAPPED,
    HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE, HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS,
    HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE };
enum hipDeviceP2PAttr { hipDevP2PAttrPerformanceRank, hipDevP2PAttrAccessSupported, hipDevP2PAttrNativeAtomicSupported,
    hipDevP2PAttrHipArrayAccessSupported };
enum hipDriverEntryPointQueryResult { hipDriverEntryPointSuccess, hipDriverEntryPointSymbolNotFound, hipDriverEntryPointVersionNotSufficent };
enum hipLimit_t { hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize, hipExtLimitScratchMin = 4096, hipExtLimitScratchMax,
    hipExtLimitScratchCurrent, hipLimitRange };
enum hipStreamBatchMemOpType { hipStreamMemOpWaitValue32 = 1, hipStreamMemOpWriteValue32, hipStreamMemOpWaitValue64 = 4, hipStreamMemOpWriteValue64,
    hipStreamMemOpBarrier, hipStreamMemOpFlushRemoteWrites = 3 };
enum hipMemoryAdvise { hipMemAdviseSetReadMostly = 1, hipMemAdviseUnsetReadMostly, hipMemAdviseSetPreferredLocation, hipMemAdviseUnsetPreferredLocation,
    hipMemAdviseSetAccessedBy, hipMemAdviseUnsetAccessedBy, hipMemAdviseSetCoarseGrain = 100, hipMemAdviseUnsetCoarseGrain };
enum hipMemRangeCoherencyMode { hipMemRangeCoherencyModeFineGrain, hipMemRangeCoherencyModeCoarseGrain, hipMemRangeCoherencyModeIndeterminate };
enum hipMemRangeAttribute { hipMemRangeAttributeReadMostly = 1, hipMemRangeAttributePreferredLocation, hipMemRangeAttributeAccessedBy,
    hipMemRangeAttributeLastPrefetchLocation, hipMemRangeAttributeCoherencyMode = 100 };
enum hipMemPoolAttr { hipMemPoolReuseFollowEventDependencies = 1, hipMemPoolReuseAllowOpportunistic, hipMemPoolReuseAllowInternalDependencies,
    hipMemPoolAttrReleaseThreshold, hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh, hipMemPoolAttrUsedMemCurrent,
    hipMemPoolAttrUsedMemHigh };
enum hipMemAccessFlags { hipMemAccessFlagsProtNone, hipMemAccessFlagsProtRead, hipMemAccessFlagsProtReadWrite = 3 };
enum hipMemAllocationType { hipMemAllocationTypeInvalid, hipMemAllocationTypePinned, hipMemAllocationTypeUncached = 1073741824,
    hipMemAllocationTypeMax = 2147483647 };
enum hipMemAllocationHandleType { hipMemHandleTypeNone, hipMemHandleTypePosixFileDescriptor, hipMemHandleTypeWin32, hipMemHandleTypeWin32Kmt = 4 };
enum hipFuncAttribute { hipFuncAttributeMaxDynamicSharedMemorySize = 8, hipFuncAttributePreferredSharedMemoryCarveout, hipFuncAttributeMax };
enum hipFuncCache_t { hipFuncCachePreferNone, hipFuncCachePreferShared, hipFuncCachePreferL1, hipFuncCachePreferEqual };
enum hipSharedMemConfig { hipSharedMemBankSizeDefault, hipSharedMemBankSizeFourByte, hipSharedMemBankSizeEightByte };
enum hipGraphNodeType { hipGraphNodeTypeKernel, hipGraphNodeTypeMemcpy, hipGraphNodeTypeMemset, hipGraphNodeTypeHost, hipGraphNodeTypeGraph,
    hipGraphNodeTypeEmpty, hipGraphNodeTypeWaitEvent, hipGraphNodeTypeEventRecord, hipGraphNodeTypeExtSemaphoreSignal,
    hipGraphNodeTypeExtSemaphoreWait, hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree, hipGraphNodeTypeMemcpyFromSymbol,
    hipGraphNodeTypeMemcpyToSymbol, hipGraphNodeTypeBatchMemOp, hipGraphNodeTypeCount };
enum hipAccessProperty { hipAccessPropertyNormal, hipAccessPropertyStreaming, hipAccessPropertyPersisting };
enum hipLaunchMemSyncDomain { hipLaunchMemSyncDomainDefault, hipLaunchMemSyncDomainRemote };
enum hipSynchronizationPolicy { hipSyncPolicyAuto = 1, hipSyncPolicySpin, hipSyncPolicyYield, hipSyncPolicyBlockingSync };
enum hipLaunchAttributeID { hipLaunchAttributeAccessPolicyWindow = 1, hipLaunchAttributeCooperative, hipLaunchAttributeSynchronizationPolicy,
    hipLaunchAttributePriority = 8, hipLaunchAttributeMemSyncDomainMap, hipLaunchAttributeMemSyncDomain, hipLaunchAttributeMax };
enum hipGraphExecUpdateResult { hipGraphExecUpdateSuccess, hipGraphExecUpdateError, hipGraphExecUpdateErrorTopologyChanged,
    hipGraphExecUpdateErrorNodeTypeChanged, hipGraphExecUpdateErrorFunctionChanged, hipGraphExecUpdateErrorParametersChanged,
    hipGraphExecUpdateErrorNotSupported, hipGraphExecUpdateErrorUnsupportedFunctionChange };
enum hipStreamCaptureMode { hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal, hipStreamCaptureModeRelaxed };
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone, hipStreamCaptureStatusActive, hipStreamCaptureStatusInvalidated };
enum hipStreamUpdateCaptureDependenciesFlags { hipStreamAddCaptureDependencies, hipStreamSetCaptureDependencies };
enum hipGraphMemAttributeType { hipGraphMemAttrUsedMemCurrent, hipGraphMemAttrUsedMemHigh, hipGraphMemAttrReservedMemCurrent,
    hipGraphMemAttrReservedMemHigh };
enum hipUserObjectFlags { hipUserObjectNoDestructorSync = 1 };
enum hipUserObjectRetainFlags { hipGraphUserObjectMove = 1 };
enum hipGraphInstantiateFlags { hipGraphInstantiateFlagAutoFreeOnLaunch = 1, hipGraphInstantiateFlagUpload, hipGraphInstantiateFlagDeviceLaunch = 4,
    hipGraphInstantiateFlagUseNodePriority = 8 };
enum hipGraphDebugDotFlags { hipGraphDebugDotFlagsVerbose = 1, hipGraphDebugDotFlagsKernelNodeParams = 4, hipGraphDebugDotFlagsMemcpyNodeParams = 8,
    hipGraphDebugDotFlagsMemsetNodeParams = 16, hipGraphDebugDotFlagsHostNodeParams = 32, hipGraphDebugDotFlagsEventNodeParams = 64,
    hipGraphDebugDotFlagsExtSemasSignalNodeParams = 128, hipGraphDebugDotFlagsExtSemasWaitNodeParams = 256, hipGraphDebugDotFlagsKernelNodeAttributes = 512,
    hipGraphDebugDotFlagsHandles = 1024 };
enum hipGraphInstantiateResult { hipGraphInstantiateSuccess, hipGraphInstantiateError, hipGraphInstantiateInvalidStructure,
    hipGraphInstantiateNodeOperationNotSupported, hipGraphInstantiateMultipleDevicesNotSupported };
enum hipMemAllocationGranularity_flags { hipMemAllocationGranularityMinimum, hipMemAllocationGranularityRecommended };
enum hipMemHandleType { hipMemHandleTypeGeneric };
enum hipMemOperationType { hipMemOperationTypeMap = 1, hipMemOperationTypeUnmap };
enum hipArraySparseSubresourceType { hipArraySparseSubresourceTypeSparseLevel, hipArraySparseSubresourceTypeMiptail };
enum hipGraphDependencyType { hipGraphDependencyTypeDefault, hipGraphDependencyTypeProgrammatic };
enum hipMemRangeHandleType { hipMemRangeHandleTypeDmaBufFd = 1, hipMemRangeHandleTypeMax = 2147483647 };
enum hipMemRangeFlags { hipMemRangeFlagDmaBufMappingTypePcie = 1, hipMemRangeFlagsMax = 2147483647 };
enum hipDataType { HIP_R_32F, HIP_R_64F, HIP_R_16F, HIP_R_8I, HIP_C_32F, HIP_C_64F, HIP_C_16F, HIP_C_8I, HIP_R_8U, HIP_C_8U, HIP_R_32I, HIP_C_32I,
    HIP_R_32U, HIP_C_32U, HIP_R_16BF, HIP_C_16BF, HIP_R_4I, HIP_C_4I, HIP_R_4U, HIP_C_4U, HIP_R_16I, HIP_C_16I, HIP_R_16U, HIP_C_16U, HIP_R_64I,
    HIP_C_64I, HIP_R_64U, HIP_C_64U, HIP_R_8F_E4M3, HIP_R_8F_E5M2, HIP_R_8F_UE8M0, HIP_R_6F_E2M3, HIP_R_6F_E3M2, HIP_R_4F_E2M1,
    HIP_R_8F_E4M3_FNUZ = 1000, HIP_R_8F_E5M2_FNUZ };
enum hipLibraryPropertyType { HIP_LIBRARY_MAJOR_VERSION, HIP_LIBRARY_MINOR_VERSION, HIP_LIBRARY_PATCH_LEVEL };

using hipLibraryOption = hipLibraryOption_e;
using hipArray_t = struct __hrx_hipArray_t*;
using hipArray_const_t = struct __hrx_hipArray_const_t*;
using hipCtx_t = struct __hrx_hipCtx_t*;
using hipStream_t = struct __hrx_hipStream_t*;
using hipModule_t = struct __hrx_hipModule_t*;
using hipFunction_t = struct __hrx_hipFunction_t*;
using hipLinkState_t = struct __hrx_hipLinkState_t*;
using hipLibrary_t = struct __hrx_hipLibrary_t*;
using hipKernel_t = struct __hrx_hipKernel_t*;
using hipMemPool_t = struct __hrx_hipMemPool_t*;
using hipEvent_t = struct __hrx_hipEvent_t*;
using hipGraph_t = struct __hrx_hipGraph_t*;
using hipGraphNode_t = struct __hrx_hipGraphNode_t*;
using hipGraphExec_t = struct __hrx_hipGraphExec_t*;
using hipUserObject_t = struct __hrx_hipUserObject_t*;
using hipMemGenericAllocationHandle_t = struct __hrx_hipMemGenericAllocationHandle_t*;

constexpr unsigned hipArrayDefault = 0, hipArrayLayered = 1, hipCooperativeLaunchMultiDeviceNoPostSync = 2, hipCooperativeLaunchMultiDeviceNoPreSync = 1,
    hipDeviceLmemResizeToMax = 16, hipDeviceMallocContiguous = 4, hipDeviceMallocDefault = 0, hipDeviceMallocFinegrained = 1, hipDeviceMallocUncached = 3,
    hipDeviceMapHost = 8, hipDeviceScheduleAuto = 0, hipDeviceScheduleBlockingSync = 4, hipDeviceScheduleMask = 7, hipDeviceScheduleSpin = 1,
    hipDeviceScheduleYield = 2, hipEnableDefault = 0, hipEnableLegacyStream = 1, hipEnablePerThreadDefaultStream = 2, hipEventBlockingSync = 1,
    hipEventDefault = 0, hipEventDisableSystemFence = 536870912, hipEventDisableTiming = 2, hipEventInterprocess = 4, hipEventRecordDefault = 0,
    hipEventReleaseToDevice = 1073741824, hipEventReleaseToSystem = 2147483648, hipEventWaitDefault = 0, hipExtAnyOrderLaunch = 1,
    hipExtHostRegisterCoarseGrained = 8, hipExtHostRegisterUncached = 2147483648, hipGraphKernelNodePortDefault = 0,
    hipGraphKernelNodePortLaunchCompletion = 2, hipGraphKernelNodePortProgrammatic = 1, hipHostAllocDefault = 0, hipHostAllocMapped = 2,
    hipHostAllocPortable = 1, hipHostAllocWriteCombined = 4, hipHostMallocCoherent = 1073741824, hipHostMallocDefault = 0, hipHostMallocMapped = 2,
    hipHostMallocNonCoherent = 2147483648, hipHostMallocNumaUser = 536870912, hipHostMallocPortable = 1, hipHostMallocUncached = 268435456,
    hipHostMallocWriteCombined = 4, hipHostRegisterDefault = 0, hipHostRegisterIoMemory = 4, hipHostRegisterMapped = 2, hipHostRegisterPortable = 1,
    hipHostRegisterReadOnly = 8, hipIpcMemLazyEnablePeerAccess = 1, hipMallocSignalMemory = 2, hipMemAttachGlobal = 1, hipMemAttachHost = 2,
    hipMemAttachSingle = 4, hipOccupancyDefault = 0, hipOccupancyDisableCachingOverride = 1, hipStreamDefault = 0, hipStreamNonBlocking = 1,
    hipStreamWaitValueAnd = 2, hipStreamWaitValueEq = 1, hipStreamWaitValueGte = 0, hipStreamWaitValueNor = 3;

hipError_t hipArray3DCreate(...), hipArray3DGetDescriptor(...), hipArrayCreate(...), hipArrayDestroy(...), hipArrayGetDescriptor(...),
    hipArrayGetInfo(...), hipChooseDevice(...), hipConfigureCall(...), hipCtxCreate(...), hipCtxDestroy(...), hipCtxDisablePeerAccess(...),
    hipCtxEnablePeerAccess(...), hipCtxGetApiVersion(...), hipCtxGetCacheConfig(...), hipCtxGetCurrent(...), hipCtxGetDevice(...),
    hipCtxGetFlags(...), hipCtxGetSharedMemConfig(...), hipCtxPopCurrent(...), hipCtxPushCurrent(...), hipCtxSetCacheConfig(...),
    hipCtxSetCurrent(...), hipCtxSetSharedMemConfig(...), hipCtxSynchronize(...), hipDeviceCanAccessPeer(...), hipDeviceComputeCapability(...),
    hipDeviceDisablePeerAccess(...), hipDeviceEnablePeerAccess(...), hipDeviceGet(...), hipDeviceGetAttribute(...), hipDeviceGetByPCIBusId(...),
    hipDeviceGetCacheConfig(...), hipDeviceGetDefaultMemPool(...), hipDeviceGetGraphMemAttribute(...), hipDeviceGetLimit(...),
    hipDeviceGetMemPool(...), hipDeviceGetName(...), hipDeviceGetP2PAttribute(...), hipDeviceGetPCIBusId(...), hipDeviceGetSharedMemConfig(...),
    hipDeviceGetStreamPriorityRange(...), hipDeviceGetUuid(...), hipDeviceGraphMemTrim(...), hipDevicePrimaryCtxGetState(...),
    hipDevicePrimaryCtxRelease(...), hipDevicePrimaryCtxReset(...), hipDevicePrimaryCtxRetain(...), hipDevicePrimaryCtxSetFlags(...),
    hipDeviceReset(...), hipDeviceSetCacheConfig(...), hipDeviceSetGraphMemAttribute(...), hipDeviceSetLimit(...), hipDeviceSetMemPool(...),
    hipDeviceSetSharedMemConfig(...), hipDeviceSynchronize(...), hipDeviceTotalMem(...), hipDriverGetVersion(...), hipDrvGetErrorName(...),
    hipDrvGetErrorString(...), hipDrvGraphAddMemFreeNode(...), hipDrvGraphAddMemcpyNode(...), hipDrvGraphAddMemsetNode(...),
    hipDrvGraphExecMemcpyNodeSetParams(...), hipDrvGraphExecMemsetNodeSetParams(...), hipDrvGraphMemcpyNodeGetParams(...),
    hipDrvGraphMemcpyNodeSetParams(...), hipDrvLaunchKernelEx(...), hipDrvMemcpy2DUnaligned(...), hipDrvMemcpy3D(...), hipDrvMemcpy3DAsync(...),
    hipDrvPointerGetAttributes(...), hipEventCreate(...), hipEventCreateWithFlags(...), hipEventDestroy(...), hipEventElapsedTime(...),
    hipEventQuery(...), hipEventRecord(...), hipEventRecordWithFlags(...), hipEventSynchronize(...), hipExtGetLastError(...),
    hipExtGetLinkTypeAndHopCount(...), hipExtLaunchKernel(...), hipExtLaunchMultiKernelMultiDevice(...), hipExtMallocWithFlags(...),
    hipExtStreamCreateWithCUMask(...), hipExtStreamGetCUMask(...), hipFree(...), hipFreeArray(...), hipFreeAsync(...), hipFreeHost(...),
    hipFuncGetAttribute(...), hipFuncGetAttributes(...), hipFuncSetAttribute(...), hipFuncSetCacheConfig(...), hipFuncSetSharedMemConfig(...),
    hipGetChannelDesc(...), hipGetDevice(...), hipGetDeviceCount(...), hipGetDeviceFlags(...), hipGetDeviceProperties(...),
    hipGetDriverEntryPoint(...), hipGetFuncBySymbol(...), hipGetLastError(...), hipGetProcAddress(...), hipGetSymbolAddress(...),
    hipGetSymbolSize(...), hipGraphAddBatchMemOpNode(...), hipGraphAddChildGraphNode(...), hipGraphAddDependencies(...), hipGraphAddEmptyNode(...),
    hipGraphAddEventRecordNode(...), hipGraphAddEventWaitNode(...), hipGraphAddHostNode(...), hipGraphAddKernelNode(...),
    hipGraphAddMemAllocNode(...), hipGraphAddMemFreeNode(...), hipGraphAddMemcpyNode(...), hipGraphAddMemcpyNode1D(...),
    hipGraphAddMemcpyNodeFromSymbol(...), hipGraphAddMemcpyNodeToSymbol(...), hipGraphAddMemsetNode(...), hipGraphAddNode(...),
    hipGraphBatchMemOpNodeGetParams(...), hipGraphBatchMemOpNodeSetParams(...), hipGraphChildGraphNodeGetGraph(...), hipGraphClone(...),
    hipGraphCreate(...), hipGraphDebugDotPrint(...), hipGraphDestroy(...), hipGraphDestroyNode(...), hipGraphEventRecordNodeGetEvent(...),
    hipGraphEventRecordNodeSetEvent(...), hipGraphEventWaitNodeGetEvent(...), hipGraphEventWaitNodeSetEvent(...),
    hipGraphExecBatchMemOpNodeSetParams(...), hipGraphExecChildGraphNodeSetParams(...), hipGraphExecDestroy(...),
    hipGraphExecEventRecordNodeSetEvent(...), hipGraphExecEventWaitNodeSetEvent(...), hipGraphExecGetFlags(...), hipGraphExecHostNodeSetParams(...),
    hipGraphExecKernelNodeSetParams(...), hipGraphExecMemcpyNodeSetParams(...), hipGraphExecMemcpyNodeSetParams1D(...),
    hipGraphExecMemcpyNodeSetParamsFromSymbol(...), hipGraphExecMemcpyNodeSetParamsToSymbol(...), hipGraphExecMemsetNodeSetParams(...),
    hipGraphExecNodeSetParams(...), hipGraphExecUpdate(...), hipGraphGetEdges(...), hipGraphGetNodes(...), hipGraphGetRootNodes(...),
    hipGraphHostNodeGetParams(...), hipGraphHostNodeSetParams(...), hipGraphInstantiate(...), hipGraphInstantiateWithFlags(...),
    hipGraphInstantiateWithParams(...), hipGraphKernelNodeCopyAttributes(...), hipGraphKernelNodeGetAttribute(...), hipGraphKernelNodeGetParams(...),
    hipGraphKernelNodeSetAttribute(...), hipGraphKernelNodeSetParams(...), hipGraphLaunch(...), hipGraphMemAllocNodeGetParams(...),
    hipGraphMemFreeNodeGetParams(...), hipGraphMemcpyNodeGetParams(...), hipGraphMemcpyNodeSetParams(...), hipGraphMemcpyNodeSetParams1D(...),
    hipGraphMemcpyNodeSetParamsFromSymbol(...), hipGraphMemcpyNodeSetParamsToSymbol(...), hipGraphMemsetNodeGetParams(...),
    hipGraphMemsetNodeSetParams(...), hipGraphNodeFindInClone(...), hipGraphNodeGetDependencies(...), hipGraphNodeGetDependentNodes(...),
    hipGraphNodeGetEnabled(...), hipGraphNodeGetType(...), hipGraphNodeSetEnabled(...), hipGraphNodeSetParams(...), hipGraphReleaseUserObject(...),
    hipGraphRemoveDependencies(...), hipGraphRetainUserObject(...), hipGraphUpload(...), hipHostAlloc(...), hipHostFree(...),
    hipHostGetDevicePointer(...), hipHostGetFlags(...), hipHostMalloc(...), hipHostRegister(...), hipHostUnregister(...), hipInit(...),
    hipIpcCloseMemHandle(...), hipIpcGetEventHandle(...), hipIpcGetMemHandle(...), hipIpcOpenEventHandle(...), hipIpcOpenMemHandle(...),
    hipLaunchByPtr(...), hipLaunchCooperativeKernel(...), hipLaunchCooperativeKernelMultiDevice(...), hipLaunchHostFunc(...), hipLaunchKernel(...),
    hipLaunchKernelExC(...), hipLibraryGetKernel(...), hipLibraryGetKernelCount(...), hipLibraryLoadData(...), hipLibraryLoadFromFile(...),
    hipLibraryUnload(...), hipLinkAddData(...), hipLinkAddFile(...), hipLinkComplete(...), hipLinkCreate(...), hipLinkDestroy(...), hipMalloc(...),
    hipMalloc3D(...), hipMalloc3DArray(...), hipMallocArray(...), hipMallocAsync(...), hipMallocFromPoolAsync(...), hipMallocHost(...),
    hipMallocManaged(...), hipMallocPitch(...), hipMemAddressFree(...), hipMemAddressReserve(...), hipMemAdvise(...), hipMemAdvise_v2(...),
    hipMemAllocHost(...), hipMemAllocPitch(...), hipMemCreate(...), hipMemExportToShareableHandle(...), hipMemGetAccess(...),
    hipMemGetAddressRange(...), hipMemGetAllocationGranularity(...), hipMemGetAllocationPropertiesFromHandle(...),
    hipMemGetHandleForAddressRange(...), hipMemGetInfo(...), hipMemImportFromShareableHandle(...), hipMemMap(...), hipMemMapArrayAsync(...),
    hipMemPoolCreate(...), hipMemPoolDestroy(...), hipMemPoolExportPointer(...), hipMemPoolExportToShareableHandle(...), hipMemPoolGetAccess(...),
    hipMemPoolGetAttribute(...), hipMemPoolImportFromShareableHandle(...), hipMemPoolImportPointer(...), hipMemPoolSetAccess(...),
    hipMemPoolSetAttribute(...), hipMemPoolTrimTo(...), hipMemPrefetchAsync(...), hipMemPrefetchAsync_v2(...), hipMemPtrGetInfo(...),
    hipMemRangeGetAttribute(...), hipMemRangeGetAttributes(...), hipMemRelease(...), hipMemRetainAllocationHandle(...), hipMemSetAccess(...),
    hipMemUnmap(...), hipMemcpy(...), hipMemcpy2D(...), hipMemcpy2DArrayToArray(...), hipMemcpy2DAsync(...), hipMemcpy2DFromArray(...),
    hipMemcpy2DFromArrayAsync(...), hipMemcpy2DToArray(...), hipMemcpy2DToArrayAsync(...), hipMemcpy3D(...), hipMemcpy3DAsync(...),
    hipMemcpy3DBatchAsync(...), hipMemcpy3DPeer(...), hipMemcpy3DPeerAsync(...), hipMemcpyAsync(...), hipMemcpyAtoA(...), hipMemcpyAtoD(...),
    hipMemcpyAtoH(...), hipMemcpyAtoHAsync(...), hipMemcpyBatchAsync(...), hipMemcpyDtoA(...), hipMemcpyDtoD(...), hipMemcpyDtoDAsync(...),
    hipMemcpyDtoH(...), hipMemcpyDtoHAsync(...), hipMemcpyFromArray(...), hipMemcpyFromSymbol(...), hipMemcpyFromSymbolAsync(...), hipMemcpyHtoA(...),
    hipMemcpyHtoAAsync(...), hipMemcpyHtoD(...), hipMemcpyHtoDAsync(...), hipMemcpyParam2D(...), hipMemcpyParam2DAsync(...), hipMemcpyPeer(...),
    hipMemcpyPeerAsync(...), hipMemcpyToArray(...), hipMemcpyToSymbol(...), hipMemcpyToSymbolAsync(...), hipMemcpyWithStream(...), hipMemset(...),
    hipMemset2D(...), hipMemset2DAsync(...), hipMemset3D(...), hipMemset3DAsync(...), hipMemsetAsync(...), hipMemsetD16(...), hipMemsetD16Async(...),
    hipMemsetD2D16(...), hipMemsetD2D16Async(...), hipMemsetD2D32(...), hipMemsetD2D32Async(...), hipMemsetD2D8(...), hipMemsetD2D8Async(...),
    hipMemsetD32(...), hipMemsetD32Async(...), hipMemsetD8(...), hipMemsetD8Async(...), hipModuleGetFunction(...), hipModuleGetFunctionCount(...),
    hipModuleGetGlobal(...), hipModuleLaunchCooperativeKernel(...), hipModuleLaunchCooperativeKernelMultiDevice(...), hipModuleLaunchKernel(...),
    hipModuleLoad(...), hipModuleLoadData(...), hipModuleLoadDataEx(...), hipModuleLoadFatBinary(...),
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(...), hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(...),
    hipModuleOccupancyMaxPotentialBlockSize(...), hipModuleOccupancyMaxPotentialBlockSizeWithFlags(...), hipModuleUnload(...),
    hipOccupancyMaxActiveBlocksPerMultiprocessor(...), hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(...),
    hipOccupancyMaxPotentialBlockSize(...), hipOccupancyMaxPotentialBlockSizeVariableSMem(...), hipPeekAtLastError(...), hipPointerGetAttribute(...),
    hipPointerGetAttributes(...), hipPointerSetAttribute(...), hipProfilerStart(...), hipProfilerStop(...), hipRuntimeGetVersion(...),
    hipSetDevice(...), hipSetDeviceFlags(...), hipSetValidDevices(...), hipSetupArgument(...), hipStreamAddCallback(...),
    hipStreamAttachMemAsync(...), hipStreamBatchMemOp(...), hipStreamBeginCapture(...), hipStreamBeginCaptureToGraph(...), hipStreamCreate(...),
    hipStreamCreateWithFlags(...), hipStreamCreateWithPriority(...), hipStreamDestroy(...), hipStreamEndCapture(...), hipStreamGetAttribute(...),
    hipStreamGetCaptureInfo(...), hipStreamGetCaptureInfo_v2(...), hipStreamGetDevice(...), hipStreamGetFlags(...), hipStreamGetId(...),
    hipStreamGetPriority(...), hipStreamIsCapturing(...), hipStreamQuery(...), hipStreamSetAttribute(...), hipStreamSynchronize(...),
    hipStreamUpdateCaptureDependencies(...), hipStreamWaitEvent(...), hipStreamWaitValue32(...), hipStreamWaitValue64(...),
    hipStreamWriteValue32(...), hipStreamWriteValue64(...), hipThreadExchangeStreamCaptureMode(...), hipUserObjectCreate(...),
    hipUserObjectRelease(...), hipUserObjectRetain(...);
