use super::{ARCHIVE, ASSET, BYTE_STRING, OUTPUT, RESOURCE, SECRET, SIGNATURE, UNKNOWN};
use super::{WireError, Writer, deeper};
use crate::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource};
use crate::{OutputValue, Properties, ResourceRef, Value};

type Written = Result<(), WireError>;

/// Encodes a `google.protobuf.Struct`.
pub fn encode_properties(properties: &Properties) -> Result<Vec<u8>, WireError> {
    let mut out = Writer::default();
    write_properties(&mut out, properties)?;
    Ok(out.into_bytes())
}

/// Encodes a `google.protobuf.Value`.
pub fn encode_value(value: &Value) -> Result<Vec<u8>, WireError> {
    let mut out = Writer::default();
    write_value(&mut out, value)?;
    Ok(out.into_bytes())
}

/// Writes the fields of a `google.protobuf.Struct`.
pub fn write_properties(out: &mut Writer, properties: &Properties) -> Written {
    fields(out, properties, 0)
}

/// Writes the fields of a `google.protobuf.Value`.
pub fn write_value(out: &mut Writer, root: &Value) -> Written {
    value(out, root, 0)
}

/// Writes one entry of a `google.protobuf.Struct`.
pub fn write_property(out: &mut Writer, key: &str, property: &Value) -> Written {
    field(out, key, property, 0)
}

fn fields(out: &mut Writer, properties: &Properties, depth: usize) -> Written {
    for (key, property) in properties {
        field(out, key, property, depth)?;
    }
    Ok(())
}

fn field(out: &mut Writer, key: &str, property: &Value, depth: usize) -> Written {
    match property {
        Value::String(text) => out.text_entry(key, text),
        _ => return entry(out, key, |out| value(out, property, depth)),
    }
    Ok(())
}

fn entry<R>(out: &mut Writer, key: &str, body: impl FnOnce(&mut Writer) -> R) -> R {
    out.message(1, |out| {
        out.string(1, key);
        out.message(2, body)
    })
}

fn special<R>(out: &mut Writer, signature: &str, body: impl FnOnce(&mut Writer) -> R) -> R {
    out.message(5, |out| {
        out.text_entry(SIGNATURE, signature);
        body(out)
    })
}

fn value(out: &mut Writer, this: &Value, depth: usize) -> Written {
    match this {
        Value::Null => out.uint(1, 0),
        Value::Number(number) if !number.is_finite() => return Err(WireError::NotFinite),
        Value::Number(number) => out.double(2, *number),
        Value::String(text) => out.string(3, text),
        Value::ByteString(base64) => {
            special(out, BYTE_STRING, |out| out.text_entry("value", base64))
        }
        Value::Unknown => out.string(3, UNKNOWN),
        Value::Bool(flag) => out.uint(4, u64::from(*flag)),
        Value::Object(object) if object.contains_key(SIGNATURE) => {
            return Err(WireError::ReservedKey);
        }
        Value::Object(object) => return out.message(5, |out| fields(out, object, deeper(depth)?)),
        Value::List(items) => return out.message(6, |out| list(out, items, deeper(depth)?)),
        Value::Secret(inner) => {
            let body = |out: &mut Writer| value(out, inner, deeper(depth)?);
            return special(out, SECRET, |out| entry(out, "value", body));
        }
        Value::Output(inner) => return output(out, inner, deeper(depth)?),
        Value::Resource(reference) => resource(out, reference),
        Value::Asset(inner) => asset(out, inner),
        Value::Archive(inner) => return archive(out, inner, deeper(depth)?),
    }
    Ok(())
}

fn list(out: &mut Writer, items: &[Value], depth: usize) -> Written {
    for item in items {
        out.message(1, |out| value(out, item, depth))?;
    }
    Ok(())
}

fn output(out: &mut Writer, output: &OutputValue, depth: usize) -> Written {
    special(out, OUTPUT, |out| {
        let mut inner = &output.value;
        if let Value::Secret(hidden) = inner {
            entry(out, "secret", |out| out.uint(4, 1));
            inner = hidden;
        }
        if !output.dependencies.is_empty() {
            let urns: Vec<_> = output
                .dependencies
                .iter()
                .map(|urn| urn.as_str().into())
                .collect();
            entry(out, "dependencies", |out| {
                out.message(6, |out| list(out, &urns, depth))
            })?;
        }
        match inner {
            Value::Unknown => Ok(()),
            known => entry(out, "value", |out| value(out, known, depth)),
        }
    })
}

fn resource(out: &mut Writer, reference: &ResourceRef) {
    special(out, RESOURCE, |out| {
        out.text_entry("urn", &reference.urn);
        if let Some(id) = &reference.id {
            out.text_entry("id", id);
        }
        if !reference.package_version.is_empty() {
            out.text_entry("packageVersion", &reference.package_version);
        }
    });
}

fn asset(out: &mut Writer, asset: &Asset) {
    special(out, ASSET, |out| {
        if let Some(hash) = asset.hash() {
            out.text_entry("hash", hash);
        }
        match &asset.source {
            AssetSource::Text(text) => out.text_entry("text", text),
            AssetSource::Path(path) => out.text_entry("path", path),
            AssetSource::Uri(uri) => out.text_entry("uri", uri),
        }
    });
}

fn archive(out: &mut Writer, this: &Archive, depth: usize) -> Written {
    special(out, ARCHIVE, |out| {
        if let Some(hash) = this.hash() {
            out.text_entry("hash", hash);
        }
        match &this.source {
            ArchiveSource::Path(path) => out.text_entry("path", path),
            ArchiveSource::Uri(uri) => out.text_entry("uri", uri),
            ArchiveSource::Entries(entries) if entries.contains_key(SIGNATURE) => {
                return Err(WireError::ReservedKey);
            }
            ArchiveSource::Entries(entries) => {
                let each = |out: &mut Writer| {
                    entries.iter().try_for_each(|(name, member)| {
                        entry(out, name, |out| archive_member(out, member, depth))
                    })
                };
                return entry(out, "assets", |out| out.message(5, each));
            }
        }
        Ok(())
    })
}

fn archive_member(out: &mut Writer, member: &AssetOrArchive, depth: usize) -> Written {
    match member {
        AssetOrArchive::Asset(file) => asset(out, file),
        AssetOrArchive::Archive(folder) => archive(out, folder, deeper(depth)?)?,
    }
    Ok(())
}
