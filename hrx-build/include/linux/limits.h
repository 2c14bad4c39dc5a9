// For host code. musl has these limits in its own header.
#include <limits.h>
