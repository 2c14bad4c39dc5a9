//! What the build and the worker say to each other. Both compile this file, so it uses only `std`.

/// One compilation.
pub(super) struct Request {
    /// For C++, how to import it. Without this, each file is IR, and all are linked.
    pub(super) import: Option<Import>,
    /// Each name with its text.
    pub(super) files: Vec<(String, String)>,
    /// The IR symbol of each kernel.
    pub(super) kernels: Vec<String>,
    pub(super) configs: Vec<(String, String)>,
    /// Such as `gfx90a:xnack-`.
    pub(super) target: String,
    /// After this the worker stops itself, in case the build is no longer there to stop it.
    pub(super) seconds: usize,
}

/// The settings of the C++ importer.
pub(super) struct Import {
    /// The file to import. The others are headers.
    pub(super) main: String,
    pub(super) standard: String,
    pub(super) fast_math: bool,
    pub(super) defines: Vec<(String, String)>,
    /// The C++ name of each kernel.
    pub(super) functions: Vec<String>,
}

/// The outcome of a [`Request`].
#[derive(Default)]
pub(super) struct Answer {
    pub(super) refusal: Option<Refusal>,
    pub(super) object: Option<Vec<u8>>,
    pub(super) messages: Vec<Message>,
}

/// Why the library cannot be used. A fault of the source is among the messages instead.
pub(super) struct Refusal {
    pub(super) cause: String,
    pub(super) is_about_target: bool,
}

/// One of the library's diagnostics.
pub(super) struct Message {
    /// 0 for a note, 1 for a warning, and more for an error.
    pub(super) severity: usize,
    /// Such as `TYPE/001`.
    pub(super) code: String,
    pub(super) text: String,
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) column: usize,
}

/// A value that crosses between the two processes.
pub(super) trait Wire: Sized {
    fn write(&self, bytes: &mut Vec<u8>);

    /// Takes a value off the start of `bytes`.
    fn read(bytes: &mut &[u8]) -> Option<Self>;

    fn write_all(items: &[Self], bytes: &mut Vec<u8>) {
        for item in items {
            item.write(bytes);
        }
    }

    fn read_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        (0..count).map(|_| Self::read(bytes)).collect()
    }
}

/// Runs of bytes are copied whole, since neither side is optimised.
impl Wire for u8 {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        bytes.split_off_first().copied()
    }

    fn write_all(items: &[Self], bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(items);
    }

    fn read_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        bytes.split_off(..count).map(<[u8]>::to_vec)
    }
}

impl Wire for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        u8::from(*self).write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some(u8::read(bytes)? != 0)
    }
}

impl Wire for usize {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.to_le_bytes());
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let number = bytes.split_off(..size_of::<Self>())?;
        Some(Self::from_le_bytes(number.try_into().ok()?))
    }
}

impl Wire for String {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.len().write(bytes);
        bytes.extend_from_slice(self.as_bytes());
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::read(bytes)?).ok()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.len().write(bytes);
        T::write_all(self, bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        T::read_all(usize::read(bytes)?, bytes)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.is_some().write(bytes);
        T::write_all(self.as_slice(), bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        if bool::read(bytes)? {
            T::read(bytes).map(Some)
        } else {
            Some(None)
        }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.0.write(bytes);
        self.1.write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::read(bytes)?, B::read(bytes)?))
    }
}

macro_rules! wire_structs {
    ($($name:ident { $($field:ident),* })*) => {
        $(impl Wire for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                $(self.$field.write(bytes);)*
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::read(bytes)?),* })
            }
        })*
    };
}

wire_structs! {
    Request { import, files, kernels, configs, target, seconds }
    Import { main, standard, fast_math, defines, functions }
    Answer { refusal, object, messages }
    Refusal { cause, is_about_target }
    Message { severity, code, text, file, line, column }
}
