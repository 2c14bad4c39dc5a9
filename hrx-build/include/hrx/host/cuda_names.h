// The names of CUDA's host API, without those for textures, surfaces and graphics. A function takes any arguments.
#pragma once

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum cudaError { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInitializationError, cudaErrorCudartUnloading,
    cudaErrorProfilerDisabled, cudaErrorProfilerNotInitialized, cudaErrorProfilerAlreadyStarted, cudaErrorProfilerAlreadyStopped,
    cudaErrorInvalidConfiguration, cudaErrorInvalidPitchValue = 12, cudaErrorInvalidSymbol, cudaErrorInvalidHostPointer = 16,
    cudaErrorInvalidDevicePointer, cudaErrorInvalidTexture, cudaErrorInvalidTextureBinding, cudaErrorInvalidChannelDescriptor,
    cudaErrorInvalidMemcpyDirection, cudaErrorAddressOfConstant, cudaErrorTextureFetchFailed, cudaErrorTextureNotBound, cudaErrorSynchronizationError,
    cudaErrorInvalidFilterSetting, cudaErrorInvalidNormSetting, cudaErrorMixedDeviceExecution, cudaErrorNotYetImplemented = 31,
    cudaErrorMemoryValueTooLarge, cudaErrorStubLibrary = 34, cudaErrorInsufficientDriver, cudaErrorCallRequiresNewerDriver, cudaErrorInvalidSurface,
    cudaErrorDuplicateVariableName = 43, cudaErrorDuplicateTextureName, cudaErrorDuplicateSurfaceName, cudaErrorDevicesUnavailable,
    cudaErrorIncompatibleDriverContext = 49, cudaErrorMissingConfiguration = 52, cudaErrorPriorLaunchFailure, cudaErrorLaunchMaxDepthExceeded = 65,
    cudaErrorLaunchFileScopedTex, cudaErrorLaunchFileScopedSurf, cudaErrorSyncDepthExceeded, cudaErrorLaunchPendingCountExceeded,
    cudaErrorInvalidDeviceFunction = 98, cudaErrorNoDevice = 100, cudaErrorInvalidDevice, cudaErrorDeviceNotLicensed,
    cudaErrorSoftwareValidityNotEstablished, cudaErrorStartupFailure = 127, cudaErrorInvalidKernelImage = 200, cudaErrorDeviceUninitialized,
    cudaErrorMapBufferObjectFailed = 205, cudaErrorUnmapBufferObjectFailed, cudaErrorArrayIsMapped, cudaErrorAlreadyMapped,
    cudaErrorNoKernelImageForDevice, cudaErrorAlreadyAcquired, cudaErrorNotMapped, cudaErrorNotMappedAsArray, cudaErrorNotMappedAsPointer,
    cudaErrorECCUncorrectable, cudaErrorUnsupportedLimit, cudaErrorDeviceAlreadyInUse, cudaErrorPeerAccessUnsupported, cudaErrorInvalidPtx,
    cudaErrorInvalidGraphicsContext, cudaErrorNvlinkUncorrectable, cudaErrorJitCompilerNotFound, cudaErrorUnsupportedPtxVersion,
    cudaErrorJitCompilationDisabled, cudaErrorUnsupportedExecAffinity, cudaErrorUnsupportedDevSideSync, cudaErrorContained,
    cudaErrorInvalidSource = 300, cudaErrorFileNotFound, cudaErrorSharedObjectSymbolNotFound, cudaErrorSharedObjectInitFailed, cudaErrorOperatingSystem,
    cudaErrorInvalidResourceHandle = 400, cudaErrorIllegalState, cudaErrorLossyQuery, cudaErrorSymbolNotFound = 500, cudaErrorNotReady = 600,
    cudaErrorIllegalAddress = 700, cudaErrorLaunchOutOfResources, cudaErrorLaunchTimeout, cudaErrorLaunchIncompatibleTexturing,
    cudaErrorPeerAccessAlreadyEnabled, cudaErrorPeerAccessNotEnabled, cudaErrorSetOnActiveProcess = 708, cudaErrorContextIsDestroyed, cudaErrorAssert,
    cudaErrorTooManyPeers, cudaErrorHostMemoryAlreadyRegistered, cudaErrorHostMemoryNotRegistered, cudaErrorHardwareStackError,
    cudaErrorIllegalInstruction, cudaErrorMisalignedAddress, cudaErrorInvalidAddressSpace, cudaErrorInvalidPc, cudaErrorLaunchFailure,
    cudaErrorCooperativeLaunchTooLarge, cudaErrorTensorMemoryLeak, cudaErrorNotPermitted = 800, cudaErrorNotSupported, cudaErrorSystemNotReady,
    cudaErrorSystemDriverMismatch, cudaErrorCompatNotSupportedOnDevice, cudaErrorMpsConnectionFailed, cudaErrorMpsRpcFailure,
    cudaErrorMpsServerNotReady, cudaErrorMpsMaxClientsReached, cudaErrorMpsMaxConnectionsReached, cudaErrorMpsClientTerminated,
    cudaErrorCdpNotSupported, cudaErrorCdpVersionMismatch, cudaErrorStreamCaptureUnsupported = 900, cudaErrorStreamCaptureInvalidated,
    cudaErrorStreamCaptureMerge, cudaErrorStreamCaptureUnmatched, cudaErrorStreamCaptureUnjoined, cudaErrorStreamCaptureIsolation,
    cudaErrorStreamCaptureImplicit, cudaErrorCapturedEvent, cudaErrorStreamCaptureWrongThread, cudaErrorTimeout, cudaErrorGraphExecUpdateFailure,
    cudaErrorExternalDevice, cudaErrorInvalidClusterSize, cudaErrorFunctionNotLoaded, cudaErrorInvalidResourceType,
    cudaErrorInvalidResourceConfiguration, cudaErrorStreamDetached = 917, cudaErrorUnknown = 999, cudaErrorApiFailureBase = 10000 };
