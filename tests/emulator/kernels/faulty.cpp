// Kernels with the known kinds of GPU bug, one each. The labels are model-labelled.
#include "corpus.h"

// Reported as: data race

__global__ void reverse_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    s[T] = in[I];
    o[I] = s[127 - T];
}

__global__ void stage_reused_too_soon(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    for (unsigned k = 0; k < in[3]; k++) { s[T] = in[k + T]; __syncthreads(); o[I] += s[T ^ 64]; }
}

__global__ void tree_without_barriers(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncthreads();
    for (unsigned h = in[64]; h; h /= 2) if (T < h) s[T] += s[T + h];
    if (T == 0) o[B] = s[0];
}

__global__ void tree_assumes_waves_of_64(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncthreads();
    for (unsigned h = 64; h; h /= 2) { if (T < h) s[T] += s[T + h]; if (h > 64) __syncthreads(); else __syncwarp(); }
    if (T == 0) o[B] = s[0];
}

__global__ void scan_in_place(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncthreads();
    for (unsigned d = 1; d < 128; d *= 2) { if (T >= d) s[T] += s[T - d]; __syncthreads(); }
    o[I] = s[T];
}

__global__ void stencil_in_place(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I]; __syncthreads();
    s[T] = s[(T + 1) % 128] + s[(T + 127) % 128]; __syncthreads();
    o[I] = s[T];
}

__global__ void transpose_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned t[8][16];
    t[T / 16][T % 16] = 0; __syncthreads();
    t[T / 16][T % 16] = in[I];
    o[I] = t[T % 8][T / 8];
}

__global__ void broadcast_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned v;
    if (T == 0) v = in[B + 1];
    __threadfence_block(); o[I] = in[T];
    o[I + 512] = v;
}

__global__ void total_overwritten_by_next_sum(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    for (unsigned k = 0; k < in[2]; k++) { if (T % 32 == 0) s[T / 32] = in[T + k]; __syncthreads(); o[I] += s[0] + s[1] + s[2] + s[3]; }
}

__global__ void syncwarp_for_syncthreads(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    s[T] = in[I]; __syncwarp();
    o[I] = s[(T + 32) % 128];
}

__global__ void fence_for_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    s[T] = in[I]; __threadfence_block();
    o[I] = s[(T + 96) % 128];
}

__global__ void barrier_before_the_write(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[T]; __syncthreads();
    unsigned v = s[T ^ 32]; s[T] = v + 1; __syncthreads();
    o[I] = s[T];
}

__global__ void double_buffer_with_one_half(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[2][128];
    for (unsigned k = 0; k < in[4]; k++) { s[k / 2][T] = in[k + T]; __syncthreads(); o[I] += s[k / 2][127 - T]; }
}

__global__ void bitonic_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[T] * 37 % 128; __syncthreads();
    for (unsigned j = in[64]; j; j /= 2) if ((T ^ j) > T && s[T] > s[T ^ j]) { unsigned v = s[T]; s[T] = s[T ^ j]; s[T ^ j] = v; }
    __syncthreads(); o[I] = s[T];
}

__global__ void shared_histogram_without_atomics(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    s[in[T] % 32] += 1; __syncthreads();
    o[I] = s[T];
}

__global__ void shared_maximum_without_atomics(unsigned* o, const unsigned* in) {
    __shared__ unsigned top;
    if (T == 0) top = 0; __syncthreads();
    if (T % 32 == 0 && in[T + 1] > top) top = in[T + 1]; __syncthreads();
    o[I] = top;
}

__global__ void bins_read_too_soon(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    atomicAdd(&s[in[T] * 5 % 128], 1u);
    o[I] = s[T];
}

__global__ void counter_cleared_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned c;
    if (T == 0) c = 0;
    atomicAdd(&c, in[T] + 1); __syncthreads();
    o[I] = c;
}

__global__ void slots_cleared_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned n, s[128];
    if (T == 0) n = 0;
    s[atomicAdd(&n, in[T] % 1 + in[1]) % 128] = T; __syncthreads();
    o[I] = s[T];
}

__global__ void counter_cleared_again_too_soon(unsigned* o, const unsigned* in) {
    __shared__ unsigned c;
    for (unsigned k = 0; k < in[2]; k++) { if (T == 0) c = 0; __syncthreads(); atomicAdd(&c, in[T]); __syncthreads(); o[I] += c; }
}

