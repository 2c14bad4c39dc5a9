// Right kernels, in the forms that are most easily taken for a bug. The labels are model-labelled.
#include "corpus.h"

// Barriers.

__global__ void reverse(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncthreads();
    o[I] = s[127 - T];
}

__global__ void staged(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    for (unsigned k = 0; k < in[3]; k++) { s[T] = in[k + T]; __syncthreads(); o[I] += s[T ^ 64]; __syncthreads(); }
}

__global__ void double_buffered(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[2][128];
    for (unsigned k = 0; k < in[5]; k++) { s[k % 2][T] = in[k + T]; __syncthreads(); o[I] += s[k % 2][127 - T]; }
}

__global__ void tree(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[T];
    for (unsigned h = 64; h; h /= 2) { __syncthreads(); if (T < h) s[T] += s[T + h]; }
    if (T == 0) assert((o[B] = s[0]) == 8128);
}

__global__ void tree_ends_in_one_wave(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[T];
    for (unsigned h = 64; h; h /= 2) { if (h >= 32) __syncthreads(); else __syncwarp(); if (T < h) s[T] += s[T + h]; }
    if (T == 0) assert((o[B] = s[0]) == 8128);
}

__global__ void volatile_tail(unsigned* o, const unsigned* in) {
    __shared__ volatile unsigned s[128];
    s[T] = in[T]; __syncthreads();
    if (T < 64) s[T] += s[T + 64]; __syncthreads();
    if (T < 32) for (unsigned h = 32; h; h /= 2) s[T] += s[T + h];
    if (T == 0) assert((o[B] = s[0]) == 8128);
}

__global__ void scan(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[1]; __syncthreads();
    for (unsigned d = 1; d < 128; d *= 2) { unsigned v = T >= d ? s[T - d] : 0; __syncthreads(); s[T] += v; __syncthreads(); }
    assert((o[I] = s[T]) == T + 1);
}

__global__ void bitonic_merge(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[T] * 37 % 128;
    for (unsigned j = in[64]; j; j /= 2) { __syncthreads(); if ((T ^ j) > T && s[T] > s[T ^ j]) { unsigned v = s[T]; s[T] = s[T ^ j]; s[T ^ j] = v; } }
    __syncthreads(); o[I] = s[T];
}

__global__ void padded_transpose(unsigned* o, const unsigned* in) {
    __shared__ unsigned t[8][17];
    t[T / 16][T % 16] = in[I]; __syncthreads();
    o[I] = t[T % 8][T / 8];
}

__global__ void stencil_with_halo(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[130];
    s[T + 1] = in[I];
    if (T < 2) s[T * 129] = 0; __syncthreads();
    o[I] = s[T] + s[T + 1] + s[T + 2];
}

__global__ void union_reused(unsigned* o, const unsigned* in) {
    __shared__ union { unsigned words[128]; unsigned short halves[256]; } u;
    u.words[T] = in[I]; __syncthreads();
    o[I] = u.words[T ^ 65]; __syncthreads();
    u.halves[T] = T; __syncthreads();
    o[I] += u.halves[T ^ 65];
}

__global__ void through_global_memory(unsigned* o, const unsigned* in) {
    o[I] = I; __syncthreads();
    o[512 + I] = o[I ^ 96];
}

__global__ void barrier_in_a_uniform_branch(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    if (in[B] % 2) return;
    s[T] = T; __syncthreads();
    o[I] = s[T ^ 64];
}

__global__ void barrier_with_its_own_wait(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I];
    asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
    o[I] = s[127 - T];
}

__global__ void store_under_way_at_a_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; o[512 + I] = 1;
    asm volatile("s_waitcnt lgkmcnt(0)\n s_barrier" ::: "memory");
    o[I] = s[127 - T];
}

__global__ void counted_votes(unsigned* o, const unsigned* in) {
    assert((o[I] = __syncthreads_count(in[T] % 2)) == 64);
}

__global__ void loop_until_all_agree(unsigned* o, const unsigned* in) {
    for (unsigned v = in[T]; __syncthreads_or(v); v /= 2) o[I] += 1;
}

__global__ void exchange_within_a_wave(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncwarp();
    o[I] = s[T ^ 31];
}

// Neighbours, and equal writes.

__global__ void neighbouring_bytes(unsigned* o, const unsigned* in) {
    ((unsigned char*)o)[T * 4 + B] = 1;
}

__global__ void neighbouring_halves(unsigned* o, const unsigned* in) {
    ((unsigned short*)o)[T * 4 + B] += T;
}

__global__ void neighbouring_shared_bytes(unsigned* o, const unsigned* in) {
    __shared__ unsigned char s[128];
    s[T % 32 * 4 + T / 32] = T; __syncthreads();
    o[I] = s[T];
}

