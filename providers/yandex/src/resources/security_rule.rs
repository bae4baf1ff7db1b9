//! The rules of a security group. The schema has a type for each direction, with the same fields.

use pulumi_provider::{Check, Field, Object};
use yandex_api::vpc::security_group_rule::{Direction, Target};
use yandex_api::vpc::security_group_rule_spec::{self as spec, Protocol};
use yandex_api::vpc::{CidrBlocks, PortRange, SecurityGroupRule, SecurityGroupRuleSpec};

use crate::rules::{self, Checked, Labels, non_empty, require};

const ANY: &str = "ANY";
/// What `pulumi-yandex` has for a port that is not set.
const NO_PORT: i64 = -1;

fn port(port: &i64) -> Checked {
    require((NO_PORT..=65535).contains(port), "must be from 0 to 65535")
}

fn ipv4_ranges(ranges: &[String]) -> Checked {
    ranges.iter().try_for_each(|it| rules::ipv4_range(it))
}

fn ipv6_ranges(ranges: &[String]) -> Checked {
    ranges.iter().try_for_each(|it| rules::ipv6_range(it))
}

macro_rules! rule {
    ($(#[$about:meta])* $direction:ident) => {
        #[derive(Object)]
        $(#[$about])*
        #[pulumi(check = $direction::check)]
        pub struct $direction {
            /// Its id. All of a group's rules get new ones when any changes.
            #[pulumi(read_only)]
            id: Option<String>,
            /// What it is for.
            #[pulumi(default, check = rules::description)]
            description: String,
            /// Its labels.
            #[pulumi(default, check = rules::wide_labels)]
            labels: Labels,
            /// `ANY`, or a protocol's name, such as `TCP`, `UDP` or `ICMP`.
            protocol: String,
            /// A single port. Without it or a range, the rule is for all ports.
            #[pulumi(default = -1, check = port)]
            port: i64,
            /// The first port of a range.
            #[pulumi(default = -1, check = port)]
            from_port: i64,
            /// The last port of a range.
            #[pulumi(default = -1, check = port)]
            to_port: i64,
            /// The other side, by its IPv4 ranges.
            #[pulumi(default, unordered, check = ipv4_ranges)]
            v4_cidr_blocks: Vec<String>,
            /// The other side, by its IPv6 ranges.
            #[pulumi(default, unordered, check = ipv6_ranges)]
            v6_cidr_blocks: Vec<String>,
            /// The other side, by its security group.
            security_group_id: Option<String>,
            /// The other side, by name: `self_security_group` or `loadbalancer_healthchecks`.
            predefined_target: Option<String>,
        }

        impl $direction {
            fn check(&self) -> Checked {
                let are_ports_valid = match (self.port, self.from_port, self.to_port) {
                    (_, NO_PORT, NO_PORT) => true,
                    (NO_PORT, from @ 0.., to) => from <= to,
                    _ => false,
                };
                let otherwise = "may have `port`, or else `fromPort` and a `toPort` that is no less";
                require(are_ports_valid, otherwise)?;
                let otherwise = "must name the other side in one way: by ranges, by \
                                 `securityGroupId` or by `predefinedTarget`";
                require(self.targets().count() == 1, otherwise)
            }

            fn targets(&self) -> impl Iterator<Item = spec::Target> {
                let ranges = CidrBlocks {
                    v4_cidr_blocks: self.v4_cidr_blocks.clone(),
                    v6_cidr_blocks: self.v6_cidr_blocks.clone(),
                };
                let targets = [
                    (ranges != CidrBlocks::default()).then_some(spec::Target::CidrBlocks(ranges)),
                    self.security_group_id.clone().map(spec::Target::SecurityGroupId),
                    self.predefined_target.clone().map(spec::Target::PredefinedTarget),
                ];
                targets.into_iter().flatten()
            }

            /// Spells each rule as it will be read back.
            pub fn normalize<T: Object>(check: &mut Check<T>, list: Field<T, Vec<Self>>) {
                for at in 0..check.len(list.clone()).unwrap_or(0) {
                    let rule = || list.clone().at(at);
                    let upper = |name: &str| Some(name.to_uppercase());
                    rules::normalize(check, rule().then(Self::PROTOCOL), upper);
                    let fields = [Self::PORT, Self::FROM_PORT, Self::TO_PORT].map(|it| rule().then(it));
                    if let [Some(NO_PORT), Some(from), Some(to)] = fields.clone().map(|it| check.get(it))
                        && from == to
                    {
                        for (field, port) in fields.into_iter().zip([from, NO_PORT, NO_PORT]) {
                            check.set(field, port);
                        }
                    }
                }
            }

            pub fn to_api(&self) -> SecurityGroupRuleSpec {
                let (from_port, to_port) = match self.port {
                    NO_PORT => (self.from_port, self.to_port),
                    port => (port, port),
                };
                let protocol = Some(self.protocol.clone()).filter(|name| name != ANY);
                SecurityGroupRuleSpec {
                    description: self.description.clone(),
                    labels: self.labels.clone(),
                    direction: Direction::$direction.into(),
                    ports: (from_port != NO_PORT).then_some(PortRange { from_port, to_port }),
                    protocol: protocol.map(Protocol::ProtocolName),
                    target: self.targets().next(),
                }
            }

            /// The rules of this direction.
            pub fn from_api(all: &[SecurityGroupRule]) -> Vec<Self> {
                let ours = all.iter().filter(|it| it.direction() == Direction::$direction);
                let rules = ours.cloned().map(|rule| {
                    let (port, from_port, to_port) = match rule.ports {
                        None => (NO_PORT, NO_PORT, NO_PORT),
                        Some(it) if it.from_port == it.to_port => (it.to_port, NO_PORT, NO_PORT),
                        Some(it) => (NO_PORT, it.from_port, it.to_port),
                    };
                    let (ranges, security_group_id, predefined_target) = match rule.target {
                        Some(Target::CidrBlocks(ranges)) => (ranges, None, None),
                        Some(Target::SecurityGroupId(id)) => (Default::default(), Some(id), None),
                        Some(Target::PredefinedTarget(it)) => (Default::default(), None, Some(it)),
                        None => Default::default(),
                    };
                    Self {
                        id: Some(rule.id),
                        description: rule.description,
                        labels: rule.labels,
                        protocol: non_empty(rule.protocol_name.to_uppercase()).unwrap_or(ANY.into()),
                        port,
                        from_port,
                        to_port,
                        v4_cidr_blocks: ranges.v4_cidr_blocks,
                        v6_cidr_blocks: ranges.v6_cidr_blocks,
                        security_group_id,
                        predefined_target,
                    }
                });
                rules.collect()
            }
        }
    };
}

rule! {
    /// Traffic that may come in.
    #[pulumi(token = "yandex:index/VpcSecurityGroupIngress:VpcSecurityGroupIngress")]
    Ingress
}

rule! {
    /// Traffic that may go out.
    #[pulumi(token = "yandex:index/VpcSecurityGroupEgress:VpcSecurityGroupEgress")]
    Egress
}
