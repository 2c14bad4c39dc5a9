//! The only reads and writes of memory that other threads may be using.
//!
//! Workgroups run on several threads, and may race as they would on a GPU. In Rust a race between plain
//! accesses is undefined, and so is one between atomic accesses of different sizes, which kernels mix
//! freely. So on x86-64 each access is an instruction in inline assembly: the compiler assumes nothing of
//! it, and the processor defines the race. An aligned access of up to eight bytes is not torn.
//!
//! Other hosts make volatile accesses, and run each launch on one thread.

use std::mem::MaybeUninit;

use crate::machine::simd::PORTABLE;

/// Whether the workgroups of a launch may run on several threads.
pub(crate) const RACES_ARE_DEFINED: bool = cfg!(target_arch = "x86_64");

/// # Safety
/// `from` is valid for reads of a `T`, of which any bytes make a value. The host has `LEVEL`.
#[inline(always)]
pub(super) unsafe fn read<const LEVEL: u8, T>(from: *const u8) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the caller's promise. Every byte of the value is written.
    unsafe {
        host::copy::<LEVEL, false>(from.cast_mut(), value.as_mut_ptr().cast(), size_of::<T>());
        value.assume_init()
    }
}

/// # Safety
/// `to` is valid for writes of a `T`, which has no padding. The host has `LEVEL`.
#[inline(always)]
pub(super) unsafe fn write<const LEVEL: u8, T>(to: *mut u8, mut value: T) {
    // SAFETY: the caller's promise.
    unsafe { host::copy::<LEVEL, true>(to, (&raw mut value).cast(), size_of::<T>()) }
}

/// # Safety
/// `from` is valid for reads of as many bytes as `to` has.
pub(super) unsafe fn read_bytes(from: *const u8, to: &mut [u8]) {
    // SAFETY: the caller's promise.
    unsafe { host::copy::<PORTABLE, false>(from.cast_mut(), to.as_mut_ptr(), to.len()) }
}

/// # Safety
/// `to` is valid for writes of as many bytes as `from` has.
pub(super) unsafe fn write_bytes(to: *mut u8, from: &[u8]) {
    // SAFETY: the caller's promise. A store only reads its own side.
    unsafe { host::copy::<PORTABLE, true>(to, from.as_ptr().cast_mut(), from.len()) }
}