enum cudaChannelFormatKind { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone,
    cudaChannelFormatKindNV12, cudaChannelFormatKindUnsignedNormalized8X1, cudaChannelFormatKindUnsignedNormalized8X2,
    cudaChannelFormatKindUnsignedNormalized8X4, cudaChannelFormatKindUnsignedNormalized16X1, cudaChannelFormatKindUnsignedNormalized16X2,
    cudaChannelFormatKindUnsignedNormalized16X4, cudaChannelFormatKindSignedNormalized8X1, cudaChannelFormatKindSignedNormalized8X2,
    cudaChannelFormatKindSignedNormalized8X4, cudaChannelFormatKindSignedNormalized16X1, cudaChannelFormatKindSignedNormalized16X2,
    cudaChannelFormatKindSignedNormalized16X4, cudaChannelFormatKindUnsignedBlockCompressed1, cudaChannelFormatKindUnsignedBlockCompressed1SRGB,
    cudaChannelFormatKindUnsignedBlockCompressed2, cudaChannelFormatKindUnsignedBlockCompressed2SRGB, cudaChannelFormatKindUnsignedBlockCompressed3,
    cudaChannelFormatKindUnsignedBlockCompressed3SRGB, cudaChannelFormatKindUnsignedBlockCompressed4, cudaChannelFormatKindSignedBlockCompressed4,
    cudaChannelFormatKindUnsignedBlockCompressed5, cudaChannelFormatKindSignedBlockCompressed5, cudaChannelFormatKindUnsignedBlockCompressed6H,
    cudaChannelFormatKindSignedBlockCompressed6H, cudaChannelFormatKindUnsignedBlockCompressed7, cudaChannelFormatKindUnsignedBlockCompressed7SRGB,
    cudaChannelFormatKindUnsignedNormalized1010102 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive, cudaStreamCaptureStatusInvalidated };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed };
enum cudaSynchronizationPolicy { cudaSyncPolicyAuto = 1, cudaSyncPolicySpin, cudaSyncPolicyYield, cudaSyncPolicyBlockingSync };
enum cudaClusterSchedulingPolicy { cudaClusterSchedulingPolicyDefault, cudaClusterSchedulingPolicySpread, cudaClusterSchedulingPolicyLoadBalancing };
enum cudaStreamUpdateCaptureDependenciesFlags { cudaStreamAddCaptureDependencies, cudaStreamSetCaptureDependencies };
enum cudaUserObjectFlags { cudaUserObjectNoDestructorSync = 1 };
enum cudaUserObjectRetainFlags { cudaGraphUserObjectMove = 1 };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout,
    cudaFuncAttributeClusterDimMustBeSet, cudaFuncAttributeRequiredClusterWidth, cudaFuncAttributeRequiredClusterHeight,
    cudaFuncAttributeRequiredClusterDepth, cudaFuncAttributeNonPortableClusterSizeAllowed, cudaFuncAttributeClusterSchedulingPolicyPreference,
    cudaFuncAttributeMax };
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual };
enum cudaSharedMemConfig { cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxShared = 100, cudaSharedmemCarveoutMaxL1 = 0 };
enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize };
enum cudaMemoryAdvise { cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation, cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy };
enum cudaMemRangeAttribute { cudaMemRangeAttributeReadMostly = 1, cudaMemRangeAttributePreferredLocation, cudaMemRangeAttributeAccessedBy,
    cudaMemRangeAttributeLastPrefetchLocation, cudaMemRangeAttributePreferredLocationType, cudaMemRangeAttributePreferredLocationId,
    cudaMemRangeAttributeLastPrefetchLocationType, cudaMemRangeAttributeLastPrefetchLocationId };
enum cudaFlushGPUDirectRDMAWritesOptions { cudaFlushGPUDirectRDMAWritesOptionHost = 1, cudaFlushGPUDirectRDMAWritesOptionMemOps };
enum cudaGPUDirectRDMAWritesOrdering { cudaGPUDirectRDMAWritesOrderingNone, cudaGPUDirectRDMAWritesOrderingOwner = 100,
    cudaGPUDirectRDMAWritesOrderingAllDevices = 200 };
