//! How each collection's resources change, where the Discovery documents do not show it.
//!
//! Without a rule, a property changes through the collection's `patch` or `update`, or else its
//! `setX`. The facts come from the documents' prose, gcloud, and Google's Terraform provider.

use std::net::Ipv4Addr;

use Rule::*;
use pulumi_provider::Value;

/// One fact about a collection. Its paths have the SDK's names, and spaces between them.
pub enum Rule {
    /// A resource holds data, an address or reserved capacity, which a replacement would lose.
    Stateful,
    /// Compute names a resource with a number.
    Numbered,
    /// There is evidence that nothing changes these paths in place.
    Immutable(&'static str),
    /// The update method changes only these paths.
    UpdatesOnly(&'static str),
    /// The update method does not change these paths.
    UpdatesAllBut(&'static str),
    /// The update method needs a request for each of these paths.
    Separately(&'static str),
    /// The update method needs this path's value whenever the request has its parent.
    AlsoSends(&'static str),
    /// The first path is removed by clearing the second.
    ClearedBy(&'static str, &'static str),
    /// A change at these paths may restart the resource.
    Restarts(&'static str),
    /// A method takes these paths, each written `path:argument` if the argument has another name.
    /// Of several methods, the one with the resource's scope is used.
    Setter(&'static str, &'static str),
    /// This path changes in place only from an old value to a new one that passes the test.
    OnlyIf(&'static str, fn(&Value, &Value) -> bool),
    /// A list changes item by item.
    Items(List),
}

/// A top-level list whose items have identities, and may not all be the program's.
pub struct List {
    pub name: &'static str,
    /// The fields that identify an item, unless items are links.
    pub keys: &'static str,
    /// The end of the names of its methods `add…`, `patch…` and `remove…`. Without one, the update
    /// method takes the whole list.
    pub noun: &'static str,
    /// Whether other things add items as a matter of course, so that those are not drift.
    pub is_shared: bool,
    /// Whether new items are added before old ones are removed. Some lists have room for only one.
    pub adds_first: bool,
    /// The first `priority` of the rules that Compute makes itself and never removes.
    pub reserved: i64,
}

#[rustfmt::skip]
const fn list(name: &'static str, keys: &'static str, noun: &'static str) -> List {
    List { name, keys, noun, is_shared: false, adds_first: false, reserved: i64::MAX }
}

/// Collections, and rules for each of them. A rule about what a document lacks has no effect.
#[rustfmt::skip]
pub static RULES: &[(&str, &[Rule])] = &[
    // Machines
    ("instances", &[
        Stateful,
        Immutable("disks[0].initializeParams.sourceImage disks[0].initializeParams.sourceSnapshot sourceMachineImage"),
        UpdatesOnly("advancedMachineFeatures canIpForward deletionProtection description disks displayDevice \
            guestAccelerators machineType metadata minCpuPlatform networkInterfaces networkPerformanceConfig \
            partnerMetadata reservationAffinity scheduling serviceAccounts shieldedInstanceConfig \
            shieldedInstanceIntegrityPolicy tags"),
        UpdatesAllBut("disks[*].initializeParams"),
        Restarts("advancedMachineFeatures disks[0].source displayDevice guestAccelerators machineType minCpuPlatform \
            networkInterfaces networkPerformanceConfig reservationAffinity scheduling serviceAccounts shieldedInstanceConfig"),
        Items(List { is_shared: true, ..list("disks", "deviceName source", "") }),
        Items(list("networkInterfaces", "network subnetwork networkAttachment", "")),
        OnlyIf("networkInterfaces", |old, new| old.as_list().map(<[_]>::len) == new.as_list().map(<[_]>::len)),
    ]),
    ("instanceGroupManagers regionInstanceGroupManagers", &[
        Stateful,
        Immutable("distributionPolicy.zones targetSizePolicy.mode"),
        Setter("resize", "targetSize:size"),
        Setter("instanceGroups.setNamedPorts regionInstanceGroups.setNamedPorts", "namedPorts"),
    ]),
    ("nodeGroups", &[Stateful, Setter("setNodeTemplate", "nodeTemplate")]),
    ("reservations", &[
        Stateful,
        Immutable("description specificReservation.instanceProperties specificReservationRequired"),
        UpdatesOnly(RESERVATION_UPDATES),
        Separately(RESERVATION_UPDATES),
        AlsoSends("shareSettings.shareType"),
        ClearedBy("deleteAfterDuration", "deleteAtTime"),
        Setter("resize", "specificReservation.count:specificSkuCount"),
    ]),
    ("futureReservations", &[Stateful, Immutable("aggregateReservation shareSettings.shareType")]),
    ("regionCommitments", &[Stateful, UpdatesOnly("autoRenew plan")]),
    ("resourcePolicies", &[Immutable("groupPlacementPolicy.gpuTopology groupPlacementPolicy.tpuTopology workloadPolicy")]),

    // Storage
    ("disks regionDisks", &[
        Stateful,
        Immutable("physicalBlockSizeBytes replicaZones sourceDisk sourceImage sourceInstantSnapshot sourceSnapshot \
            sourceStorageObject storagePool type"),
        UpdatesOnly("accessMode architecture licenseCodes licenses provisionedIops provisionedThroughput"),
        Separately("accessMode architecture licenseCodes licenses"),
        Setter("resize", "sizeGb"),
        OnlyIf("sizeGb", |old, new| number(old) < number(new)),
    ]),
    ("disks regionDisks instances", &[Items(List { is_shared: true, ..list("resourcePolicies", "", "ResourcePolicies") })]),
    ("images", &[
        Stateful,
        Immutable("rawDisk sourceDisk sourceImage sourceSnapshot"),
        UpdatesOnly("architecture description family"),
    ]),
    ("snapshots regionSnapshots", &[Stateful, Immutable("sourceDisk sourceInstantSnapshot")]),
    ("instantSnapshots regionInstantSnapshots", &[Stateful, Immutable("sourceDisk")]),
    ("machineImages", &[Stateful, Immutable("sourceInstance")]),
    ("snapshotGroups instantSnapshotGroups regionInstantSnapshotGroups", &[Stateful]),
    ("storagePools", &[
        Stateful,
        Immutable("capacityProvisioningType performanceProvisioningType storagePoolType"),
        UpdatesOnly("labels poolProvisionedCapacityGb poolProvisionedIops poolProvisionedThroughput"),
    ]),

    // Networks
    ("addresses globalAddresses", &[Stateful, Immutable("address addressType ipVersion network prefixLength subnetwork")]),
    ("networks", &[
        Stateful,
        UpdatesOnly("enableUlaInternalIpv6 mtu networkFirewallPolicyEnforcementOrder routingConfig"),
        Separately("enableUlaInternalIpv6 mtu"),
        Setter("switchToCustomMode", "autoCreateSubnetworks"),
        OnlyIf("autoCreateSubnetworks", |old, new| (old.as_bool(), new.as_bool()) == (Some(true), Some(false))),
    ]),
    ("subnetworks", &[
        Stateful,
        Immutable("ipCidrRange resolveSubnetMask"),
        UpdatesOnly("allowSubnetCidrRoutesOverlap enableFlowLogs ipCollection ipv6AccessType ipv6NetworkTier logConfig \
            privateIpv6GoogleAccess purpose role secondaryIpRanges stackType"),
        Separately("logConfig purpose role secondaryIpRanges"),
        Setter("setPrivateIpGoogleAccess", "privateIpGoogleAccess"),
        Setter("expandIpCidrRange", "ipCidrRange"),
        OnlyIf("ipCidrRange", |old, new| widens(old, new) == Some(true)),
    ]),
    ("publicAdvertisedPrefixes", &[Stateful, Immutable("ipCidrRange"), UpdatesAllBut("dnsVerificationIp ipv6AccessType pdpScope")]),
    ("publicDelegatedPrefixes globalPublicDelegatedPrefixes", &[
        Stateful,
        Immutable("ipCidrRange"),
        UpdatesAllBut("allocatablePrefixLength isLiveMigration mode parentPrefix"),
    ]),
    ("interconnects", &[Stateful, Immutable("customerName interconnectType linkType remoteLocation requestedFeatures")]),
    ("interconnectAttachments", &[
        Stateful,
        Immutable("edgeAvailabilityDomain encryption interconnect router type"),
        UpdatesAllBut("candidateCloudRouterIpAddress candidateCloudRouterIpv6Address candidateCustomerRouterIpAddress \
            candidateCustomerRouterIpv6Address candidateSubnets ipsecInternalAddresses subnetLength vlanTag8021q"),
    ]),
    ("vpnGateways", &[Stateful, Immutable("gatewayIpVersion network stackType")]),
    ("routers", &[Stateful, Immutable("encryptedInterconnectRouter nccGateway network")]),
    ("networkAttachments", &[Immutable("connectionPreference")]),
    ("packetMirrorings", &[Immutable("description network")]),
    ("serviceAttachments", &[Immutable("domainNames"), AlsoSends("enableProxyProtocol")]),

    // Firewalls and policies
    ("firewalls", &[Immutable("direction network")]),
    ("firewallPolicies networkFirewallPolicies regionNetworkFirewallPolicies", &[
        Immutable("displayName policyType shortName"),
        Items(List { reserved: 2147483644, ..list("rules", "priority", "") }),
        Items(ASSOCIATIONS),
    ]),
    ("securityPolicies regionSecurityPolicies organizationSecurityPolicies", &[
        Items(List { adds_first: true, reserved: 2147483647, ..list("rules", "priority", "Rule") }),
    ]),
    ("organizationSecurityPolicies", &[Immutable("displayName shortName"), Items(ASSOCIATIONS)]),
    ("firewallPolicies organizationSecurityPolicies", &[Numbered, Setter("move", "parentId")]),

    // Load balancers
    ("forwardingRules globalForwardingRules", &[
        Stateful,
        Immutable("allPorts backendService ipAddress ipAddresses ipProtocol ipVersion network portRange ports subnetwork"),
        Separately("allowPscGlobalAccess"),
    ]),
    ("forwardingRules", &[UpdatesOnly("allowGlobalAccess allowPscGlobalAccess networkTier")]),
    ("globalForwardingRules", &[UpdatesOnly("allowGlobalAccess allowPscGlobalAccess networkTier loadBalancingScheme \
        externalManagedBackendBucketMigrationState externalManagedBackendBucketMigrationTestingPercentage")]),
    ("backendServices regionBackendServices", &[
        Immutable("dynamicForwarding.forwardProxy.enabled dynamicForwarding.ipPortSelection.enabled haPolicy.fastIPMove"),
    ]),
    ("regionBackendServices", &[Immutable("loadBalancingScheme network")]),
    ("regionHealthSources", &[Immutable("sourceType")]),
    ("sslPolicies regionSslPolicies targetHttpsProxies regionTargetHttpsProxies", &[Immutable("description")]),
    ("targetGrpcProxies", &[Immutable("urlMap validateForProxyless")]),
    ("targetHttpProxies", &[UpdatesAllBut("urlMap")]),
    ("targetHttpsProxies", &[UpdatesAllBut("certificateMap quicOverride sslCertificates sslPolicy urlMap")]),
    ("regionTargetHttpsProxies", &[UpdatesAllBut("sslCertificates urlMap"), Separately("serverTlsPolicy sslPolicy")]),
    ("targetSslProxies targetTcpProxies", &[Setter("setBackendService", "service")]),
    ("targetPools", &[
        Items(List { is_shared: true, adds_first: true, ..list("instances", "", "Instance") }),
        Items(list("healthChecks", "", "HealthCheck")),
        Setter("setBackup", "backupPool:target failoverRatio"),
    ]),
];

const RESERVATION_UPDATES: &str = "deleteAfterDuration deleteAtTime enableEmergentMaintenance \
    reservationSharingPolicy.serviceShareType schedulingType shareSettings.projectMap.* \
    shareSettings.projects";

const ASSOCIATIONS: List = List {
    is_shared: true,
    ..list(
        "associations",
        "name attachmentId attachmentTarget",
        "Association",
    )
};

fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

/// Whether the new IPv4 range holds the old one and more.
fn widens(old: &Value, new: &Value) -> Option<bool> {
    let range = |value: &Value| {
        let (address, length) = value.as_str()?.split_once('/')?;
        let address = address.parse::<Ipv4Addr>().ok()?.to_bits();
        Some((address, length.parse::<u32>().ok()?))
    };
    let (old, new) = (range(old)?, range(new)?);
    Some(new.1 < old.1 && (old.0 ^ new.0).leading_zeros() >= new.1)
}
