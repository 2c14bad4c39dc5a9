//! Every way in which a call can fail.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of a call into hrx.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message names the cause and, where there is one, the fix.
///
/// ```
/// # let device = hrx::Device::emulator()?;
/// let mut buffer = device.zeros::<u32>(3)?;
/// let error = buffer.copy_from(&[1, 2]).unwrap_err();
/// assert!(matches!(error, hrx::Error::LengthMismatch { destination: 3, source: 2, .. }));
/// # Ok::<(), hrx::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Error {
    /// The device that was asked for is absent or unusable.
    #[non_exhaustive]
    NoDevice {
        reason: String,
        #[doc(hidden)]
        cause: Cause,
    },
    /// A kernel faulted or the device failed. Every later call on that device returns this too.
    #[non_exhaustive]
    DeviceLost { cause: String },
    /// The driver refused `call` with the status `code`.
    #[non_exhaustive]
    Driver {
        call: &'static str,
        code: i32,
        description: String,
    },
    /// There is no room for an allocation of `bytes`.
    #[non_exhaustive]
    OutOfMemory { bytes: u128 },
    /// The program holds `kernel` for the targets `embedded`, and none of them runs on `device`.
    #[non_exhaustive]
    NoCodeObject {
        kernel: String,
        device: String,
        embedded: Vec<String>,
        advice: String,
    },
    /// The program neither holds nor can make the build of `kernel` with these `values`.
    #[non_exhaustive]
    NoBuild {
        kernel: String,
        values: String,
        reason: String,
    },
    /// Device code could not be found, read or loaded.
    #[non_exhaustive]
    InvalidCode {
        reason: String,
        #[doc(hidden)]
        cause: Cause,
    },
    /// A contract contradicts itself or the code object.
    #[non_exhaustive]
    InvalidContract { kernel: String, reason: String },
    /// A check of the contract found a `launch` that it allows, and that has a `fault`.
    #[non_exhaustive]
    ContractBroken {
        kernel: String,
        launch: String,
        fault: String,
    },
    /// A check of the contract could run no launch.
    #[non_exhaustive]
    ContractUnchecked { kernel: String, reason: String },
    /// `argument` has `actual` elements, where the contract's `extent` comes to `needed`.
    #[non_exhaustive]
    BufferTooShort {
        kernel: String,
        argument: String,
        actual: usize,
        extent: String,
        needed: i128,
    },
    /// `argument` is aligned to `actual` bytes only.
    #[non_exhaustive]
    Misaligned {
        kernel: String,
        argument: String,
        actual: usize,
        needed: usize,
    },
    /// `what` belongs to the device `owner`, and was used on `device`.
    #[non_exhaustive]
    OtherDevice {
        what: String,
        owner: String,
        device: String,
    },
    /// The number of arguments is not the contract's.
    #[non_exhaustive]
    ArgumentCount {
        kernel: String,
        actual: usize,
        needed: usize,
    },
    /// The kind or type of `argument` is not the contract's.
    #[non_exhaustive]
    ArgumentType {
        kernel: String,
        argument: String,
        actual: String,
        needed: String,
    },
    /// The kernel writes to `written`, which overlaps `other`.
    #[non_exhaustive]
    Aliased {
        kernel: String,
        written: String,
        other: String,
    },
    /// `condition`, from `hrx::require`, is false for the `values` of the arguments that it names.
    #[non_exhaustive]
    Requirement {
        kernel: String,
        condition: String,
        values: String,
    },
    /// `expression` is negative, overflows or divides by zero for these `values`.
    #[non_exhaustive]
    Arithmetic {
        kernel: String,
        expression: String,
        values: String,
    },
    /// The grid's `quantity` is `actual`, which the device or the kernel does not allow.
    #[non_exhaustive]
    Geometry {
        kernel: String,
        quantity: String,
        actual: String,
        allowed: String,
    },
    /// The two sides of a copy have different numbers of elements.
    #[non_exhaustive]
    LengthMismatch { destination: usize, source: usize },
    /// The range `start..end` does not lie within `len` elements.
    #[non_exhaustive]
    OutOfRange {
        start: usize,
        end: usize,
        len: usize,
    },
    /// A slice of `bytes` at an address aligned to `aligned` cannot be seen as elements of this layout.
    #[non_exhaustive]
    Cast {
        bytes: usize,
        aligned: usize,
        element_size: usize,
        element_align: usize,
    },
    /// The call cannot do what it was asked.
    #[non_exhaustive]
    Unsupported { reason: String },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice { reason, .. }
            | Self::InvalidCode { reason, .. }
            | Self::Unsupported { reason } => f.write_str(reason),
            Self::DeviceLost { cause } => write!(f, "{cause}; the device is lost"),
            Self::Driver {
                call,
                code,
                description,
            } => write!(f, "{call} failed: {description} ({code})"),
            Self::OutOfMemory { bytes } => {
                write!(f, "out of memory: the device has no room for {bytes} bytes")
            }
            Self::NoCodeObject {
                kernel,
                device,
                embedded,
                advice,
            } => write!(
                f,
                "{kernel}: the device is {device}, but this program was built for {}; {advice}",
                embedded.join(", ")
            ),
            Self::ContractBroken {
                kernel,
                launch,
                fault,
            } => {
                write!(
                    f,
                    "{kernel}: its contract allows a launch that fails: {launch}\n{fault}"
                )
            }
            Self::ContractUnchecked { kernel, reason } => {
                write!(f, "{kernel}: cannot check its contract: {reason}")
            }
            Self::NoBuild {
                kernel,
                values,
                reason,
            } => write!(f, "{kernel}: there is no build for {values}: {reason}"),
            Self::InvalidContract { kernel, reason } => {
                write!(f, "{kernel}: invalid contract: {reason}")
            }
            Self::BufferTooShort {
                kernel,
                argument,
                actual,
                extent,
                needed,
            } => {
                write!(
                    f,
                    "{kernel}: `{argument}` has {actual} elements, but the kernel needs {extent}"
                )?;
                if *extent == needed.to_string() {
                    Ok(())
                } else {
                    write!(f, " = {needed}")
                }
            }
            Self::Misaligned {
                kernel,
                argument,
                actual,
                needed,
            } => {
                write!(
                    f,
                    "{kernel}: `{argument}` is aligned to {actual} bytes, but the kernel needs {needed}"
                )
            }
            Self::OtherDevice {
                what,
                owner,
                device,
            } => {
                write!(
                    f,
                    "{what} belongs to another device, {owner}, and cannot be used on {device}"
                )
            }
            Self::ArgumentCount {
                kernel,
                actual,
                needed,
            } => {
                write!(
                    f,
                    "{kernel}: got {actual} arguments, but the kernel takes {needed}"
                )
            }
            Self::ArgumentType {
                kernel,
                argument,
                actual,
                needed,
            } => {
                write!(
                    f,
                    "{kernel}: `{argument}` is {actual}, but the kernel takes {needed}"
                )
            }
            Self::Aliased {
                kernel,
                written,
                other,
            } => {
                write!(
                    f,
                    "{kernel}: the kernel writes to `{written}`, which overlaps `{other}`"
                )
            }
            Self::Requirement {
                kernel,
                condition,
                values,
            } => {
                write!(f, "{kernel}: the kernel requires {condition}, but {values}")
            }
            Self::Arithmetic {
                kernel,
                expression,
                values,
            } => {
                write!(
                    f,
                    "{kernel}: {expression} is negative, overflows or divides by zero for {values}"
                )
            }
            Self::Geometry {
                kernel,
                quantity,
                actual,
                allowed,
            } => {
                write!(f, "{kernel}: the {quantity} is {actual}, but {allowed}")
            }
            Self::LengthMismatch {
                destination,
                source,
            } => {
                write!(
                    f,
                    "cannot copy {source} elements into a slice of {destination}"
                )
            }
            Self::OutOfRange { start, end, len } => {
                write!(
                    f,
                    "the range {start}..{end} is outside a slice of {len} elements"
                )
            }
            Self::Cast {
                bytes,
                aligned,
                element_size,
                element_align,
            } => write!(
                f,
                "cannot cast {bytes} bytes, aligned to {aligned}, to elements of {element_size} bytes, \
                 aligned to {element_align}"
            ),
        }
    }
}

