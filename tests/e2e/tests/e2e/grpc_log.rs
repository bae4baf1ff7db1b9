//! Reads the log of calls that the engine writes to `PULUMI_DEBUG_GRPC`.

use serde_json::Value;
use testbed::Result;

/// A request that a program sent to the engine.
pub struct Sent {
    /// The resource, the outputs or the function that it is about.
    pub subject: String,
    pub is_invoke: bool,
    pub request: Value,
}

/// The registrations, reads, outputs and invokes in a log, in order.
pub fn requests(log: &str) -> Result<Vec<Sent>> {
    let mut sent = Vec::new();
    for call in serde_json::Deserializer::from_str(log).into_iter::<Value>() {
        let call = call?;
        let text = |pointer| call.pointer(pointer).and_then(Value::as_str).unwrap_or("");
        let method = text("/method").strip_prefix("/pulumirpc.ResourceMonitor/");
        let subject = match method {
            Some("RegisterResource" | "ReadResource") => {
                format!("{} {}", text("/request/type"), text("/request/name"))
            }
            Some("RegisterResourceOutputs") => format!("outputs of {}", text("/request/urn")),
            Some("Invoke") => text("/request/tok").to_owned(),
            _ => continue,
        };
        sent.push(Sent {
            subject,
            is_invoke: method == Some("Invoke"),
            request: call["request"].clone(),
        });
    }
    Ok(sent)
}
