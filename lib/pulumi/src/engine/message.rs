//! Reads the fields of the messages that callbacks are sent.

use pulumi_value::Properties;
use pulumi_value::wire::{self, Field, Reader, WireError};

/// A message's fields by their numbers. One that is missing reads as protobuf's default.
pub struct Message<'a>(Vec<(u64, Field<'a>)>);

impl<'a> Message<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Message<'a>, WireError> {
        let mut reader = Reader::new(bytes);
        std::iter::from_fn(|| reader.field().transpose())
            .collect::<Result<_, _>>()
            .map(Message)
    }

    pub fn all(&self, wanted: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |field| match field {
            (number, Field::Bytes(bytes)) if *number == wanted => Some(*bytes),
            _ => None,
        })
    }

    pub fn bytes(&self, number: u64) -> &'a [u8] {
        self.all(number).last().unwrap_or_default()
    }

    pub fn text(&self, number: u64) -> Result<String, WireError> {
        Reader::text(self.bytes(number))
    }

    pub fn texts(&self, number: u64) -> Result<Vec<String>, WireError> {
        self.all(number).map(Reader::text).collect()
    }

    pub fn properties(&self, number: u64) -> Result<Properties, WireError> {
        wire::decode_properties(self.bytes(number))
    }

    pub fn flag(&self, wanted: u64) -> Option<bool> {
        self.0.iter().rev().find_map(|field| match field {
            (number, Field::Uint(value)) if *number == wanted => Some(*value != 0),
            _ => None,
        })
    }
}
