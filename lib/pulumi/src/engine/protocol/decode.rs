use pulumi_value::wire::{self, Field, Reader, WireError};

use super::Layout;

use crate::engine::{Message, Reply, Settings};

/// A resource keeps its inputs until its outputs are decoded, so large ones are decoded at once.
const LAZY_BYTES: usize = 4096;

pub(in crate::engine) fn decode(layout: Layout, response: &[u8]) -> Result<Reply, WireError> {
    let mut reply = Reply::default();
    let mut reader = Reader::new(response);
    while let Some((number, field)) = reader.field()? {
        match field {
            Field::Bytes(text) if number == layout.urn => reply.urn = Reader::text(text)?,
            Field::Bytes(text) if number == layout.id => reply.id = Reader::text(text)?,
            Field::Bytes(object) if number == layout.properties => {
                if layout.lazy && object.len() <= LAZY_BYTES {
                    reply.encoded = object.into();
                } else {
                    reply.properties = wire::decode_properties(object)?;
                }
            }
            Field::Bytes(entry) if number == layout.dependencies => {
                let (key, urns) = Reader::entry(entry)?;
                reply
                    .property_dependencies
                    .insert(key, Message::parse(urns)?.texts(1)?);
            }
            Field::Bytes(failure) if number == layout.failures => {
                reply.failures.push(pair(failure)?);
            }
            // Each feature is below 128, and so one byte of the packed list.
            Field::Bytes(packed) if number == layout.features => reply.features = packed.into(),
            Field::Uint(1..) if number == layout.flag => reply.flag = true,
            Field::Uint(1..) if layout.unknown.contains(&number) => reply.unknown = true,
            _ => {}
        }
    }
    Ok(reply)
}

/// Decodes a `RunRequest`.
pub(in crate::engine) fn settings(request: &[u8]) -> Result<Settings, WireError> {
    let mut settings = Settings::default();
    let mut reader = Reader::new(request);
    while let Some(field) = reader.field()? {
        match field {
            (1, Field::Bytes(text)) => settings.project = Reader::text(text)?,
            (2, Field::Bytes(text)) => settings.stack = Reader::text(text)?,
            (6, Field::Bytes(entry)) => settings.config.extend([pair(entry)?]),
            (7, Field::Uint(flag)) => settings.preview = flag != 0,
            (8, Field::Uint(count)) => settings.parallel = count as u32,
            (11, Field::Bytes(text)) => settings.secret_keys.extend([Reader::text(text)?]),
            (12, Field::Bytes(text)) => settings.organization = Reader::text(text)?,
            (14, Field::Bytes(info)) => {
                let (root, program) = pair(info)?;
                (settings.root_directory, settings.program_directory) =
                    (root.into(), program.into());
            }
            _ => {}
        }
    }
    Ok(settings)
}

/// A message's first two fields, which are strings.
fn pair(message: &[u8]) -> Result<(String, String), WireError> {
    let (first, second) = Reader::entry(message)?;
    Ok((first, Reader::text(second)?))
}