__global__ void two_waves_write_one_word(unsigned* o, const unsigned* in) {
    __shared__ unsigned v;
    if (T % 32 == 0) v = T; __syncthreads();
    o[I] = v;
}

__global__ void bit_fields_of_one_word(unsigned* o, const unsigned* in) {
    __shared__ unsigned bits[4];
    if (T < 4) bits[T] = 0; __syncthreads();
    if (T % 32 == 0) bits[in[0]] |= 1 << T / 32; __syncthreads();
    o[I] = bits[T % 4];
}

__global__ void word_read_over_written_byte(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    ((unsigned char*)s)[4 * T + 1] = 7; __syncwarp();
    o[I] = s[T ^ 32];
}

__global__ void union_reused_without_barrier(unsigned* o, const unsigned* in) {
    __shared__ union { unsigned words[128]; unsigned short halves[256]; } u;
    u.words[T] = in[I]; __syncthreads();
    o[I] = u.words[T ^ 1]; __syncwarp();
    u.halves[T] = T; __syncthreads();
    o[I] += u.halves[T ^ 1];
}

__global__ void barrier_without_wait(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = in[I];
    __builtin_amdgcn_s_barrier(); asm volatile("" ::: "memory");
    o[I] = s[127 - T];
}

__global__ void barrier_without_wait_for_stores(unsigned* o, const unsigned* in) {
    o[I] = in[I] + 1;
    asm volatile("s_barrier" ::: "memory");
    o[512 + I] = o[I ^ 64];
}

__global__ void plain_global_sum(unsigned* o, const unsigned* in) {
    if (T == 0) o[0] += in[B + 1];
}

__global__ void output_without_block_offset(unsigned* o, const unsigned* in) {
    o[T] = I;
}

__global__ void tiles_overlap_by_one(unsigned* o, const unsigned* in) {
    o[B * 127 + T] = I;
}

__global__ void wrong_row_stride(unsigned* o, const unsigned* in) {
    o[B * 64 + T] = I;
}

__global__ void grid_stride_of_one_block(unsigned* o, const unsigned* in) {
    for (unsigned i = I; i < in[1024]; i += 128) o[i] += 1;
}

__global__ void shift_in_place(unsigned* o, const unsigned* in) {
    unsigned v = o[I + 1]; __syncthreads();
    o[I] = v + 1;
}

__global__ void transpose_in_place(unsigned* o, const unsigned* in) {
    unsigned v = o[I % 32 * 16 + I / 32]; __syncthreads();
    o[I] = v + I;
}

__global__ void syncthreads_for_grid_barrier(unsigned* o, const unsigned* in) {
    o[I] = I; __syncthreads();
    o[512 + I] = o[(I + 128) % 512];
}

__global__ void threadfence_for_grid_barrier(unsigned* o, const unsigned* in) {
    o[I] = I; __threadfence();
    o[512 + I] = o[(I + 384) % 512];
}

__global__ void global_exchange_without_barrier(unsigned* o, const unsigned* in) {
    o[I] = I; __syncwarp();
    o[512 + I] = o[I ^ 32];
}

__global__ void scatter_with_duplicates(unsigned* o, const unsigned* in) {
    o[in[I] % 100] = I;
}

__global__ void lanes_write_one_word(unsigned* o, const unsigned* in) {
    o[I / 2] = I;
}

__global__ void total_cleared_in_the_kernel(unsigned* o, const unsigned* in) {
    if (I == 0) o[0] = 0;
    __syncthreads(); atomicAdd(o, in[I]);
}

__global__ void total_cleared_by_the_last(unsigned* o, const unsigned* in) {
    atomicAdd(o, in[I]); __syncthreads();
    if (I == 511) o[0] = 0;
}

__global__ void total_read_too_soon(unsigned* o, const unsigned* in) {
    atomicAdd(o, in[I]); __syncthreads();
    o[1 + I] = o[0];
}

__global__ void check_then_add(unsigned* o, const unsigned* in) {
    if (T == 0 && o[0] < 3) atomicAdd(o, 1u);
}

__global__ void check_then_max(unsigned* o, const unsigned* in) {
    if (T == 0 && in[B + 1] > o[0]) atomicMax(o, in[B + 1]);
}

