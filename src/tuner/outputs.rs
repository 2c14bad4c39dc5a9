//! The buffers that candidates write: saved, restored and compared.

use hrx_runtime::{Buffer, DeviceSlice, Element, Result, bf16, f16};

/// What a [`Tuner`](crate::Tuner)'s candidates write: a buffer or slice of numbers, or a tuple of two to four `&mut` of those.
pub trait Outputs {
    #[doc(hidden)]
    type Saved;
    #[doc(hidden)]
    fn save(&self) -> Result<Self::Saved>;
    #[doc(hidden)]
    fn restore(&mut self, saved: &Self::Saved) -> Result<()>;
    /// The greatest difference, over the greatest magnitude in that buffer of `saved`.
    #[doc(hidden)]
    fn distance(&self, saved: &Self::Saved) -> Result<f64>;
}

/// Unnameable outside this crate.
pub trait Number: Element + PartialEq {
    fn to_float(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty),* => $convert:expr) => {$(
        impl Number for $ty {
            fn to_float(self) -> f64 {
                let convert: fn($ty) -> f64 = $convert;
                convert(self)
            }
        }
    )*};
}

numbers!(i8, i16, i32, u8, u16, u32, f16, bf16, f32, f64 => f64::from);
numbers!(i64, u64 => |value| value as f64);

fn distance<T: Number>(found: &[T], expected: &[T]) -> f64 {
    let magnitudes = expected.iter().map(|value| value.to_float().abs());
    let scale = magnitudes.filter(|it| it.is_finite()).fold(0.0, f64::max);
    let of_pair = |(found, expected): (&T, &T)| {
        let a = found.to_float();
        let b = expected.to_float();
        if found == expected || a.is_nan() && b.is_nan() {
            0.0
        } else if a.is_finite() && b.is_finite() {
            // Two large integers may be one `f64`.
            ((a - b).abs() / scale).max(f64::MIN_POSITIVE)
        } else {
            f64::INFINITY
        }
    };
    found.iter().zip(expected).map(of_pair).fold(0.0, f64::max)
}

macro_rules! slices {
    ($($holder:ty),*) => {$(
        impl<T: Number> Outputs for $holder {
            type Saved = Buffer<T>;

            fn save(&self) -> Result<Buffer<T>> {
                let device = self.device();
                let mut saved = device.uninit(self.len())?;
                device.default_stream().copy(&mut saved, self)?;
                Ok(saved)
            }

            fn restore(&mut self, saved: &Buffer<T>) -> Result<()> {
                saved.device().default_stream().copy(self, saved)
            }

            fn distance(&self, saved: &Buffer<T>) -> Result<f64> {
                Ok(distance(&self.to_vec()?, &saved.to_vec()?))
            }
        }
    )*};
}

slices!(DeviceSlice<T>, Buffer<T>);

macro_rules! tuple {
    ($($part:ident $position:tt),*) => {
        impl<$($part: Outputs + ?Sized),*> Outputs for ($(&mut $part,)*) {
            type Saved = ($($part::Saved,)*);

            fn save(&self) -> Result<Self::Saved> {
                Ok(($(self.$position.save()?,)*))
            }

            fn restore(&mut self, saved: &Self::Saved) -> Result<()> {
                $(self.$position.restore(&saved.$position)?;)*
                Ok(())
            }

            fn distance(&self, saved: &Self::Saved) -> Result<f64> {
                Ok(0f64$(.max(self.$position.distance(&saved.$position)?))*)
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);

#[test]
fn no_difference_hides() {
    assert_eq!(distance(&[1.0, f32::NAN, 4.0], &[2.0, f32::NAN, 4.0]), 0.25);
    assert_eq!(distance(&[f32::NAN], &[1.0]), f64::INFINITY);
    assert_eq!(distance(&[1.0], &[0.0]), f64::INFINITY);
    assert!(distance(&[u64::MAX], &[u64::MAX - 1]) > 0.0);
}