__global__ void byte_read_beside_a_write(unsigned* o, const unsigned* in) {
    if (I == 0) ((unsigned char*)o)[1] = 1;
    if (B) o[I] = ((unsigned char*)o)[0];
}

__global__ void word_masked_to_its_own_byte(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = T; __syncthreads();
    ((unsigned char*)s)[4 * T + 1] = 7; __syncwarp();
    unsigned v = s[T ^ 32]; asm("" : "+v"(v));
    o[I] = v & 255;
}

__global__ void fields_of_a_struct(unsigned* o, const unsigned* in) {
    struct Pair { unsigned a, b; };
    if (B == 0) ((Pair*)o)[T].a = T;
    if (B == 1) ((Pair*)o)[T].b = T;
}

__global__ void all_raise_one_flag(unsigned* o, const unsigned* in) {
    if (in[I] % 3) o[0] = 1;
}

__global__ void all_raise_a_shared_flag(unsigned* o, const unsigned* in) {
    __shared__ unsigned found;
    if (T == 0) found = 0; __syncthreads();
    if (in[T] % 3) found = 1; __syncthreads();
    o[I] = found;
}

__global__ void all_write_one_table(unsigned* o, const unsigned* in) {
    o[T] = in[T] * 3;
}

__global__ void all_read_one_word(unsigned* o, const unsigned* in) {
    o[1 + I] = o[0] + 1;
}

__global__ void in_place_by_element(unsigned* o, const unsigned* in) {
    for (unsigned i = I; i < in[2000]; i += 512) o[i] += in[i];
}

__global__ void vectors_in_place(unsigned* o, const unsigned* in) {
    uint4 v = ((uint4*)o)[I];
    ((uint4*)o)[I] = make_uint4(v.w + 1, v.z, v.y, v.x + T);
}

__global__ void unaligned_neighbours(unsigned* o, const unsigned* in) {
    for (int k = 0; k < 4; k++) o[4 * I + 1 + k] = in[4 * I + 3 + k];
}

// Values that are loaded and never used.

__global__ void unwritten_then_dropped(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    if (T < in[100]) s[T] = T; __syncthreads();
    unsigned v = s[T ^ 1]; asm("" : "+v"(v));
    o[I] = (T ^ 1) < in[100] ? v : 0;
}

__global__ void unwritten_in_a_dropped_sum(unsigned* o, const unsigned* in) {
    __shared__ float s[129];
    s[T] = in[I]; __syncthreads();
    float v = s[T] + s[T + 1];
    if (T < in[127]) o[I] = v;
}

__global__ void unwritten_behind_a_condition(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    if (T < in[100]) s[T] = T; __syncthreads();
    if ((T < in[100]) & (s[T] > 5)) o[I] = 1;
}

__global__ void unwritten_masked_away(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    ((unsigned short*)s)[2 * T] = T; __syncthreads();
    unsigned v = s[T ^ 1]; asm("" : "+v"(v));
    o[I] = v << 16;
}

__global__ void struct_with_padding(unsigned* o, const unsigned* in) {
    struct alignas(16) Item { char tag; unsigned long long value; };
    __shared__ Item s[128];
    s[T].tag = 1; s[T].value = in[I]; __syncthreads();
    ((Item*)o)[I] = s[127 - T];
}

__global__ void three_of_four_components(unsigned* o, const unsigned* in) {
    __shared__ uint4 s[128];
    s[T].x = s[T].y = s[T].w = in[I]; __syncthreads();
    uint4 v = s[T ^ 64];
    o[I] = v.x + v.y + v.w;
}

__global__ void partial_sums_of_four_waves(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[32];
    if (T % 32 == 0) s[T / 32] = in[1]; __syncthreads();
    unsigned v = s[T % 32];
    for (int d = 2; d; d /= 2) v += __shfl_down(v, d);
    if (T == 0) assert((o[B] = v) == 4);
}

__global__ void local_array(unsigned* o, const unsigned* in) {
    unsigned a[300];
    for (unsigned i = 0; i < in[300]; i++) a[i] = in[i];
    o[I] = a[in[T + 100]];
}

__global__ void local_array_read_ahead(unsigned* o, const unsigned* in) {
    unsigned a[300];
    for (unsigned i = 0; i < in[T + 1]; i++) a[i] = in[i];
    unsigned next = a[0];
    for (unsigned i = 0; i < in[T + 1]; i++) { o[I] += next; next = a[i + 1]; }
}

// Shuffles and matrices.

__global__ void wave_sum(unsigned* o, const unsigned* in) {
    unsigned v = in[T % 32];
    for (int d = 16; d; d /= 2) v += __shfl_xor(v, d);
    assert((o[I] = v) == 496);
}