__global__ void plain_add_beside_atomics(unsigned* o, const unsigned* in) {
    if (T == 0) { if (B == 2) o[0] += 1; else atomicAdd(o, 1u); }
}

__global__ void double_cleared_in_the_kernel(unsigned* o, const unsigned* in) {
    if (I == 0) *(double*)o = 0;
    if (T == 5) atomicAdd((double*)o, 1.0);
}

__global__ void last_block_without_release(unsigned* o, const unsigned* in) {
    if (T) return;
    o[8 + B] = B + 1;
    if (atomicAdd(o, 1u) == 3) { __threadfence(); o[1] = o[8] + o[9] + o[10]; }
}

__global__ void last_block_fence_by_one_wave(unsigned* o, const unsigned* in) {
    o[8 + I] = I;
    if (T) return;
    __threadfence();
    if (atomicAdd(o, 1u) == 3) { __threadfence(); o[1] = o[8 + 100]; }
}

__global__ void last_block_off_by_one(unsigned* o, const unsigned* in) {
    if (T) return;
    o[8 + B] = B + 1; __threadfence();
    if (atomicAdd(o, 1u) == 2) { __threadfence(); o[1] = o[8] + o[9] + o[10] + o[11]; }
}

__global__ void flag_without_release(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; poke(o + 64, 1); }
    if (I == 128) { while (!acquire(o + 64)) {} o[1] = o[8]; }
}

__global__ void flag_without_acquire(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128) { while (!peek(o + 64)) {} o[1] = o[8]; }
}

__global__ void flag_acquired_at_block_scope(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128) { while (!acquire_block(o + 64)) {} o[1] = o[8]; }
}

__global__ void flag_before_the_data(unsigned* o, const unsigned* in) {
    if (I == 0) { release(o + 64, 1); o[8] = 42; }
    if (I == 128) { while (!acquire(o + 64)) {} o[1] = o[8]; }
}

__global__ void flag_not_waited_for(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o, 1); }
    if (I == 128) { o[2] = acquire(o); o[1] = o[8]; }
}

__global__ void wrong_flag_awaited(unsigned* o, const unsigned* in) {
    if (T) return;
    if (B < 2) { o[8 + B] = 42; release(o + 64 + B, 1); }
    if (B == 2) { while (!acquire(o + 65)) {} o[1] = o[8]; }
}

__global__ void data_read_before_the_wait(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); }
    if (I == 128) { unsigned v = o[8]; while (!acquire(o + 64)) {} o[1] = v; }
}

__global__ void data_changed_after_the_flag(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o + 64, 1); o[8] = 43; }
    if (I == 128) { while (!acquire(o + 64)) {} o[1] = o[8]; }
}

__global__ void flag_covers_one_wave(unsigned* o, const unsigned* in) {
    if (B == 0) { o[128 + T] = T; if (T == 96) release(o, 1); }
    if (I == 128) { while (!acquire(o)) {} o[1] = o[128 + 5]; }
}

__global__ void one_lane_waits_for_all(unsigned* o, const unsigned* in) {
    if (I == 0) { o[8] = 42; release(o, 1); }
    if (B == 1) { if (T == 0) while (!acquire(o)) {} o[128 + T] = o[8]; }
}

__global__ void shared_flag_before_the_data(unsigned* o, const unsigned* in) {
    __shared__ unsigned flag, data;
    if (T == 0) flag = data = 0; __syncthreads();
    if (T == 0) { release_block(&flag, 1); __threadfence_block(); data = in[5]; }
    if (T == 64) { while (!acquire_block(&flag)) {} o[B] = data; }
}

__global__ void ring_without_back_pressure(unsigned* o, const unsigned* in) {
    __shared__ unsigned head, q[4];
    if (T == 0) head = 0; __syncthreads();
    if (T == 32) for (unsigned i = 0; i < in[9]; i++) { q[i % 4] = i; release_block(&head, i + 1); }
    if (T == 0) { while (!acquire_block(&head)) {} o[B] = q[0]; release_block(&head, 0); }
    if (T == 32) { q[0] = 9; }
}

__global__ void lock_without_fences(unsigned* o, const unsigned* in) {
    if (T) return;
    while (atomicCAS(o + 64, 0u, 1u)) {}
    o[0] += 1;
    atomicExch(o + 64, 0u);
}

