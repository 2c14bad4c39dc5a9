//! C's `long double`, whose eleven further bits make it a reference for `double`.

use std::arch::asm;
use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Wide([u8; 16]);

/// Runs x87 instructions, which read `{0}` and `{1}`, write `{2}` and leave the register stack empty.
macro_rules! x87 {
    ($a:expr, $b:expr, $($line:literal),*) => {{
        let a = $a;
        let b = $b;
        let mut result = Default::default();
        // SAFETY: they touch only those three, each at its size.
        unsafe { asm!($($line,)* "/* {1} */", in(reg) &a, in(reg) &b, in(reg) &mut result,
            out("st(0)") _, out("st(1)") _, out("st(2)") _, out("st(3)") _,
            out("st(4)") _, out("st(5)") _, out("st(6)") _, out("st(7)") _) };
        result
    }};
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        x87!(value, (), "fld qword ptr [{0}]", "fstp tbyte ptr [{2}]")
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $instruction:literal)*) => {$(
        impl<T: Into<Wide>> $name<T> for Wide {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                x87!(self, other.into(), "fld tbyte ptr [{0}]", "fld tbyte ptr [{1}]", $instruction, "fstp tbyte ptr [{2}]")
            }
        }
    )*};
}
operators!(Add add "faddp st(1), st" Sub sub "fsubp st(1), st" Mul mul "fmulp st(1), st" Div div "fdivp st(1), st");

impl Wide {
    pub(super) fn rounded(self) -> f64 {
        x87!(self, (), "fld tbyte ptr [{0}]", "fstp qword ptr [{2}]")
    }

    /// The C library's function `name` with an `l` after it, of one argument or of two.
    pub(super) fn function(name: &str) -> impl Fn(Self, Self) -> Self + use<> {
        // SAFETY: this is the C library's own.
        let library = unsafe { libloading::Library::new("libm.so.6") }.unwrap();
        // SAFETY: only the address is taken.
        let function = *unsafe { library.get::<*const ()>(format!("{name}l")) }.unwrap();
        move |a, b| {
            let _loaded = &library;
            let arguments = [a, b];
            let mut result = Self::default();
            // SAFETY: the System V convention: the arguments are on the stack, and the result in `st(0)`.
            unsafe {
                asm!(
                    "push qword ptr [rdi + 24]", "push qword ptr [rdi + 16]", "push qword ptr [rdi + 8]", "push qword ptr [rdi]",
                    "call rsi", "add rsp, 32", "fstp tbyte ptr [r12]",
                    in("rdi") &arguments, in("rsi") function, in("r12") &mut result, clobber_abi("C"),
                );
            }
            result
        }
    }
}