__global__ void sum_of_half_a_wave(unsigned* o, const unsigned* in) {
    if (T % 32 >= 16) return;
    unsigned v = in[T % 32];
    for (int d = 8; d; d /= 2) v += __shfl_down(v, d);
    if (T % 32 == 0) assert((o[I] = v) == 120);
}

__global__ void guarded_sum_of_a_partial_wave(unsigned* o, const unsigned* in) {
    if (T >= in[20]) return;
    unsigned v = in[1];
    for (int d = 16; d; d /= 2) { unsigned other = __shfl_down(v, d); if (T + d < in[20]) v += other; }
    if (T == 0) assert((o[B] = v) == 20);
}

__global__ void leader_of_the_active_lanes(unsigned* o, const unsigned* in) {
    if (in[T] % 3 == 0) return;
    o[I] = __shfl(in[I], __ffsll(__ballot(1)) - 1);
}

__global__ void matrix_product(unsigned* o, const unsigned* in) {
    o[I] = multiply(halves_of(in, T % 16), halves_of(in, T % 16 + 16));
}

__global__ void loads_with_their_waits(unsigned* o, const unsigned* in) {
    unsigned a, b;
    asm volatile("global_load_b32 %0, %2, off\n global_load_b32 %1, %2, off\n s_waitcnt vmcnt(1)\n v_add_nc_u32 %0, 1, %0\n s_waitcnt vmcnt(0)" : "=&v"(a), "=&v"(b) : "v"(in + I));
    assert((o[I] = a + b) == 2 * I + 1);
}

// Atomics.

__global__ void histogram(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    atomicAdd(&s[in[I] * 7 % 50], 1u); __syncthreads();
    atomicAdd(&o[T], s[T]);
}

__global__ void mixed_atomics(unsigned* o, const unsigned* in) {
    atomicAdd(o, 1u); atomicMax(o + 1, in[I]); atomicOr(o + 2, 1u << T % 32); atomicAdd((float*)o + 3, 1.0f);
}

__global__ void double_sum(unsigned* o, const unsigned* in) {
    atomicAdd((double*)o, in[I]);
}

__global__ void swap_loop(unsigned* o, const unsigned* in) {
    unsigned seen = *o, expected;
    do expected = seen; while ((seen = atomicCAS(o, expected, expected + in[I])) != expected);
}

__global__ void swap_loop_for_a_maximum(unsigned* o, const unsigned* in) {
    unsigned seen = *o;
    while (seen < in[I]) { unsigned found = atomicCAS(o, seen, in[I]); if (found == seen) break; seen = found; }
}

__global__ void relaxed_read_then_max(unsigned* o, const unsigned* in) {
    if (in[I] > peek(o)) atomicMax(o, in[I]);
}

__global__ void compaction(unsigned* o, const unsigned* in) {
    if (in[I] % 3 == 0) o[1 + atomicAdd(o, 1u)] = I;
}

__global__ void work_queue(unsigned* o, const unsigned* in) {
    __shared__ unsigned item;
    for (;;) { if (T == 0) item = atomicAdd(o, 1u); __syncthreads(); unsigned mine = item; __syncthreads(); if (mine >= 10) break; o[128 + mine * 128 + T] = T; }
}

__global__ void hash_table(unsigned* o, const unsigned* in) {
    for (unsigned slot = in[I] * 31 % 1024; atomicCAS(&o[slot], 0u, I + 1); slot = (slot + 1) % 1024) {}
}

__global__ void exchange_as_first_write(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    atomicExch(&s[T], T); __syncthreads();
    o[I] = s[T ^ 64];
}

__global__ void counter_reset_by_its_last_user(unsigned* o, const unsigned* in) {
    if (T == 0 && atomicAdd(o, 1u) == 3) o[0] = 0;
}

// Flags and locks.

__global__ void last_block(unsigned* o, const unsigned* in) {
    __shared__ bool last;
    o[128 + I] = in[1]; __threadfence(); __syncthreads();
    if (T == 0) last = atomicAdd(o, 1u) == 3; __syncthreads();
    if (last) { __threadfence(); assert(o[128 + T] + o[256 + T] + o[384 + T] + o[512 + T] == 4); }
}

__global__ void last_block_with_one_fence(unsigned* o, const unsigned* in) {
    __shared__ bool last;
    if (T == 0) { o[8 + B] = in[1]; __threadfence(); last = atomicInc(o, 4u) == 3; } __syncthreads();
    if (last && T < 4) assert(o[8 + T] == 1);
    if (last && T == 0) o[0] = 0;
}

__global__ void message(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128) { while (!acquire(o + 64)) {} assert(o[8] == 42); }
}

__global__ void message_from_a_later_block(unsigned* o, const unsigned* in) {
    if (I == 384) { o[8] = 42; release(o + 64, 1); }
    if (I == 0) { while (!acquire(o + 64)) {} assert(o[8] == 42); }
}