__global__ void unlock_without_release(unsigned* o, const unsigned* in) {
    if (T) return;
    lock(o + 64); o[0] += 1; atomicExch(o + 64, 0u);
}

__global__ void two_locks_for_one_word(unsigned* o, const unsigned* in) {
    if (T) return;
    lock(o + 64 + B % 2); o[0] += 1; unlock(o + 64 + B % 2);
}

__global__ void read_after_unlock(unsigned* o, const unsigned* in) {
    if (T) return;
    lock(o + 64); o[0] += 1; unlock(o + 64); __threadfence();
    o[1 + B] = o[0];
}

__global__ void one_block_skips_the_lock(unsigned* o, const unsigned* in) {
    if (T) return;
    if (B != 2) lock(o + 64);
    o[0] += 1;
    if (B != 2) unlock(o + 64);
}

__global__ void grid_barrier_without_syncthreads(unsigned* o, const unsigned* in) {
    o[128 + I] = I; __threadfence();
    if (T == 0) { atomicAdd(o, 1u); while (acquire(o) < 4) {} } __syncthreads();
    o[1024 + I] = o[128 + (I + 160) % 512];
}

__global__ void grid_barrier_count_reused(unsigned* o, const unsigned* in) {
    o[128 + I] = I; grid_barrier(o, 1);
    unsigned v = o[128 + (I + 128) % 512]; grid_barrier(o, 1);
    o[128 + I] = v;
}

__global__ void second_grid_barrier_missing(unsigned* o, const unsigned* in) {
    o[128 + I] = I; grid_barrier(o, 1);
    o[128 + I] = o[128 + (I + 128) % 512] + 1;
}

// Reported as: one update is lost

__global__ void pairs_add_to_one_word(unsigned* o, const unsigned* in) {
    o[I / 2] += 1;
}

__global__ void whole_wave_adds(unsigned* o, const unsigned* in) {
    if (I < 32) o[0] += 1;
}

__global__ void shared_pairs_add(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = 0; __syncthreads();
    s[in[T] / 2] += 2; __syncthreads();
    o[I] = s[T];
}

__global__ void bytes_add(unsigned* o, const unsigned* in) {
    ((unsigned char*)o)[I / 4] += 1;
}

// Reported as: of `hits`

__device__ unsigned hits[4];

__global__ void device_variable_raced(unsigned* o, const unsigned* in) {
    if (T == 0) hits[1] += in[B + 1];
}

// Reported as: before any write

__global__ void half_of_the_tile_filled(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    if (T < 100) s[T] = in[I]; __syncthreads();
    o[I] = s[T ^ 1];
}

__global__ void halo_not_loaded(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[130];
    s[T + 1] = in[I]; __syncthreads();
    o[I] = s[T] + s[T + 1] + s[T + 2];
}

__global__ void bins_not_cleared(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    atomicAdd(&s[in[T] % 8], 1u); __syncthreads();
    o[I] = s[T % 8];
}

__global__ void bins_partly_cleared(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[256];
    s[T] = 0; __syncthreads();
    atomicAdd(&s[2 * in[T]], 1u); __syncthreads();
    o[I] = s[T];
}

__global__ void partial_sums_of_absent_waves(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[32];
    if (T % 32 == 0) s[T / 32] = in[I]; __syncthreads();
    unsigned v = s[T % 32];
    for (int d = 16; d; d /= 2) v += __shfl_xor(v, d);
    o[I] = v;
}

__global__ void maximum_over_unwritten(unsigned* o, const unsigned* in) {
    __shared__ float s[128];
    if (T < in[100]) s[T] = in[I]; __syncthreads();
    o[I] = fmaxf(s[T % 64], s[T % 64 + 64]);
}

__global__ void tail_times_zero(unsigned* o, const unsigned* in) {
    __shared__ float s[128];
    if (T < in[100]) s[T] = in[I]; __syncthreads();
    o[I] = __float_as_uint(s[T] * (T < in[100] ? 1.0f : 0.0f) + 1);
}

__global__ void unwritten_flag_decides(unsigned* o, const unsigned* in) {
    __shared__ unsigned found;
    if (in[I] == 9999) found = 1; __syncthreads();
    if (found == 7) o[I] = in[T];
}

__global__ void unwritten_index(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    if (T % 2) s[T] = T; __syncthreads();
    o[I] = in[s[T ^ 1] % 64];
}

