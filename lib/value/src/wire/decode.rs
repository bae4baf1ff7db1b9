use super::{ARCHIVE, ASSET, BYTE_STRING, OUTPUT, RESOURCE, SECRET, SIGNATURE, UNKNOWNS};
use super::{Field, Reader, WireError};
use crate::{Archive, ArchiveSource, Asset, AssetOrArchive, AssetSource};
use crate::{MAX_DEPTH, OutputValue, Properties, ResourceRef, Value};

/// Decodes a `google.protobuf.Struct`.
pub fn decode_properties(bytes: &[u8]) -> Result<Properties, WireError> {
    fields(bytes, 0)
}

/// Decodes a `google.protobuf.Value`.
pub fn decode_value(bytes: &[u8]) -> Result<Value, WireError> {
    value(bytes, 0)
}

fn fields(bytes: &[u8], depth: usize) -> Result<Properties, WireError> {
    let mut properties = Properties::new();
    let mut reader = Reader::new(bytes);
    while let Some(field) = reader.field()? {
        if let (1, Field::Bytes(entry)) = field {
            let (key, bytes) = Reader::entry(entry)?;
            properties.insert(key, value(bytes, depth)?);
        }
    }
    Ok(properties)
}

fn items(bytes: &[u8], depth: usize) -> Result<Value, WireError> {
    let mut items = Vec::new();
    let mut reader = Reader::new(bytes);
    while let Some(field) = reader.field()? {
        if let (1, Field::Bytes(item)) = field {
            items.push(value(item, depth)?);
        }
    }
    Ok(Value::List(items))
}

fn value(bytes: &[u8], depth: usize) -> Result<Value, WireError> {
    // The engine adds levels to what it was sent: secret wrappers, and the fields of assets.
    if depth > MAX_DEPTH + 16 {
        return Err(WireError::TooDeep);
    }
    match Reader::new(bytes).field()? {
        None | Some((1, _)) => Ok(Value::Null),
        Some((2, Field::Double(number))) => Ok(Value::Number(number)),
        Some((3, Field::Bytes(text))) => string(text),
        Some((4, Field::Uint(flag))) => Ok(Value::Bool(flag != 0)),
        Some((5, Field::Bytes(object))) => fields(object, depth + 1).and_then(interpret),
        Some((6, Field::Bytes(list))) => items(list, depth + 1),
        Some(_) => Err(WireError::Malformed("a value is of no known kind")),
    }
}

fn string(bytes: &[u8]) -> Result<Value, WireError> {
    if bytes.len() == UNKNOWNS[0].len() && UNKNOWNS.iter().any(|mark| mark.as_bytes() == bytes) {
        return Ok(Value::Unknown);
    }
    Reader::text(bytes).map(Value::String)
}

/// Turns an object into the special value that its signature names. Any other stays an object.
fn interpret(mut object: Properties) -> Result<Value, WireError> {
    Ok(match object.get(SIGNATURE).and_then(Value::as_str) {
        Some(SECRET) => object.remove("value").unwrap_or_default().into_secret(),
        Some(OUTPUT) => output(object),
        Some(RESOURCE) => resource(object)?,
        Some(BYTE_STRING) => Value::ByteString(take_text(&mut object, "value").unwrap_or_default()),
        Some(ASSET) => asset(object),
        Some(ARCHIVE) => archive(object)?,
        _ => Value::Object(object),
    })
}

fn take_text(object: &mut Properties, key: &str) -> Option<String> {
    match object.remove(key) {
        Some(Value::String(text)) if !text.is_empty() => Some(text),
        _ => None,
    }
}

fn output(mut object: Properties) -> Value {
    let mut value = object.remove("value").unwrap_or(Value::Unknown);
    if object.get("secret") == Some(&Value::Bool(true)) {
        value = value.into_secret();
    }
    let urns = object
        .get("dependencies")
        .and_then(Value::as_list)
        .unwrap_or_default();
    let dependencies = urns
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect();
    Value::Output(Box::new(OutputValue {
        value,
        dependencies,
    }))
}

fn resource(mut object: Properties) -> Result<Value, WireError> {
    let no_urn = WireError::Malformed("a resource reference has no URN");
    Ok(Value::Resource(Box::new(ResourceRef {
        urn: take_text(&mut object, "urn").ok_or(no_urn)?,
        id: object
            .get("id")
            .map(|id| id.unwrapped().as_str().unwrap_or_default().to_owned()),
        package_version: take_text(&mut object, "packageVersion").unwrap_or_default(),
    })))
}

fn asset(mut object: Properties) -> Value {
    let mut take = |key| take_text(&mut object, key);
    let source = (take("path").map(AssetSource::Path))
        .or_else(|| take("uri").map(AssetSource::Uri))
        .unwrap_or_else(|| AssetSource::Text(take("text").unwrap_or_default()));
    let hash = take("hash").unwrap_or_default();
    Value::Asset(Asset { source, hash })
}

fn archive(mut object: Properties) -> Result<Value, WireError> {
    let source = if let Some(path) = take_text(&mut object, "path") {
        ArchiveSource::Path(path)
    } else if let Some(uri) = take_text(&mut object, "uri") {
        ArchiveSource::Uri(uri)
    } else {
        let entries = match object.remove("assets") {
            Some(Value::Object(entries)) => entries,
            _ => Properties::new(),
        };
        let entries = entries.into_iter().map(|(name, entry)| match entry {
            Value::Asset(file) => Ok((name, AssetOrArchive::Asset(file))),
            Value::Archive(folder) => Ok((name, AssetOrArchive::Archive(folder))),
            _ => Err(WireError::Malformed(
                "an archive holds something other than files",
            )),
        });
        ArchiveSource::Entries(entries.collect::<Result<_, _>>()?)
    };
    let hash = take_text(&mut object, "hash").unwrap_or_default();
    Ok(Value::Archive(Archive { source, hash }))
}
