//! Keeps the `{:?}` text of an output from being deployed in place of its value.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use pulumi_value::{Properties, wire};

use super::Failure;
use crate::engine::{Request, protocol};

/// What every such text has in it, in any case and through JSON.
const MARK: &str = "(⟪";

/// Whether any has been made. Until then no request need be searched.
static IS_MADE: AtomicBool = AtomicBool::new(false);

/// Writes the `{:?}` text of the output that comes from `origin`.
pub(crate) fn write(f: &mut fmt::Formatter<'_>, origin: &dyn fmt::Display) -> fmt::Result {
    IS_MADE.store(true, Ordering::Relaxed);
    write!(f, "Output{MARK}{origin}⟫)")
}

/// Fails if such a text is anywhere in a request.
pub(super) fn check(request: &Request) -> Result<(), Failure> {
    if !IS_MADE.load(Ordering::Relaxed) || !protocol::encode(request).is_ok_and(has_mark) {
        return Ok(());
    }
    let properties = match request {
        Request::Register(resource) | Request::Read(resource) => resource.inputs.to_map(),
        Request::Invoke(call) | Request::Call(call) => call.arguments.clone(),
        Request::Outputs(_, outputs) => outputs.clone(),
        _ => Properties::new(),
    };
    let mut properties = properties.iter();
    let found = properties.find(|(_, value)| wire::encode_value(value).is_ok_and(has_mark));
    Err(refusal(
        &found.map_or("a name or an option".into(), |(key, _)| format!("`{key}`")),
    ))
}

/// Fails if such a text is in a transform's response.
pub(crate) fn check_response(response: &[u8]) -> Result<(), Failure> {
    match IS_MADE.load(Ordering::Relaxed) && has_mark(response) {
        true => Err(refusal("what this transform sets")),
        false => Ok(()),
    }
}

fn has_mark(bytes: impl AsRef<[u8]>) -> bool {
    (bytes.as_ref().windows(MARK.len())).any(|it| it == MARK.as_bytes())
}

fn refusal(what: &str) -> Failure {
    Failure::new(format!(
        "{what} holds the `{{:?}}` text of an output, and not its value: make the text with \
         `pulumi::format!` and `{{}}`"
    ))
}