enum cudaFlushGPUDirectRDMAWritesScope { cudaFlushGPUDirectRDMAWritesToOwner = 100, cudaFlushGPUDirectRDMAWritesToAllDevices = 200 };
enum cudaFlushGPUDirectRDMAWritesTarget { cudaFlushGPUDirectRDMAWritesTargetCurrentDevice };
enum cudaDeviceAttr { cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ, cudaDevAttrMaxSharedMemoryPerBlock, cudaDevAttrTotalConstantMemory,
    cudaDevAttrWarpSize, cudaDevAttrMaxPitch, cudaDevAttrMaxRegistersPerBlock, cudaDevAttrClockRate, cudaDevAttrTextureAlignment,
    cudaDevAttrGpuOverlap, cudaDevAttrMultiProcessorCount, cudaDevAttrKernelExecTimeout, cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory,
    cudaDevAttrComputeMode, cudaDevAttrMaxTexture1DWidth, cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight, cudaDevAttrMaxTexture3DWidth,
    cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth, cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
    cudaDevAttrMaxTexture2DLayeredLayers, cudaDevAttrSurfaceAlignment, cudaDevAttrConcurrentKernels, cudaDevAttrEccEnabled, cudaDevAttrPciBusId,
    cudaDevAttrPciDeviceId, cudaDevAttrTccDriver, cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize,
    cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrAsyncEngineCount, cudaDevAttrUnifiedAddressing, cudaDevAttrMaxTexture1DLayeredWidth,
    cudaDevAttrMaxTexture1DLayeredLayers, cudaDevAttrMaxTexture2DGatherWidth = 45, cudaDevAttrMaxTexture2DGatherHeight, cudaDevAttrMaxTexture3DWidthAlt,
    cudaDevAttrMaxTexture3DHeightAlt, cudaDevAttrMaxTexture3DDepthAlt, cudaDevAttrPciDomainId, cudaDevAttrTexturePitchAlignment,
    cudaDevAttrMaxTextureCubemapWidth, cudaDevAttrMaxTextureCubemapLayeredWidth, cudaDevAttrMaxTextureCubemapLayeredLayers,
    cudaDevAttrMaxSurface1DWidth, cudaDevAttrMaxSurface2DWidth, cudaDevAttrMaxSurface2DHeight, cudaDevAttrMaxSurface3DWidth,
    cudaDevAttrMaxSurface3DHeight, cudaDevAttrMaxSurface3DDepth, cudaDevAttrMaxSurface1DLayeredWidth, cudaDevAttrMaxSurface1DLayeredLayers,
    cudaDevAttrMaxSurface2DLayeredWidth, cudaDevAttrMaxSurface2DLayeredHeight, cudaDevAttrMaxSurface2DLayeredLayers,
    cudaDevAttrMaxSurfaceCubemapWidth, cudaDevAttrMaxSurfaceCubemapLayeredWidth, cudaDevAttrMaxSurfaceCubemapLayeredLayers,
    cudaDevAttrMaxTexture1DLinearWidth, cudaDevAttrMaxTexture2DLinearWidth, cudaDevAttrMaxTexture2DLinearHeight, cudaDevAttrMaxTexture2DLinearPitch,
    cudaDevAttrMaxTexture2DMipmappedWidth, cudaDevAttrMaxTexture2DMipmappedHeight, cudaDevAttrComputeCapabilityMajor,
    cudaDevAttrComputeCapabilityMinor, cudaDevAttrMaxTexture1DMipmappedWidth, cudaDevAttrStreamPrioritiesSupported, cudaDevAttrGlobalL1CacheSupported,
    cudaDevAttrLocalL1CacheSupported, cudaDevAttrMaxSharedMemoryPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor, cudaDevAttrManagedMemory,
    cudaDevAttrIsMultiGpuBoard, cudaDevAttrMultiGpuBoardGroupID, cudaDevAttrHostNativeAtomicSupported, cudaDevAttrSingleToDoublePrecisionPerfRatio,
    cudaDevAttrPageableMemoryAccess, cudaDevAttrConcurrentManagedAccess, cudaDevAttrComputePreemptionSupported,
    cudaDevAttrCanUseHostPointerForRegisteredMem, cudaDevAttrReserved92, cudaDevAttrReserved93, cudaDevAttrReserved94, cudaDevAttrCooperativeLaunch,
    cudaDevAttrReserved96, cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrCanFlushRemoteWrites, cudaDevAttrHostRegisterSupported,
    cudaDevAttrPageableMemoryAccessUsesHostPageTables, cudaDevAttrDirectManagedMemAccessFromHost, cudaDevAttrMaxBlocksPerMultiprocessor = 106,
    cudaDevAttrMaxPersistingL2CacheSize = 108, cudaDevAttrMaxAccessPolicyWindowSize, cudaDevAttrReservedSharedMemoryPerBlock = 111,
    cudaDevAttrSparseCudaArraySupported, cudaDevAttrHostRegisterReadOnlySupported, cudaDevAttrTimelineSemaphoreInteropSupported,
    cudaDevAttrMemoryPoolsSupported, cudaDevAttrGPUDirectRDMASupported, cudaDevAttrGPUDirectRDMAFlushWritesOptions,
    cudaDevAttrGPUDirectRDMAWritesOrdering, cudaDevAttrMemoryPoolSupportedHandleTypes, cudaDevAttrClusterLaunch,
    cudaDevAttrDeferredMappingCudaArraySupported, cudaDevAttrReserved122, cudaDevAttrReserved123, cudaDevAttrReserved124, cudaDevAttrIpcEventSupport,
    cudaDevAttrMemSyncDomainCount, cudaDevAttrReserved127, cudaDevAttrReserved128, cudaDevAttrReserved129, cudaDevAttrNumaConfig, cudaDevAttrNumaId,
    cudaDevAttrReserved132, cudaDevAttrMpsEnabled, cudaDevAttrHostNumaId, cudaDevAttrD3D12CigSupported, cudaDevAttrVulkanCigSupported = 138,
    cudaDevAttrGpuPciDeviceId, cudaDevAttrGpuPciSubsystemId, cudaDevAttrReserved141, cudaDevAttrHostNumaMemoryPoolsSupported,
    cudaDevAttrHostNumaMultinodeIpcSupported, cudaDevAttrHostMemoryPoolsSupported, cudaDevAttrReserved145,
    cudaDevAttrOnlyPartialHostNativeAtomicSupported = 147, cudaDevAttrMax };