__global__ void unwritten_upper_half(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    ((unsigned short*)s)[2 * T] = T; __syncthreads();
    o[I] = s[T ^ 1] + 1;
}

__global__ void local_array_partly_filled(unsigned* o, const unsigned* in) {
    unsigned a[300];
    for (unsigned i = 0; i < in[200]; i++) a[i] = in[i];
    o[I] = a[in[T + 100]];
}

__global__ void local_counts_not_cleared(unsigned* o, const unsigned* in) {
    unsigned a[300];
    for (unsigned i = 0; i < in[20]; i++) a[in[i + T]] += 1;
    o[I] = a[in[T]];
}

__global__ void local_stack_underflows(unsigned* o, const unsigned* in) {
    unsigned a[300], top = in[10];
    for (unsigned i = 0; i < in[5]; i++) a[top++] = i;
    for (unsigned i = 0; i < in[6]; i++) o[I] += a[--top];
}

// Reported as: which is not active

__global__ void shuffle_in_a_branch(unsigned* o, const unsigned* in) {
    if (T % 32 < 20) o[I] = __shfl_down(in[I], 4);
}

__global__ void sum_after_early_return(unsigned* o, const unsigned* in) {
    if (I >= in[500]) return;
    unsigned v = in[I];
    for (int d = 16; d; d /= 2) v += __shfl_xor(v, d);
    o[I] = v;
}

__global__ void broadcast_from_a_lane_that_left(unsigned* o, const unsigned* in) {
    if (in[T] % 32) o[I] = __shfl(in[I], 0);
}

__global__ void shuffle_in_uneven_loop(unsigned* o, const unsigned* in) {
    for (unsigned i = T; i < in[150]; i += 128) o[I] += __shfl_xor(in[i], 16);
}

// Reported as: WMMA's matrix

__global__ void matrix_a_by_whole_lane(unsigned* o, const unsigned* in) {
    o[I] = multiply(halves_of(in, T % 32), halves_of(in, T % 16));
}

__global__ void matrix_b_in_one_half(unsigned* o, const unsigned* in) {
    o[I] = multiply(halves_of(in, T % 16), T % 32 < 16 ? halves_of(in, T % 16) : Halves{});
}

// Reported as: before an `s_waitcnt`

__global__ void global_load_not_awaited(unsigned* o, const unsigned* in) {
    unsigned v;
    asm volatile("global_load_b32 %0, %1, off" : "=v"(v) : "v"(in + I));
    o[I] = v;
}

__global__ void shared_load_not_awaited(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[128];
    s[T] = T; __syncthreads();
    unsigned v;
    asm volatile("ds_load_b32 %0, %1" : "=v"(v) : "v"((unsigned)(size_t)&s[T]) : "memory");
    o[I] = v;
}

__global__ void scalar_load_not_awaited(unsigned* o, const unsigned* in) {
    unsigned v;
    asm volatile("s_load_b32 %0, %1\n s_add_u32 %0, %0, 1" : "=s"(v) : "s"(in) : "scc");
    o[I] = v;
}

__global__ void wait_counts_one_too_many(unsigned* o, const unsigned* in) {
    unsigned a, b;
    asm volatile("global_load_b32 %0, %2, off\n global_load_b32 %1, %2, off\n s_waitcnt vmcnt(1)" : "=&v"(a), "=&v"(b) : "v"(in + I));
    o[I] = a + b;
}

__global__ void wait_on_the_wrong_counter(unsigned* o, const unsigned* in) {
    unsigned v;
    asm volatile("global_load_b32 %0, %1, off\n s_waitcnt lgkmcnt(0)" : "=v"(v) : "v"(in + I));
    o[I] = v;
}

__global__ void scalar_loads_taken_as_ordered(unsigned* o, const unsigned* in) {
    unsigned a, b;
    asm volatile("s_load_b32 %0, %2\n s_load_b32 %1, %2, 4\n s_waitcnt lgkmcnt(1)\n s_add_u32 %0, %0, 1" : "=&s"(a), "=&s"(b) : "s"(in) : "scc");
    o[I] = a;
}

__global__ void register_reused_under_a_load(unsigned* o, const unsigned* in) {
    unsigned v;
    asm volatile("global_load_b32 %0, %1, off\n v_mov_b32 %0, 1\n s_waitcnt vmcnt(0)" : "=&v"(v) : "v"(in + I));
    o[I] = v;
}

