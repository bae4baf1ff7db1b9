//! Protobuf's fields, without any knowledge of messages.
//!
//! Programs run this unoptimized, where each call of a closure or an adapter is a real call.

use super::WireError;

const VARINT: u64 = 0;
const FIXED64: u64 = 1;
const DELIMITED: u64 = 2;
const FIXED32: u64 = 5;

/// A nested message's length is written after its body, into space for the longest 32-bit varint.
/// Decoders accept the padding, and the body is neither measured first nor moved afterwards.
const LENGTH_BYTES: usize = 5;

/// The key of a delimited field whose number is below 16, which is one byte.
const fn short_key(field: u32) -> u8 {
    (field as u8) << 3 | DELIMITED as u8
}

/// The greatest length that takes one byte.
const SHORT: usize = 0x7f;

/// Writes the fields of a protobuf message.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Starts a message with room for this many bytes.
    pub fn with_capacity(bytes: usize) -> Writer {
        Writer(Vec::with_capacity(bytes))
    }

    /// The message so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// Writes an unsigned integer, an enum or a boolean, even if it is zero.
    pub fn uint(&mut self, field: u32, number: u64) {
        self.varint((field as u64) << 3 | VARINT);
        self.varint(number);
    }

    /// Writes a `double`.
    pub fn double(&mut self, field: u32, number: f64) {
        self.varint((field as u64) << 3 | FIXED64);
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    /// Writes bytes, even if there are none.
    pub fn bytes(&mut self, field: u32, bytes: &[u8]) {
        self.varint((field as u64) << 3 | DELIMITED);
        self.varint(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    /// Writes a string, even if it is empty.
    pub fn string(&mut self, field: u32, text: &str) {
        self.bytes(field, text.as_bytes());
    }

    /// Writes a nested message, or a map's entry, whose fields `body` writes.
    pub fn message<R>(&mut self, field: u32, body: impl FnOnce(&mut Writer) -> R) -> R {
        let start = self.open(field);
        let result = body(self);
        self.close(start);
        result
    }

    /// Writes an entry of a `google.protobuf.Struct` whose value is a string.
    pub(super) fn text_entry(&mut self, key: &str, text: &str) {
        let (key, text) = (key.as_bytes(), text.as_bytes());
        let (entry, value) = (6 + key.len() + text.len(), 2 + text.len());
        if entry > SHORT {
            return self.message(1, |out| {
                out.bytes(1, key);
                out.message(2, |out| out.bytes(3, text));
            });
        }
        // Most inputs are short strings, and this takes half the time of the general way.
        let (first, second, third) = const { (short_key(1), short_key(2), short_key(3)) };
        let out = &mut self.0;
        out.extend_from_slice(&[first, entry as u8, first, key.len() as u8]);
        out.extend_from_slice(key);
        out.extend_from_slice(&[second, value as u8, third, text.len() as u8]);
        out.extend_from_slice(text);
    }

    /// Writes an entry of a map whose value is an empty message.
    pub fn empty_entry(&mut self, field: u32, key: &str) {
        let key = key.as_bytes();
        let entry = 4 + key.len();
        if entry > SHORT || field >= 16 {
            return self.message(field, |out| {
                out.bytes(1, key);
                out.bytes(2, &[]);
            });
        }
        // The value comes first, so that all before the key is one piece.
        let (first, second) = const { (short_key(1), short_key(2)) };
        let head = [
            short_key(field),
            entry as u8,
            second,
            0,
            first,
            key.len() as u8,
        ];
        self.0.extend_from_slice(&head);
        self.0.extend_from_slice(key);
    }

    fn open(&mut self, field: u32) -> usize {
        self.varint((field as u64) << 3 | DELIMITED);
        self.0.extend_from_slice(&[0; LENGTH_BYTES]);
        self.0.len()
    }

    fn close(&mut self, start: usize) {
        let length = self.0.len() - start;
        let bytes = self.0.as_mut_slice();
        bytes[start - 5] = length as u8 | 0x80;
        bytes[start - 4] = (length >> 7) as u8 | 0x80;
        bytes[start - 3] = (length >> 14) as u8 | 0x80;
        bytes[start - 2] = (length >> 21) as u8 | 0x80;
        bytes[start - 1] = (length >> 28) as u8;
    }
}

/// The content of one field of a protobuf message.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// An integer, an enum or a boolean.
    Uint(u64),
    /// A `double`.
    Double(f64),
    /// A string, bytes, a nested message or a packed list.
    Bytes(&'a [u8]),
}

/// Reads the fields of a protobuf message.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Starts at a message's first field.
    pub fn new(message: &'a [u8]) -> Reader<'a> {
        Reader(message)
    }

    /// The next field and its number, or `None` at the end.
    pub fn field(&mut self) -> Result<Option<(u64, Field<'a>)>, WireError> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let key = self.varint()?;
        let field = match key & 7 {
            VARINT => Field::Uint(self.varint()?),
            FIXED64 => {
                let mut bytes = [0; 8];
                bytes.copy_from_slice(self.take(8)?);
                Field::Double(f64::from_le_bytes(bytes))
            }
            DELIMITED => {
                let length = self.varint()?;
                Field::Bytes(self.take(length)?)
            }
            FIXED32 => Field::Bytes(self.take(4)?),
            _ => return Err(WireError::Malformed("a field is of no known kind")),
        };
        Ok(Some((key >> 3, field)))
    }

    /// Reads a map's entry whose key is a string and whose value is a string, bytes or a message.
    pub fn entry(entry: &'a [u8]) -> Result<(String, &'a [u8]), WireError> {
        let (mut key, mut value) = (&entry[..0], &entry[..0]);
        let mut reader = Reader(entry);
        while let Some(field) = reader.field()? {
            match field {
                (1, Field::Bytes(bytes)) => key = bytes,
                (2, Field::Bytes(bytes)) => value = bytes,
                _ => {}
            }
        }
        Ok((Reader::text(key)?, value))
    }

    /// Reads a string field.
    pub fn text(bytes: &[u8]) -> Result<String, WireError> {
        match std::str::from_utf8(bytes) {
            Ok(text) => Ok(text.to_owned()),
            Err(_) => Err(WireError::Malformed("a string is not UTF-8")),
        }
    }

    fn varint(&mut self) -> Result<u64, WireError> {
        let (mut number, mut shift) = (0, 0);
        while let ([byte, rest @ ..], 0..64) = (self.0, shift) {
            self.0 = rest;
            number |= ((*byte & 0x7f) as u64) << shift;
            if *byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
        Err(WireError::Malformed("a number does not end"))
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8], WireError> {
        if length > self.0.len() as u64 {
            return Err(WireError::Malformed("a field is cut short"));
        }
        let (taken, rest) = self.0.split_at(length as usize);
        self.0 = rest;
        Ok(taken)
    }
}
