// Opens a library, and calls its function `report` if it has one.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    void (*report)(void) = dlsym(library, "report");
    if (report) report();
    return 0;
}