__global__ void message_with_fences(unsigned* o, const unsigned* in) {
    if (I == 384) { o[8] = 42; __threadfence(); poke(o + 64, 1); }
    if (I == 0) { while (!peek(o + 64)) {} __threadfence(); assert(o[8] == 42); }
}

__global__ void message_by_volatile(unsigned* o, const unsigned* in) {
    if (I == 384) { o[8] = 42; __threadfence(); *(volatile unsigned*)o = 1; }
    if (I == 0) { while (!*(volatile unsigned*)o) {} __threadfence(); assert(o[8] == 42); }
}

__global__ void message_if_it_has_come(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128 && acquire(o + 64)) assert(o[8] == 42);
}

__global__ void message_for_a_whole_block(unsigned* o, const unsigned* in) {
    if (B == 3) { o[128 + T] = T; __syncthreads(); if (T == 0) release(o, 1); }
    if (B == 0) { if (T == 0) while (!acquire(o)) {} __syncthreads(); assert(o[128 + (T ^ 64)] == (T ^ 64)); }
}

__global__ void message_passed_on(unsigned* o, const unsigned* in) {
    if (T) return;
    if (B == 3) o[8] = 42; else while (!acquire(o + 64 + B + 1)) {}
    release(o + 64 + B, 1);
    assert(o[8] == 42);
}

__global__ void flag_cleared_by_its_reader(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128) { while (!acquire(o + 64)) {} o[64] = 0; o[8] += 1; }
}

__global__ void wait_with_a_counter(unsigned* o, const unsigned* in) {
    if (I == 384) release(o + 64, 1);
    if (I == 0) { unsigned tries = 0; while (!acquire(o + 64)) tries++; o[1] = tries < 1u << 31; }
}

__global__ void whole_block_polls(unsigned* o, const unsigned* in) {
    __shared__ unsigned ready;
    if (I == 384) release(o, 1);
    do { __syncthreads(); if (T == 0) ready = acquire(o); __syncthreads(); } while (!ready);
}

__global__ void chained_scan(unsigned* o, const unsigned* in) {
    if (T) return;
    if (B) while (!acquire(o + 64 + B - 1)) {}
    o[1 + B] = o[B] + in[2]; release(o + 64 + B, 1);
    assert(o[1 + B] == 2 * B + 2);
}

__global__ void shared_message(unsigned* o, const unsigned* in) {
    __shared__ unsigned flag, data;
    if (T == 0) flag = 0; __syncthreads();
    if (T == 96) { data = in[5]; release_block(&flag, 1); }
    if (T == 0) { while (!acquire_block(&flag)) {} assert(data == 5); }
}

__global__ void ring(unsigned* o, const unsigned* in) {
    __shared__ unsigned head, tail, q[4];
    if (T == 0) head = tail = 0; __syncthreads();
    if (T == 32) for (unsigned i = 0; i < in[50]; i++) { while (i - acquire_block(&tail) >= 4) {} q[i % 4] = i; release_block(&head, i + 1); }
    if (T == 0) for (unsigned i = 0; i < in[50]; i++) { while (acquire_block(&head) <= i) {} assert(q[i % 4] == i); release_block(&tail, i + 1); }
}

__global__ void spin_lock(unsigned* o, const unsigned* in) {
    if (T % 32) return;
    lock(o + 64); o[0] += 1; unlock(o + 64);
}

__global__ void lock_released_by_a_store(unsigned* o, const unsigned* in) {
    if (T % 32) return;
    lock(o + 64); o[0] += 1; release(o + 64, 0);
}

__global__ void lock_for_every_lane(unsigned* o, const unsigned* in) {
    for (bool done = false; __any(!done);) if (!done && atomicCAS(o + 64, 0u, 1u) == 0) { __threadfence(); o[0] += 1; unlock(o + 64); done = true; }
}

__global__ void ticket_lock(unsigned* o, const unsigned* in) {
    if (T % 32) return;
    unsigned ticket = atomicAdd(o + 64, 1u);
    while (acquire(o + 65) != ticket) {}
    assert(o[0]++ == ticket); release(o + 65, ticket + 1);
}

__global__ void lock_for_a_whole_block(unsigned* o, const unsigned* in) {
    if (T == 0) lock(o); __syncthreads();
    o[128 + T] += 1; __syncthreads();
    if (T == 0) unlock(o);
}

__global__ void grid_barriers(unsigned* o, const unsigned* in) {
    for (unsigned k = 0; k < in[3]; k++) { o[128 + I] = I + k; grid_barrier(o, 2 * k + 1); assert(o[128 + 511 - I] == 511 - I + k); grid_barrier(o, 2 * k + 2); }
}
