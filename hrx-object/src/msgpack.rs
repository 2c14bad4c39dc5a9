//! The part of MessagePack that code object metadata and kpack use.
//!
//! The reader builds no tree and does not recurse, so neither nesting nor a claimed length costs memory.
//! Its methods have many callers and end up in users' programs, so they are kept from being inlined.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};

enum Token<'a> {
    Bool(bool),
    Unsigned(u64),
    Text(&'a [u8]),
    Array(u64),
    Map(u64),
    /// A whole value of a type that we only skip.
    Other,
}

impl Token<'_> {
    /// How many values follow as the contents of this one.
    fn children(&self) -> u64 {
        match *self {
            Token::Array(length) => length,
            Token::Map(length) => 2 * length,
            _ => 0,
        }
    }
}

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    what: &'static str,
}

impl<'a> Reader<'a> {
    /// Reads `bytes`, which errors call `what`.
    pub(crate) fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Self { rest: bytes, what }
    }

    pub(crate) fn malformed(&self, reason: &'static str) -> Error {
        Error::malformed(self.what, reason)
    }

    #[inline(never)]
    pub(crate) fn bool(&mut self) -> Result<bool> {
        match self.token()? {
            Token::Bool(value) => Ok(value),
            Token::Unsigned(value) => Ok(value != 0),
            _ => Err(self.malformed("expected true or false")),
        }
    }

    #[inline(never)]
    pub(crate) fn u64(&mut self) -> Result<u64> {
        match self.token()? {
            Token::Unsigned(value) => Ok(value),
            _ => Err(self.malformed("expected an unsigned number")),
        }
    }

    #[inline(never)]
    pub(crate) fn u32(&mut self) -> Result<u32> {
        u32::try_from(self.u64()?).map_err(|_| self.malformed("a number does not fit 32 bits"))
    }

    #[inline(never)]
    pub(crate) fn text(&mut self) -> Result<&'a str> {
        match self.token()? {
            Token::Text(bytes) => {
                str::from_utf8(bytes).map_err(|_| self.malformed("a string is not UTF-8"))
            }
            _ => Err(self.malformed("expected a string")),
        }
    }

    /// Enters an array, and returns the number of items that it claims.
    #[inline(never)]
    pub(crate) fn array(&mut self) -> Result<u64> {
        match self.token()? {
            Token::Array(length) => Ok(length),
            _ => Err(self.malformed("expected an array")),
        }
    }

    /// Enters a map, and returns the number of pairs that it claims.
    #[inline(never)]
    pub(crate) fn map(&mut self) -> Result<u64> {
        match self.token()? {
            Token::Map(length) => Ok(length),
            _ => Err(self.malformed("expected a map")),
        }
    }

    /// Passes over one value with all that it holds.
    #[inline(never)]
    pub(crate) fn skip(&mut self) -> Result<()> {
        let mut pending = 1u64;
        while pending > 0 {
            pending = (pending - 1).saturating_add(self.token()?.children());
        }
        Ok(())
    }

    fn token(&mut self) -> Result<Token<'a>> {
        let tag = self.take(1)?[0];
        Ok(match tag {
            0x00..=0x7f => Token::Unsigned(tag as u64),
            0x80..=0x8f => Token::Map(tag as u64 & 0xf),
            0x90..=0x9f => Token::Array(tag as u64 & 0xf),
            0xa0..=0xbf => Token::Text(self.take(tag as u64 & 0x1f)?),
            0xc0 | 0xe0..=0xff => Token::Other,
            0xc1 => return Err(self.malformed("it is not MessagePack")),
            0xc2 | 0xc3 => Token::Bool(tag == 0xc3),
            0xc4..=0xc6 => self.sized(1 << (tag - 0xc4), 0).map(|_| Token::Other)?,
            0xc7..=0xc9 => self.sized(1 << (tag - 0xc7), 1).map(|_| Token::Other)?,
            0xca | 0xcb => self.take(4 << (tag - 0xca)).map(|_| Token::Other)?,
            0xcc..=0xcf => Token::Unsigned(self.number(1 << (tag - 0xcc))?),
            0xd0..=0xd3 => {
                let width = 1 << (tag - 0xd0);
                let value = self.number(width)?;
                if value >> (8 * width - 1) == 0 {
                    Token::Unsigned(value)
                } else {
                    Token::Other
                }
            }
            0xd4..=0xd8 => self.take(1 + (1 << (tag - 0xd4))).map(|_| Token::Other)?,
            0xd9..=0xdb => Token::Text(self.sized(1 << (tag - 0xd9), 0)?),
            0xdc | 0xdd => Token::Array(self.number(2 << (tag - 0xdc))?),
            0xde | 0xdf => Token::Map(self.number(2 << (tag - 0xde))?),
        })
    }

    /// A length of `width` bytes, and then that many bytes and `extra` more.
    fn sized(&mut self, width: u64, extra: u64) -> Result<&'a [u8]> {
        let length = self.number(width)?;
        self.take(length + extra)
    }

    fn number(&mut self, width: u64) -> Result<u64> {
        Ok(self
            .take(width)?
            .iter()
            .fold(0, |value, &byte| value << 8 | byte as u64))
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        if length > self.rest.len() as u64 {
            return Err(Error::Truncated(self.what));
        }
        let (taken, rest) = self.rest.split_at(length as usize);
        self.rest = rest;
        Ok(taken)
    }
}

/// Takes the bytes of one value from `source`, and not a byte more.
pub(crate) fn take_value(
    source: &mut dyn Iterator<Item = u8>,
    what: &'static str,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut token_start = 0;
    let mut pending = 1u64;
    while pending > 0 {
        bytes.push(source.next().ok_or(Error::Truncated(what))?);
        match Reader::new(&bytes[token_start..], what).token() {
            Ok(token) => {
                pending = (pending - 1).saturating_add(token.children());
                token_start = bytes.len();
            }
            Err(Error::Truncated(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(bytes)
}

/// Writes values one after another. The caller follows a map or an array with its contents.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub(crate) fn number(&mut self, value: u64) -> &mut Self {
        match u32::try_from(value) {
            Ok(value) => self.head(value as usize, 0x00..=0x7f, 0xce),
            Err(_) => self.raw(&[0xcf]).raw(&value.to_be_bytes()),
        }
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.head(text.len(), 0xa0..=0xbf, 0xdb)
            .raw(text.as_bytes())
    }

    pub(crate) fn array(&mut self, length: usize) -> &mut Self {
        self.head(length, 0x90..=0x9f, 0xdd)
    }

    pub(crate) fn map(&mut self, length: usize) -> &mut Self {
        self.head(length, 0x80..=0x8f, 0xdf)
    }

    pub(crate) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    /// Puts `value` in one of the `short` tags if it fits, and otherwise in 32 bits after the tag `long`.
    fn head(&mut self, value: usize, mut short: RangeInclusive<u8>, long: u8) -> &mut Self {
        match short.nth(value) {
            Some(tag) => self.raw(&[tag]),
            None => self.raw(&[long]).raw(&(value as u32).to_be_bytes()),
        }
    }
}