enum cudaMemPoolAttr { cudaMemPoolReuseFollowEventDependencies = 1, cudaMemPoolReuseAllowOpportunistic, cudaMemPoolReuseAllowInternalDependencies,
    cudaMemPoolAttrReleaseThreshold, cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemCurrent,
    cudaMemPoolAttrUsedMemHigh };
enum cudaMemLocationType { cudaMemLocationTypeInvalid, cudaMemLocationTypeNone = 0, cudaMemLocationTypeDevice, cudaMemLocationTypeHost,
    cudaMemLocationTypeHostNuma, cudaMemLocationTypeHostNumaCurrent };
enum cudaMemAccessFlags { cudaMemAccessFlagsProtNone, cudaMemAccessFlagsProtRead, cudaMemAccessFlagsProtReadWrite = 3 };
enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned, cudaMemAllocationTypeManaged,
    cudaMemAllocationTypeMax = 2147483647 };
enum cudaMemAllocationHandleType { cudaMemHandleTypeNone, cudaMemHandleTypePosixFileDescriptor, cudaMemHandleTypeWin32, cudaMemHandleTypeWin32Kmt = 4,
    cudaMemHandleTypeFabric = 8 };
enum cudaGraphMemAttributeType { cudaGraphMemAttrUsedMemCurrent, cudaGraphMemAttrUsedMemHigh, cudaGraphMemAttrReservedMemCurrent,
    cudaGraphMemAttrReservedMemHigh };
enum cudaMemcpyFlags { cudaMemcpyFlagDefault, cudaMemcpyFlagPreferOverlapWithCompute };
enum cudaMemcpySrcAccessOrder { cudaMemcpySrcAccessOrderInvalid, cudaMemcpySrcAccessOrderStream, cudaMemcpySrcAccessOrderDuringApiCall,
    cudaMemcpySrcAccessOrderAny, cudaMemcpySrcAccessOrderMax = 2147483647 };
enum cudaMemcpy3DOperandType { cudaMemcpyOperandTypePointer = 1, cudaMemcpyOperandTypeArray, cudaMemcpyOperandTypeMax = 2147483647 };
enum cudaDeviceP2PAttr { cudaDevP2PAttrPerformanceRank = 1, cudaDevP2PAttrAccessSupported, cudaDevP2PAttrNativeAtomicSupported,
    cudaDevP2PAttrCudaArrayAccessSupported, cudaDevP2PAttrOnlyPartialNativeAtomicSupported };
enum cudaAtomicOperation { cudaAtomicOperationIntegerAdd, cudaAtomicOperationIntegerMin, cudaAtomicOperationIntegerMax,
    cudaAtomicOperationIntegerIncrement, cudaAtomicOperationIntegerDecrement, cudaAtomicOperationAnd, cudaAtomicOperationOr, cudaAtomicOperationXOR,
    cudaAtomicOperationExchange, cudaAtomicOperationCAS, cudaAtomicOperationFloatAdd, cudaAtomicOperationFloatMin, cudaAtomicOperationFloatMax };
enum cudaAtomicOperationCapability { cudaAtomicCapabilitySigned = 1, cudaAtomicCapabilityUnsigned, cudaAtomicCapabilityReduction = 4,
    cudaAtomicCapabilityScalar32 = 8, cudaAtomicCapabilityScalar64 = 16, cudaAtomicCapabilityScalar128 = 32, cudaAtomicCapabilityVector32x4 = 64 };
enum cudaDevWorkqueueConfigScope { cudaDevWorkqueueConfigScopeDeviceCtx, cudaDevWorkqueueConfigScopeGreenCtxBalanced };
enum cudaLibraryOption { cudaLibraryHostUniversalFunctionAndDataTable, cudaLibraryBinaryIsPreserved };
enum cudaCGScope { cudaCGScopeInvalid, cudaCGScopeGrid, cudaCGScopeReserved };
enum cudaGraphConditionalHandleFlags { cudaGraphCondAssignDefault = 1 };
enum cudaGraphConditionalNodeType { cudaGraphCondTypeIf, cudaGraphCondTypeWhile, cudaGraphCondTypeSwitch };
enum cudaGraphNodeType { cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset, cudaGraphNodeTypeHost, cudaGraphNodeTypeGraph,
    cudaGraphNodeTypeEmpty, cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeExtSemaphoreSignal,
    cudaGraphNodeTypeExtSemaphoreWait, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree, cudaGraphNodeTypeConditional = 13, cudaGraphNodeTypeCount };
