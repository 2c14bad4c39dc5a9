// A stand-in for the HIP runtime. It prints what each registered wrapper leads to.
struct wrapper { char magic[4]; unsigned version; const char* pointer; unsigned index; };

#ifdef _WIN32
// These images are only read, never run, and have no C library.
int atexit(void (*function)(void)) { return 0; }
int _fltused;
#define printf(...)
#else
#include <stdio.h>
#endif

void** __hipRegisterFatBinary(struct wrapper* wrapper) {
    static void* handle;
    printf("%s %u %.18s\n", wrapper->magic[0] == 'H' ? "HIPK" : "HIPF", wrapper->index, wrapper->pointer + 2);
    return &handle;
}
void __hipUnregisterFatBinary(void) {}
void __hipRegisterFunction(void) {}
void __hipRegisterVar(void) {}
void __hipPopCallConfiguration(void) {}
void hipLaunchKernel(void) {}
int main(void) { return 0; }