// Reported as: barrier

__global__ void return_before_barrier(unsigned* o, const unsigned* in) {
    if (T >= in[100]) return;
    o[I] = 1; __syncthreads();
    o[512 + I] = o[I ^ 1];
}

__global__ void barrier_in_a_branch(unsigned* o, const unsigned* in) {
    if (T < 64) __syncthreads();
    o[I] = 1;
}

__global__ void barrier_in_uneven_loop(unsigned* o, const unsigned* in) {
    for (unsigned i = T; i < in[200]; i += 128) { o[I] += in[i]; __syncthreads(); }
}

__global__ void barrier_on_each_side(unsigned* o, const unsigned* in) {
    if (T < 64) { o[I] = 1; __syncthreads(); } else { __syncthreads(); o[I] = 2; }
}

// Reported as: deadlock

__global__ void flag_never_set(unsigned* o, const unsigned* in) {
    __shared__ unsigned flag;
    if (T == 0) flag = 0; __syncthreads();
    while (!acquire_block(&flag)) {}
}

__global__ void lanes_of_one_wave_share_a_lock(unsigned* o, const unsigned* in) {
    __shared__ unsigned held;
    if (T == 0) held = 0; __syncthreads();
    while (atomicCAS(&held, 0u, 1u)) {}
    __threadfence_block(); o[I] = 1; atomicExch(&held, 0u);
}

__global__ void flag_set_after_the_barrier(unsigned* o, const unsigned* in) {
    __shared__ unsigned flag;
    if (T == 0) flag = 0; __syncthreads();
    if (T < 32) while (!acquire_block(&flag)) {}
    __syncthreads(); release_block(&flag, 1);
}

__global__ void one_block_skips_the_grid_barrier(unsigned* o, const unsigned* in) {
    if (B != 2) grid_barrier(o, 1);
}

__global__ void lock_never_released(unsigned* o, const unsigned* in) {
    if (T == 0) lock(o);
}

// Reported as: out of bounds

__global__ void off_by_one(unsigned* o, const unsigned* in) {
    if (I <= in[511] + 1) o[I + 3585] = 1;
}

__global__ void negative_index(unsigned* o, const unsigned* in) {
    o[I] = in[(int)I - 1];
}

__global__ void unsigned_index_wraps(unsigned* o, const unsigned* in) {
    o[I] = in[I - 1];
}

__global__ void index_in_bytes(unsigned* o, const unsigned* in) {
    o[I * 16] = 1;
}

__global__ void vector_past_the_end(unsigned* o, const unsigned* in) {
    ((uint4*)(o + 2))[512 + I] = make_uint4(1, 2, 3, 4);
}

__global__ void gather_with_bad_index(unsigned* o, const unsigned* in) {
    o[I] = in[in[I] * 9];
}

__global__ void atomic_past_the_end(unsigned* o, const unsigned* in) {
    atomicAdd(&o[in[I] * 9], 1u);
}

__global__ void tile_too_small(unsigned* o, const unsigned* in) {
    __shared__ unsigned s[64];
    s[in[T]] = T; __syncthreads();
    o[I] = s[T % 64];
}

__global__ void dynamic_memory_not_given(unsigned* o, const unsigned* in) {
    extern __shared__ unsigned dynamic[];
    dynamic[T] = T; __syncthreads();
    o[I] = dynamic[T ^ 1];
}

__global__ void local_array_overrun(unsigned* o, const unsigned* in) {
    unsigned a[300];
    for (unsigned i = 0; i < in[400]; i++) a[i] = in[i];
    o[I] = a[in[T]];
}

// Reported as: read-only

__global__ void write_to_the_input(unsigned* o, const unsigned* in) {
    const_cast<unsigned*>(in)[I] = 1;
}

// Reported as: null pointer

__global__ void pointer_from_zeros(unsigned* o, const unsigned* in) {
    o[I + 8] = **(unsigned**)o;
}

// Reported as: not aligned

__global__ void misaligned_atomic(unsigned* o, const unsigned* in) {
    atomicAdd((unsigned long long*)(o + in[1]), 1ull);
}

// Reported as: trapped

__global__ void failed_assertion(unsigned* o, const unsigned* in) {
    assert(in[I] < 500);
}