enum cudaGraphChildGraphNodeOwnership { cudaGraphChildGraphOwnershipClone, cudaGraphChildGraphOwnershipMove };
enum cudaGraphDependencyType_enum { cudaGraphDependencyTypeDefault, cudaGraphDependencyTypeProgrammatic };
enum cudaGraphExecUpdateResult { cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError, cudaGraphExecUpdateErrorTopologyChanged,
    cudaGraphExecUpdateErrorNodeTypeChanged, cudaGraphExecUpdateErrorFunctionChanged, cudaGraphExecUpdateErrorParametersChanged,
    cudaGraphExecUpdateErrorNotSupported, cudaGraphExecUpdateErrorUnsupportedFunctionChange, cudaGraphExecUpdateErrorAttributesChanged };
enum cudaGraphInstantiateResult { cudaGraphInstantiateSuccess, cudaGraphInstantiateError, cudaGraphInstantiateInvalidStructure,
    cudaGraphInstantiateNodeOperationNotSupported, cudaGraphInstantiateMultipleDevicesNotSupported, cudaGraphInstantiateConditionalHandleUnused };
enum cudaGraphKernelNodeField { cudaGraphKernelNodeFieldInvalid, cudaGraphKernelNodeFieldGridDim, cudaGraphKernelNodeFieldParam,
    cudaGraphKernelNodeFieldEnabled };
enum cudaGetDriverEntryPointFlags { cudaEnableDefault, cudaEnableLegacyStream, cudaEnablePerThreadDefaultStream };
enum cudaDriverEntryPointQueryResult { cudaDriverEntryPointSuccess, cudaDriverEntryPointSymbolNotFound, cudaDriverEntryPointVersionNotSufficent };
enum cudaGraphDebugDotFlags { cudaGraphDebugDotFlagsVerbose = 1, cudaGraphDebugDotFlagsKernelNodeParams = 4, cudaGraphDebugDotFlagsMemcpyNodeParams = 8,
    cudaGraphDebugDotFlagsMemsetNodeParams = 16, cudaGraphDebugDotFlagsHostNodeParams = 32, cudaGraphDebugDotFlagsEventNodeParams = 64,
    cudaGraphDebugDotFlagsExtSemasSignalNodeParams = 128, cudaGraphDebugDotFlagsExtSemasWaitNodeParams = 256,
    cudaGraphDebugDotFlagsKernelNodeAttributes = 512, cudaGraphDebugDotFlagsHandles = 1024, cudaGraphDebugDotFlagsConditionalNodeParams = 32768 };
enum cudaGraphInstantiateFlags { cudaGraphInstantiateFlagAutoFreeOnLaunch = 1, cudaGraphInstantiateFlagUpload, cudaGraphInstantiateFlagDeviceLaunch = 4,
    cudaGraphInstantiateFlagUseNodePriority = 8 };
enum cudaLaunchMemSyncDomain { cudaLaunchMemSyncDomainDefault, cudaLaunchMemSyncDomainRemote };
enum cudaLaunchAttributeID { cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
    cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeClusterDimension, cudaLaunchAttributeClusterSchedulingPolicyPreference,
    cudaLaunchAttributeProgrammaticStreamSerialization, cudaLaunchAttributeProgrammaticEvent, cudaLaunchAttributePriority,
    cudaLaunchAttributeMemSyncDomainMap, cudaLaunchAttributeMemSyncDomain, cudaLaunchAttributePreferredClusterDimension,
    cudaLaunchAttributeLaunchCompletionEvent, cudaLaunchAttributeDeviceUpdatableKernelNode, cudaLaunchAttributePreferredSharedMemoryCarveout,
    cudaLaunchAttributeNvlinkUtilCentricScheduling = 16 };
enum cudaDeviceNumaConfig { cudaDeviceNumaConfigNone, cudaDeviceNumaConfigNumaNode };
enum cudaAsyncNotificationType_enum { cudaAsyncNotificationTypeOverBudget = 1 };
enum cudaDataType_t { CUDA_R_16F = 2, CUDA_C_16F = 6, CUDA_R_16BF = 14, CUDA_C_16BF, CUDA_R_32F = 0, CUDA_C_32F = 4, CUDA_R_64F = 1, CUDA_C_64F = 5, CUDA_R_4I = 16,
    CUDA_C_4I, CUDA_R_4U, CUDA_C_4U, CUDA_R_8I = 3, CUDA_C_8I = 7, CUDA_R_8U, CUDA_C_8U, CUDA_R_16I = 20, CUDA_C_16I, CUDA_R_16U, CUDA_C_16U, CUDA_R_32I = 10,
    CUDA_C_32I, CUDA_R_32U, CUDA_C_32U, CUDA_R_64I = 24, CUDA_C_64I, CUDA_R_64U, CUDA_C_64U, CUDA_R_8F_E4M3, CUDA_R_8F_UE4M3 = 28, CUDA_R_8F_E5M2,
    CUDA_R_8F_UE8M0, CUDA_R_6F_E2M3, CUDA_R_6F_E3M2, CUDA_R_4F_E2M1 };
enum cudaEmulationStrategy_t { CUDA_EMULATION_STRATEGY_DEFAULT, CUDA_EMULATION_STRATEGY_PERFORMANT, CUDA_EMULATION_STRATEGY_EAGER };
enum cudaEmulationMantissaControl_t { CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC, CUDA_EMULATION_MANTISSA_CONTROL_FIXED };
enum cudaEmulationSpecialValuesSupport_t { CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT = 65535, CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NONE = 0,
    CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_INFINITY, CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_NAN };
enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };

