// The copies and fills of the HSA back end. The runtime has no compiler, so it embeds transfer.co, which a test
// builds from this file and compares. Each work-item takes 16 bytes, and then those that lie `stride` further on.

using Size = unsigned long long;

static Size work_item() { return Size(__builtin_amdgcn_workgroup_id_x()) * 256 + __builtin_amdgcn_workitem_id_x(); }

template <class Whole, class Byte> void each_piece(Size bytes, Size stride, Whole whole, Byte byte) {
    Size at = 16 * work_item();
    for (; at + 16 <= bytes; at += stride) whole(at);
#pragma nounroll
    for (; at < bytes; at++) byte(at);
}

extern "C" [[loom::kernel, loom::workgroup_size(256, 1, 1)]]
void copy(char* to, const char* from, Size bytes, Size stride) {
    each_piece(bytes, stride, [=](Size at) { __builtin_memcpy(to + at, from + at, 16); }, [=](Size at) { to[at] = from[at]; });
}

// The low four bytes of `pattern` repeat from `to` on.
extern "C" [[loom::kernel, loom::workgroup_size(256, 1, 1)]]
void fill(char* to, Size pattern, Size bytes, Size stride) {
    unsigned word = pattern;
    auto whole = [=](Size at) {
        unsigned words[] = {word, word, word, word};
        __builtin_memcpy(to + at, words, 16);
    };
    each_piece(bytes, stride, whole, [=](Size at) { to[at] = word >> 8 * (at % 4); });
}

// A row's last piece may be short. There are `pieces` in all, and `items` work-items.
extern "C" [[loom::kernel, loom::workgroup_size(256, 1, 1)]]
void copy_rows(char* to, Size to_pitch, const char* from, Size from_pitch, Size row_bytes, Size pieces, Size items) {
    Size pieces_per_row = (row_bytes + 15) / 16;
    for (Size piece = work_item(); piece < pieces; piece += items) {
        Size row = piece / pieces_per_row;
        Size at = 16 * (piece % pieces_per_row);
        char* to_row = to + row * to_pitch;
        const char* from_row = from + row * from_pitch;
        if (at + 16 <= row_bytes) {
            __builtin_memcpy(to_row + at, from_row + at, 16);
            continue;
        }
#pragma nounroll
        for (; at < row_bytes; at++) to_row[at] = from_row[at];
    }
}
