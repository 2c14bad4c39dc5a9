[[loom::kernel]] void seven(int* out) { *out = 7; }
