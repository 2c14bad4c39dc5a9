// The one function of bcryptprimitives.dll that Rust's standard library calls, for a Wine that lacks the DLL.
// It is for .ci/other-hosts only.

// RtlGenRandom, under the name that advapi32.dll exports.
unsigned char SystemFunction036(void* bytes, unsigned long count);

__declspec(dllexport) int ProcessPrng(void* bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