/// Atomically replaces the value at `place` with `change` of it, and returns the old one.
///
/// # Safety
/// `place` is valid for reads and writes of 8 bytes if `wide` and otherwise 4, and aligned to as many.
pub(super) unsafe fn update(place: *mut u8, wide: bool, change: impl Fn(u64) -> u64) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        let mut old = if wide {
            read::<PORTABLE, u64>(place)
        } else {
            read::<PORTABLE, u32>(place).into()
        };
        loop {
            let found = host::compare_exchange(place, wide, old, change(old));
            if found == old {
                return old;
            }
            old = found;
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod host {
    use std::arch::asm;
    use std::arch::x86_64::{__m128i, __m256i, __m512i};

    use crate::machine::simd::{AVX2, AVX512, PORTABLE};

    /// Defines a function that moves one register's worth, to `shared` if `STORE` and otherwise from it.
    macro_rules! mover {
        ($(#[$attribute:meta])* $name:ident, $type:ty, $class:ident, $mov:literal, $register:literal) => {
            $(#[$attribute])*
            unsafe fn $name<const STORE: bool>(shared: *mut u8, own: *mut u8) {
                let own = own.cast::<$type>();
                // SAFETY: the promise of `copy`.
                unsafe {
                    if STORE {
                        asm!(
                            concat!($mov, " [{place}], ", $register),
                            place = in(reg) shared,
                            value = in($class) own.read_unaligned(),
                            options(nostack, preserves_flags),
                        );
                    } else {
                        let value: $type;
                        asm!(
                            concat!($mov, " ", $register, ", [{place}]"),
                            place = in(reg) shared,
                            value = lateout($class) value,
                            options(nostack, preserves_flags, readonly),
                        );
                        own.write_unaligned(value);
                    }
                }
            }
        };
    }

    mover!(
        #[inline(always)]
        move1,
        u8,
        reg_byte,
        "mov",
        "{value}"
    );
    mover!(
        #[inline(always)]
        move2,
        u16,
        reg,
        "mov",
        "{value:x}"
    );
    mover!(
        #[inline(always)]
        move4,
        u32,
        reg,
        "mov",
        "{value:e}"
    );
    mover!(
        #[inline(always)]
        move8,
        u64,
        reg,
        "mov",
        "{value}"
    );
    mover!(
        #[inline(always)]
        move16,
        __m128i,
        xmm_reg,
        "movdqu",
        "{value}"
    );
    // The older encoding is slow among AVX instructions.
    mover!(
        #[inline(always)]
        move16_avx,
        __m128i,
        xmm_reg,
        "vmovdqu",
        "{value}"
    );
    mover!(
        #[inline]
        #[target_feature(enable = "avx")]
        move32,
        __m256i,
        ymm_reg,
        "vmovdqu",
        "{value}"
    );
    mover!(
        #[inline]
        #[target_feature(enable = "avx512f")]
        move64,
        __m512i,
        zmm_reg,
        "vmovdqu32",
        "{value}"
    );

    /// # Safety
    /// Both sides are valid for `bytes`, and the host has `LEVEL`.
    #[inline(always)]
    pub(super) unsafe fn copy<const LEVEL: u8, const STORE: bool>(
        shared: *mut u8,
        own: *mut u8,
        bytes: usize,
    ) {
        let mut done = 0;
        macro_rules! in_steps_of {
            ($step:literal, $mover:ident, $possible:expr) => {
                while $possible && bytes - done >= $step {
                    // SAFETY: the caller's promise.
                    unsafe { $mover::<STORE>(shared.add(done), own.add(done)) };
                    done += $step;
                }
            };
        }
        in_steps_of!(64, move64, LEVEL == AVX512);
        in_steps_of!(32, move32, LEVEL >= AVX2);
        in_steps_of!(16, move16_avx, LEVEL >= AVX2);
        in_steps_of!(16, move16, LEVEL == PORTABLE);
        in_steps_of!(8, move8, true);
        in_steps_of!(4, move4, true);
        in_steps_of!(2, move2, true);
        in_steps_of!(1, move1, true);
    }

    /// # Safety
    /// As [`super::update`].
    pub(super) unsafe fn compare_exchange(place: *mut u8, wide: bool, old: u64, new: u64) -> u64 {
        let mut found = old;
        // SAFETY: the caller's promise.
        unsafe {
            if wide {
                asm!("lock cmpxchg [{}], {}", in(reg) place, in(reg) new, inout("rax") found, options(nostack));
            } else {
                asm!("lock cmpxchg [{}], {:e}", in(reg) place, in(reg) new, inout("rax") found, options(nostack));
            }
        }
        found
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod host {
    use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

    /// # Safety
    /// Both sides are valid for `bytes`.
    #[inline(always)]
    pub(super) unsafe fn copy<const LEVEL: u8, const STORE: bool>(
        shared: *mut u8,
        own: *mut u8,
        bytes: usize,
    ) {
        let (to, from) = if STORE { (shared, own) } else { (own, shared) };
        for index in 0..bytes {
            // SAFETY: the caller's promise.
            unsafe {
                to.add(index)
                    .write_volatile(from.add(index).read_volatile())
            }
        }
    }

    /// # Safety
    /// As [`super::update`].
    pub(super) unsafe fn compare_exchange(place: *mut u8, wide: bool, old: u64, new: u64) -> u64 {
        if wide {
            // SAFETY: the caller's promise.
            let cell = unsafe { AtomicU64::from_ptr(place.cast()) };
            let (Ok(found) | Err(found)) = cell.compare_exchange(old, new, SeqCst, SeqCst);
            found
        } else {
            // SAFETY: the caller's promise.
            let cell = unsafe { AtomicU32::from_ptr(place.cast()) };
            let (Ok(found) | Err(found)) =
                cell.compare_exchange(old as u32, new as u32, SeqCst, SeqCst);
            found.into()
        }
    }
}