/// The message, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::NoDevice { cause, .. } | Self::InvalidCode { cause, .. } => {
                Some(cause.0.as_ref()?.0.as_ref())
            }
            _ => None,
        }
    }
}

impl Error {
    pub(crate) fn no_device(reason: impl Into<String>) -> Self {
        Self::NoDevice {
            reason: reason.into(),
            cause: Cause(None),
        }
    }

    pub(crate) fn invalid_code(reason: impl Into<String>) -> Self {
        Self::InvalidCode {
            reason: reason.into(),
            cause: Cause(None),
        }
    }

    /// Gives one of those two its source.
    pub(crate) fn because(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        if let Self::NoDevice { cause, .. } | Self::InvalidCode { cause, .. } = &mut self {
            cause.0 = Some(AssertUnwindSafe(source.into().into()));
        }
        self
    }
}

impl From<hrx_object::Error> for Error {
    fn from(error: hrx_object::Error) -> Self {
        Self::invalid_code(error.to_string()).because(error)
    }
}

/// An error's source. It is never changed, so a panic cannot leave it half-written.
pub struct Cause(Option<AssertUnwindSafe<Arc<dyn std::error::Error + Send + Sync>>>);

impl Clone for Cause {
    fn clone(&self) -> Self {
        Self(self.0.as_deref().cloned().map(AssertUnwindSafe))
    }
}

/// The message beside it already has its text.
impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}