using cudaError_t = cudaError;
using cudaGraphDependencyType = cudaGraphDependencyType_enum;
using cudaAsyncNotificationType = cudaAsyncNotificationType_enum;
using cudaDataType = cudaDataType_t;
using cudaEmulationStrategy = cudaEmulationStrategy_t;
using cudaEmulationMantissaControl = cudaEmulationMantissaControl_t;
using cudaEmulationSpecialValuesSupport = cudaEmulationSpecialValuesSupport_t;
using libraryPropertyType = libraryPropertyType_t;
using cudaExecutionContext_t = struct __hrx_cudaExecutionContext_t*;
using cudaArray_t = struct __hrx_cudaArray_t*;
using cudaArray_const_t = struct __hrx_cudaArray_const_t*;
using cudaStream_t = struct __hrx_cudaStream_t*;
using cudaEvent_t = struct __hrx_cudaEvent_t*;
using cudaGraph_t = struct __hrx_cudaGraph_t*;
using cudaGraphNode_t = struct __hrx_cudaGraphNode_t*;
using cudaUserObject_t = struct __hrx_cudaUserObject_t*;
using cudaFunction_t = struct __hrx_cudaFunction_t*;
using cudaKernel_t = struct __hrx_cudaKernel_t*;
using cudaLibrary_t = struct __hrx_cudaLibrary_t*;
using cudaMemPool_t = struct __hrx_cudaMemPool_t*;
using cudaGraphExec_t = struct __hrx_cudaGraphExec_t*;
using cudaGraphDeviceNode_t = struct __hrx_cudaGraphDeviceNode_t*;
using cudaAsyncCallbackHandle_t = struct __hrx_cudaAsyncCallbackHandle_t*;
using cudaLogsCallbackHandle = struct __hrx_cudaLogsCallbackHandle*;
using cudaGraphConditionalHandle = unsigned long long;

constexpr unsigned cudaArrayColorAttachment = 32, cudaArrayDefault = 0, cudaArrayDeferredMapping = 128, cudaArrayLayered = 1, cudaArraySparse = 64,
    cudaArraySparsePropertiesSingleMipTail = 1, cudaDeviceBlockingSync = 4, cudaDeviceLmemResizeToMax = 16, cudaDeviceMapHost = 8, cudaDeviceMask = 255,
    cudaDeviceScheduleAuto = 0, cudaDeviceScheduleBlockingSync = 4, cudaDeviceScheduleMask = 7, cudaDeviceScheduleSpin = 1, cudaDeviceScheduleYield = 2,
    cudaDeviceSyncMemops = 128, cudaEventBlockingSync = 1, cudaEventDefault = 0, cudaEventDisableTiming = 2, cudaEventInterprocess = 4,
    cudaEventRecordDefault = 0, cudaEventWaitDefault = 0, cudaGraphKernelNodePortDefault = 0, cudaGraphKernelNodePortLaunchCompletion = 2,
    cudaGraphKernelNodePortProgrammatic = 1, cudaHostAllocDefault = 0, cudaHostAllocMapped = 2, cudaHostAllocPortable = 1, cudaHostAllocWriteCombined = 4,
    cudaHostRegisterDefault = 0, cudaHostRegisterIoMemory = 4, cudaHostRegisterMapped = 2, cudaHostRegisterPortable = 1, cudaHostRegisterReadOnly = 8,
    cudaInitDeviceFlagsAreValid = 1, cudaIpcMemLazyEnablePeerAccess = 1, cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaMemAttachSingle = 4,
    cudaMemPoolCreateUsageHwDecompress = 2, cudaOccupancyDefault = 0, cudaOccupancyDisableCachingOverride = 1, cudaPeerAccessDefault = 0, cudaStreamDefault = 0,
    cudaStreamNonBlocking = 1;

