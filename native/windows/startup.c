// The least that a Rust program needs from Microsoft's C runtime library, so that .ci/other-hosts can link one
// without Visual Studio. It is for that test only.

typedef void (*Initializer)(void);
typedef void (*TlsCallback)(void*, unsigned long, void*);

// The linker sorts the parts of a section by what follows the `$`, so these enclose the program's own entries.
#pragma section(".CRT$XCA", read)
#pragma section(".CRT$XCZ", read)
#pragma section(".CRT$XLA", read)
#pragma section(".CRT$XLZ", read)
#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".CRT$XCA")) Initializer first_initializer = 0;
__declspec(allocate(".CRT$XCZ")) Initializer last_initializer = 0;
__declspec(allocate(".CRT$XLA")) TlsCallback first_tls_callback = 0;
__declspec(allocate(".CRT$XLZ")) TlsCallback last_tls_callback = 0;
__declspec(allocate(".tls")) char tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char tls_end = 0;

unsigned long _tls_index;
// IMAGE_TLS_DIRECTORY64, which the linker finds by this name.
const struct {
    void *start, *end, *index, *callbacks;
    unsigned long zero_fill, characteristics;
} _tls_used = {&tls_start, &tls_end, &_tls_index, &first_tls_callback + 1, 0, 0};

int _fltused;
// A panic's type descriptor points here, and nothing follows the pointer.
void* type_info_vtable __asm__("??_7type_info@@6B@");

int main(int, char**);
void exit(int);
int _crt_atexit(Initializer);

int atexit(Initializer handler) {
    return _crt_atexit(handler);
}

void mainCRTStartup(void) {
    for (Initializer* volatile next = &first_initializer; next != &last_initializer; next++)
        if (*next) (*next)();
    exit(main(0, 0));
}
