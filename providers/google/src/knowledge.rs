//! What the Discovery documents say only in prose, or not at all.

use Fact::*;

/// Something about a property, or about a whole schema. Paths use the SDK's names.
#[derive(Debug, PartialEq)]
pub enum Fact {
    /// It is an input, though its description says otherwise.
    Settable,
    /// It is a secret, whether or not the program says so.
    Secret,
    /// A program must give it.
    Required,
    /// No method changes it.
    Fixed,
    /// Compute may rewrite it when another property changes.
    Derived,
    /// Leaving it out is the same as giving this JSON.
    Usual(&'static str),
    /// It must match this regular expression, which the words describe.
    Pattern(&'static str, &'static str),
    /// It cannot be given together with this sibling.
    Excludes(&'static str),
    /// The list holds one item at most.
    AtMostOne,
    /// Exactly one item of the list lacks this field.
    OneLacks(&'static str),
    /// The resource's update method changes only what is at or below these paths.
    UpdatesOnly(&'static [&'static str]),
    /// The resource's update method takes one path a request, in its parameter `paths`.
    OnePathAtATime,
    /// A method of its own changes what is at `path`, and takes it as `argument`. Of `methods`, the
    /// first that has the resource's scope is used; one without a collection is the resource's own.
    Method {
        path: &'static str,
        methods: &'static [&'static str],
        argument: &'static str,
    },
}

/// The rule for a `name` that has no pattern, and whose description cites the RFC.
pub const RFC_1035: Fact = Pattern(
    "[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?",
    "1 to 63 lowercase letters, digits and hyphens, with a letter first and no hyphen last",
);

/// A schema's name, a property's name or "" for the schema itself, and a fact. A row about
/// something that a document lacks has no effect.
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
    ("InstanceGroupManager", "", Method { path: "targetSize", methods: &["resize"], argument: "size" }),
    ("InstanceGroupManager", "", Method {
        path: "namedPorts",
        methods: &["instanceGroups.setNamedPorts", "regionInstanceGroups.setNamedPorts"],
        argument: "namedPorts",
    }),
    ("DistributionPolicy", "zones", Fixed),

    ("NodeTemplate", "nodeTypeFlexibility", Excludes("nodeType")),
    ("NodeTemplate", "cpuOvercommitType", Usual(r#""NONE""#)),
    ("ServerBinding", "type", Usual(r#""RESTART_NODE_ON_ANY_SERVER""#)),

    ("Reservation", "", Method { path: "specificReservation.count", methods: &["resize"], argument: "specificSkuCount" }),
    ("Reservation", "", UpdatesOnly(&["shareSettings.projectMap", "shareSettings.projects", "reservationSharingPolicy"])),
    ("Reservation", "", OnePathAtATime),
    ("Reservation", "specificReservationRequired", Usual("false")),
    ("ShareSettings", "shareType", Usual(r#""LOCAL""#)),

    ("Network", "", UpdatesOnly(&["routingConfig", "mtu", "networkFirewallPolicyEnforcementOrder"])),
    ("Subnetwork", "", Method { path: "privateIpGoogleAccess", methods: &["setPrivateIpGoogleAccess"], argument: "privateIpGoogleAccess" }),
    ("Firewall", "network", Fixed),
    ("Router", "network", Fixed),
    ("ForwardingRule", "", UpdatesOnly(&["networkTier", "allowGlobalAccess", "allowPscGlobalAccess"])),
    ("SecurityPolicy", "rules", Fixed),

    ("AttachedDisk", "initializeParams", Fixed),
    ("Disk", "", Method { path: "sizeGb", methods: &["resize"], argument: "sizeGb" }),
    ("Disk", "", UpdatesOnly(&["provisionedIops", "provisionedThroughput", "accessMode"])),
    ("Image", "", UpdatesOnly(&["family", "description", "architecture"])),
    ("StoragePool", "", UpdatesOnly(&["poolProvisionedCapacityGb", "poolProvisionedIops", "poolProvisionedThroughput"])),
    ("Commitment", "", UpdatesOnly(&["autoRenew", "plan"])),

    ("AWSV4Signature", "accessKey", Secret),
    ("BackendServiceIAP", "oauth2ClientSecret", Secret),
    ("CustomerEncryptionKey", "rawKey", Secret),
    ("CustomerEncryptionKey", "rsaEncryptedKey", Secret),
    ("RouterMd5AuthenticationKey", "key", Secret),
    ("SslCertificate", "privateKey", Secret),
    ("SslCertificateSelfManagedSslCertificate", "privateKey", Secret),
    ("VpnTunnel", "sharedSecret", Secret),
];