cudaError_t cudaArrayGetInfo(...), cudaArrayGetMemoryRequirements(...), cudaArrayGetPlane(...), cudaArrayGetSparseProperties(...),
    cudaChooseDevice(...), cudaCtxResetPersistingL2Cache(...), cudaDeviceCanAccessPeer(...), cudaDeviceDisablePeerAccess(...),
    cudaDeviceEnablePeerAccess(...), cudaDeviceFlushGPUDirectRDMAWrites(...), cudaDeviceGetAttribute(...), cudaDeviceGetByPCIBusId(...),
    cudaDeviceGetCacheConfig(...), cudaDeviceGetDefaultMemPool(...), cudaDeviceGetExecutionCtx(...), cudaDeviceGetGraphMemAttribute(...),
    cudaDeviceGetHostAtomicCapabilities(...), cudaDeviceGetLimit(...), cudaDeviceGetMemPool(...), cudaDeviceGetP2PAtomicCapabilities(...),
    cudaDeviceGetP2PAttribute(...), cudaDeviceGetPCIBusId(...), cudaDeviceGetSharedMemConfig(...), cudaDeviceGetStreamPriorityRange(...),
    cudaDeviceGraphMemTrim(...), cudaDeviceRegisterAsyncNotification(...), cudaDeviceReset(...), cudaDeviceSetCacheConfig(...),
    cudaDeviceSetGraphMemAttribute(...), cudaDeviceSetLimit(...), cudaDeviceSetMemPool(...), cudaDeviceSetSharedMemConfig(...),
    cudaDeviceSynchronize(...), cudaDeviceUnregisterAsyncNotification(...), cudaDriverGetVersion(...), cudaEventCreate(...),
    cudaEventCreateWithFlags(...), cudaEventDestroy(...), cudaEventElapsedTime(...), cudaEventQuery(...), cudaEventRecord(...),
    cudaEventRecordWithFlags(...), cudaEventSynchronize(...), cudaExecutionCtxDestroy(...), cudaExecutionCtxGetDevice(...),
    cudaExecutionCtxGetId(...), cudaExecutionCtxRecordEvent(...), cudaExecutionCtxStreamCreate(...), cudaExecutionCtxSynchronize(...),
    cudaExecutionCtxWaitEvent(...), cudaFree(...), cudaFreeArray(...), cudaFreeAsync(...), cudaFreeHost(...), cudaFuncGetAttributes(...),
    cudaFuncGetName(...), cudaFuncGetParamInfo(...), cudaFuncSetAttribute(...), cudaFuncSetCacheConfig(...), cudaFuncSetSharedMemConfig(...),
    cudaGetChannelDesc(...), cudaGetDevice(...), cudaGetDeviceCount(...), cudaGetDeviceFlags(...), cudaGetDeviceProperties(...),
    cudaGetDriverEntryPoint(...), cudaGetDriverEntryPointByVersion(...), cudaGetExportTable(...), cudaGetFuncBySymbol(...), cudaGetKernel(...),
    cudaGetLastError(...), cudaGetSymbolAddress(...), cudaGetSymbolSize(...), cudaGraphAddChildGraphNode(...), cudaGraphAddDependencies(...),
    cudaGraphAddEmptyNode(...), cudaGraphAddEventRecordNode(...), cudaGraphAddEventWaitNode(...), cudaGraphAddHostNode(...),
    cudaGraphAddKernelNode(...), cudaGraphAddMemAllocNode(...), cudaGraphAddMemFreeNode(...), cudaGraphAddMemcpyNode(...),
    cudaGraphAddMemcpyNode1D(...), cudaGraphAddMemcpyNodeFromSymbol(...), cudaGraphAddMemcpyNodeToSymbol(...), cudaGraphAddMemsetNode(...),
    cudaGraphAddNode(...), cudaGraphChildGraphNodeGetGraph(...), cudaGraphClone(...), cudaGraphConditionalHandleCreate(...),
    cudaGraphConditionalHandleCreate_v2(...), cudaGraphCreate(...), cudaGraphDebugDotPrint(...), cudaGraphDestroy(...), cudaGraphDestroyNode(...),
    cudaGraphEventRecordNodeGetEvent(...), cudaGraphEventRecordNodeSetEvent(...), cudaGraphEventWaitNodeGetEvent(...),
    cudaGraphEventWaitNodeSetEvent(...), cudaGraphExecChildGraphNodeSetParams(...), cudaGraphExecDestroy(...),
    cudaGraphExecEventRecordNodeSetEvent(...), cudaGraphExecEventWaitNodeSetEvent(...), cudaGraphExecGetFlags(...), cudaGraphExecGetId(...),
    cudaGraphExecHostNodeSetParams(...), cudaGraphExecKernelNodeSetParams(...), cudaGraphExecMemcpyNodeSetParams(...),
    cudaGraphExecMemcpyNodeSetParams1D(...), cudaGraphExecMemcpyNodeSetParamsFromSymbol(...), cudaGraphExecMemcpyNodeSetParamsToSymbol(...),
    cudaGraphExecMemsetNodeSetParams(...), cudaGraphExecNodeSetParams(...), cudaGraphExecUpdate(...), cudaGraphGetEdges(...), cudaGraphGetId(...),
    cudaGraphGetNodes(...), cudaGraphGetRootNodes(...), cudaGraphHostNodeGetParams(...), cudaGraphHostNodeSetParams(...), cudaGraphInstantiate(...),
    cudaGraphInstantiateWithFlags(...), cudaGraphInstantiateWithParams(...), cudaGraphKernelNodeCopyAttributes(...),
    cudaGraphKernelNodeGetAttribute(...), cudaGraphKernelNodeGetParams(...), cudaGraphKernelNodeSetAttribute(...), cudaGraphKernelNodeSetParams(...),
    cudaGraphLaunch(...), cudaGraphMemAllocNodeGetParams(...), cudaGraphMemFreeNodeGetParams(...), cudaGraphMemcpyNodeGetParams(...),
    cudaGraphMemcpyNodeSetParams(...), cudaGraphMemcpyNodeSetParams1D(...), cudaGraphMemcpyNodeSetParamsFromSymbol(...),
    cudaGraphMemcpyNodeSetParamsToSymbol(...), cudaGraphMemsetNodeGetParams(...), cudaGraphMemsetNodeSetParams(...), cudaGraphNodeFindInClone(...),
    cudaGraphNodeGetContainingGraph(...), cudaGraphNodeGetDependencies(...), cudaGraphNodeGetDependentNodes(...), cudaGraphNodeGetEnabled(...),
    cudaGraphNodeGetLocalId(...), cudaGraphNodeGetToolsId(...), cudaGraphNodeGetType(...), cudaGraphNodeSetEnabled(...), cudaGraphNodeSetParams(...),
    cudaGraphReleaseUserObject(...), cudaGraphRemoveDependencies(...), cudaGraphRetainUserObject(...), cudaGraphUpload(...), cudaGreenCtxCreate(...),
    cudaHostAlloc(...), cudaHostGetDevicePointer(...), cudaHostGetFlags(...), cudaHostRegister(...), cudaHostUnregister(...), cudaInitDevice(...),
    cudaIpcCloseMemHandle(...), cudaIpcGetEventHandle(...), cudaIpcGetMemHandle(...), cudaIpcOpenEventHandle(...), cudaIpcOpenMemHandle(...),
    cudaKernelSetAttributeForDevice(...), cudaLaunchCooperativeKernel(...), cudaLaunchHostFunc(...), cudaLaunchKernel(...), cudaLaunchKernelExC(...),
    cudaLibraryEnumerateKernels(...), cudaLibraryGetGlobal(...), cudaLibraryGetKernel(...), cudaLibraryGetKernelCount(...),
    cudaLibraryGetManaged(...), cudaLibraryGetUnifiedFunction(...), cudaLibraryLoadData(...), cudaLibraryLoadFromFile(...), cudaLibraryUnload(...),
    cudaLogsCurrent(...), cudaLogsDumpToFile(...), cudaLogsDumpToMemory(...), cudaLogsRegisterCallback(...), cudaLogsUnregisterCallback(...),
    cudaMalloc(...), cudaMalloc3D(...), cudaMalloc3DArray(...), cudaMallocArray(...), cudaMallocAsync(...), cudaMallocFromPoolAsync(...),
    cudaMallocHost(...), cudaMallocManaged(...), cudaMallocPitch(...), cudaMemAdvise(...), cudaMemDiscardAndPrefetchBatchAsync(...),
    cudaMemDiscardBatchAsync(...), cudaMemGetDefaultMemPool(...), cudaMemGetInfo(...), cudaMemGetMemPool(...), cudaMemPoolCreate(...),
    cudaMemPoolDestroy(...), cudaMemPoolExportPointer(...), cudaMemPoolExportToShareableHandle(...), cudaMemPoolGetAccess(...),
    cudaMemPoolGetAttribute(...), cudaMemPoolImportFromShareableHandle(...), cudaMemPoolImportPointer(...), cudaMemPoolSetAccess(...),
    cudaMemPoolSetAttribute(...), cudaMemPoolTrimTo(...), cudaMemPrefetchAsync(...), cudaMemPrefetchBatchAsync(...), cudaMemRangeGetAttribute(...),
    cudaMemRangeGetAttributes(...), cudaMemSetMemPool(...), cudaMemcpy(...), cudaMemcpy2D(...), cudaMemcpy2DArrayToArray(...), cudaMemcpy2DAsync(...),
    cudaMemcpy2DFromArray(...), cudaMemcpy2DFromArrayAsync(...), cudaMemcpy2DToArray(...), cudaMemcpy2DToArrayAsync(...), cudaMemcpy3D(...),
    cudaMemcpy3DAsync(...), cudaMemcpy3DBatchAsync(...), cudaMemcpy3DPeer(...), cudaMemcpy3DPeerAsync(...), cudaMemcpyArrayToArray(...),
    cudaMemcpyAsync(...), cudaMemcpyBatchAsync(...), cudaMemcpyFromArray(...), cudaMemcpyFromArrayAsync(...), cudaMemcpyFromSymbol(...),
    cudaMemcpyFromSymbolAsync(...), cudaMemcpyPeer(...), cudaMemcpyPeerAsync(...), cudaMemcpyToArray(...), cudaMemcpyToArrayAsync(...),
    cudaMemcpyToSymbol(...), cudaMemcpyToSymbolAsync(...), cudaMemset(...), cudaMemset2D(...), cudaMemset2DAsync(...), cudaMemset3D(...),
    cudaMemset3DAsync(...), cudaMemsetAsync(...), cudaOccupancyAvailableDynamicSMemPerBlock(...), cudaOccupancyMaxActiveBlocksPerMultiprocessor(...),
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(...), cudaOccupancyMaxActiveClusters(...), cudaOccupancyMaxPotentialBlockSize(...),
    cudaOccupancyMaxPotentialBlockSizeVariableSMem(...), cudaOccupancyMaxPotentialClusterSize(...), cudaPeekAtLastError(...),
    cudaPointerGetAttributes(...), cudaProfilerStart(...), cudaProfilerStop(...), cudaRuntimeGetVersion(...), cudaSetDevice(...),
    cudaSetDeviceFlags(...), cudaSetValidDevices(...), cudaStreamAddCallback(...), cudaStreamAttachMemAsync(...), cudaStreamBeginCapture(...),
    cudaStreamBeginCaptureToGraph(...), cudaStreamCopyAttributes(...), cudaStreamCreate(...), cudaStreamCreateWithFlags(...),
    cudaStreamCreateWithPriority(...), cudaStreamDestroy(...), cudaStreamEndCapture(...), cudaStreamGetAttribute(...), cudaStreamGetCaptureInfo(...),
    cudaStreamGetDevice(...), cudaStreamGetFlags(...), cudaStreamGetId(...), cudaStreamGetPriority(...), cudaStreamIsCapturing(...),
    cudaStreamQuery(...), cudaStreamSetAttribute(...), cudaStreamSynchronize(...), cudaStreamUpdateCaptureDependencies(...), cudaStreamWaitEvent(...),
    cudaThreadExchangeStreamCaptureMode(...), cudaUserObjectCreate(...), cudaUserObjectRelease(...), cudaUserObjectRetain(...);
