//! What the Discovery documents say of properties only in prose, or not at all.

use Fact::*;

/// Something that is true of a property.
#[derive(Debug, PartialEq)]
pub enum Fact {
    /// It is an input, though its description says otherwise.
    Settable,
    /// It is a secret, whether or not the program says so.
    Secret,
    /// A program must give it.
    Required,
    /// A reply never has it.
    WriteOnly,
    /// Compute may set or rewrite it on its own, which is not drift unless a program gives it.
    Derived,
    /// Leaving it out is the same as giving this JSON.
    DefaultsTo(&'static str),
    /// It must match this regular expression, which the words describe.
    Pattern(&'static str, &'static str),
    /// It cannot be given together with this sibling.
    Excludes(&'static str),
    /// The list holds one item at most.
    AtMostOne,
    /// Exactly one item of the list lacks this field.
    OneLacks(&'static str),
}

/// The rule for a `name` that has no pattern, and whose description cites the RFC.
pub const RFC_1035: Fact = Pattern(
    "[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?",
    "1 to 63 lowercase letters, digits and hyphens, with a letter first and no hyphen last",
);

/// A schema, a property and a fact. A row about something that a document lacks has no effect.
#[rustfmt::skip]
pub static FACTS: &[(&str, &str, Fact)] = &[
    ("InstanceGroupManager", "targetSize", Required),
    ("InstanceGroupManager", "autoHealingPolicies", AtMostOne),
    ("InstanceGroupManager", "versions", OneLacks("targetSize")),
    ("InstanceGroupManager", "versions", Derived),
    ("InstanceGroupManager", "instanceTemplate", Derived),
    ("InstanceGroupManager", "namedPorts", Settable),
    ("InstanceGroupManager", "baseInstanceName", Pattern(
        r"[a-z](?:[-a-z0-9]{0,57}|[-a-z0-9]{0,51}-#{1,10}(?:\[[0-9]{1,10}\])?)",
        "1 to 58 lowercase letters, digits and hyphens, with a letter first; it may end as `-###`",
    )),

    ("NodeTemplate", "nodeTypeFlexibility", Excludes("nodeType")),
    ("NodeTemplate", "cpuOvercommitType", DefaultsTo(r#""NONE""#)),
    ("ServerBinding", "type", DefaultsTo(r#""RESTART_NODE_ON_ANY_SERVER""#)),

    ("Reservation", "deleteAfterDuration", WriteOnly),
    ("Reservation", "deleteAtTime", Derived),
    ("Reservation", "specificReservationRequired", DefaultsTo("false")),
    ("ShareSettings", "shareType", DefaultsTo(r#""LOCAL""#)),

    ("AccessConfig", "natIP", Derived),
    ("NetworkInterface", "networkIP", Derived),
    ("AttachedDisk", "diskSizeGb", Derived),
    ("Disk", "architecture", Derived),
    ("Disk", "licenseCodes", Derived),
    ("Disk", "licenses", Derived),

    ("FirewallPolicy", "parent", Derived),
    ("SecurityPolicy", "parent", Derived),
    ("Firewall", "direction", DefaultsTo(r#""INGRESS""#)),
    ("Network", "enableUlaInternalIpv6", DefaultsTo("false")),
    ("Subnetwork", "secondaryIpRanges", DefaultsTo("[]")),

    ("AWSV4Signature", "accessKey", Secret),
    ("BackendServiceIAP", "oauth2ClientSecret", Secret),
    ("CustomerEncryptionKey", "rawKey", Secret),
    ("CustomerEncryptionKey", "rsaEncryptedKey", Secret),
    ("RouterMd5AuthenticationKey", "key", Secret),
    ("SslCertificate", "privateKey", Secret),
    ("SslCertificateSelfManagedSslCertificate", "privateKey", Secret),
    ("VpnTunnel", "sharedSecret", Secret),
];
