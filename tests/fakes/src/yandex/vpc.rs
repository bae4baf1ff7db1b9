//! Networks, subnets and security groups.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ipnet::IpNet;
use regex_lite::Regex;
use tonic::Status;
use yandex_api::k8s::Cluster;
use yandex_api::vpc::security_group_rule::Target;
use yandex_api::vpc::security_group_rule_spec as spec;
use yandex_api::vpc::*;

use crate::yandex::cloud::{self, Cloud, Result, Work, ensure, not_found, now};
use crate::yandex::mask::{Mask, masked};

pub const REGION: &str = "ru-central1";
pub const ZONES: [&str; 3] = ["ru-central1-a", "ru-central1-b", "ru-central1-d"];

const PROTOCOLS: [(&str, i64); 5] = [
    ("ANY", 0),
    ("ICMP", 1),
    ("TCP", 6),
    ("UDP", 17),
    ("IPV6_ICMP", 58),
];

impl Cloud {
    pub fn create_network(&mut self, request: CreateNetworkRequest) -> Result<Work> {
        let network = Network {
            id: self.new_id("enp"),
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            default_security_group_id: self.new_id("enp"),
        };
        check_text(&network.name, &network.description, &network.labels, "-_")?;
        Ok(Work::Create(network.into()))
    }

    pub fn update_network(&mut self, request: UpdateNetworkRequest) -> Result<Work> {
        let mut network: Network = self.get(&request.network_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, network, request: name, description, labels);
        mask.finish()?;
        check_text(&network.name, &network.description, &network.labels, "-_")?;
        Ok(Work::Update(network.into()))
    }

    /// A network that is about to change its folder takes its subnets along.
    pub fn move_subnets_with(&mut self, network: &Network) {
        if (self.get::<Network>(&network.id)).is_ok_and(|it| it.folder_id != network.folder_id) {
            for resource in self.resources.values_mut() {
                if let crate::yandex::Resource::Subnet(subnet) = resource
                    && subnet.network_id == network.id
                {
                    subnet.folder_id = network.folder_id.clone();
                }
            }
        }
    }

    pub fn list_subnets(
        &mut self,
        request: ListNetworkSubnetsRequest,
    ) -> Result<ListNetworkSubnetsResponse> {
        let network: Network = self.get(&request.network_id)?;
        let all = self.subnets(&network.id).cloned().collect();
        let (subnets, next_page_token) = cloud::page(all, request.page_size, &request.page_token)?;
        Ok(ListNetworkSubnetsResponse {
            subnets,
            next_page_token,
        })
    }

    pub fn subnets(&self, network: &str) -> impl Iterator<Item = &Subnet> {
        (self.all::<Subnet>()).filter(move |subnet| subnet.network_id == network)
    }

    pub fn create_subnet(&mut self, request: CreateSubnetRequest) -> Result<Work> {
        let subnet = Subnet {
            id: self.new_id("e9b"),
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            network_id: request.network_id,
            zone_id: request.zone_id,
            v4_cidr_blocks: request.v4_cidr_blocks,
            v6_cidr_blocks: Vec::new(),
            route_table_id: request.route_table_id,
            // Empty options mean the same as none, and a client must take them so.
            dhcp_options: Some(request.dhcp_options.unwrap_or_default()),
        };
        self.check_subnet(&subnet)?;
        check_text(&subnet.name, &subnet.description, &subnet.labels, "-_")?;
        Ok(Work::Create(subnet.into()))
    }

    pub fn update_subnet(&mut self, request: UpdateSubnetRequest) -> Result<Work> {
        let mut subnet: Subnet = self.get(&request.subnet_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, subnet, request: name, description, labels);
        masked!(mask, subnet, request: route_table_id, dhcp_options, v4_cidr_blocks);
        mask.finish()?;
        self.check_subnet(&subnet)?;
        check_text(&subnet.name, &subnet.description, &subnet.labels, "-_")?;
        Ok(Work::Update(subnet.into()))
    }

    fn check_subnet(&self, subnet: &Subnet) -> Result<()> {
        if !ZONES.contains(&subnet.zone_id.as_str()) {
            return Err(not_found("Zone", &subnet.zone_id));
        }
        ensure(!subnet.v4_cidr_blocks.is_empty(), "v4_cidr_blocks is empty")?;
        let mut taken = self.ranges_in_use(&subnet.network_id, &subnet.id);
        (subnet.v4_cidr_blocks.iter()).try_for_each(|block| claim(&mut taken, block))
    }

    /// The ranges of a network's subnets and clusters, but for those of one resource.
    pub fn ranges_in_use(&self, network: &str, except: &str) -> Vec<IpNet> {
        let subnets = self.subnets(network).filter(|it| it.id != except);
        let clusters = (self.all::<Cluster>().filter(|it| it.network_id == network))
            .filter_map(|it| it.ip_allocation_policy.as_ref())
            .flat_map(|it| [&it.cluster_ipv4_cidr_block, &it.service_ipv4_cidr_block]);
        let blocks = subnets.flat_map(|it| &it.v4_cidr_blocks).chain(clusters);
        blocks.filter_map(|block| block.parse().ok()).collect()
    }

    pub fn create_group(&mut self, request: CreateSecurityGroupRequest) -> Result<Work> {
        let group = SecurityGroup {
            id: self.new_id("enp"),
            folder_id: request.folder_id,
            created_at: now(),
            name: request.name,
            description: request.description,
            labels: request.labels,
            network_id: request.network_id,
            rules: self.rules(request.rule_specs)?,
            ..Default::default()
        };
        check_text(&group.name, &group.description, &group.labels, r"-_./\@")?;
        Ok(Work::Create(group.into()))
    }

    pub fn update_group(&mut self, request: UpdateSecurityGroupRequest) -> Result<Work> {
        let mut group: SecurityGroup = self.get(&request.security_group_id)?;
        let mut mask = Mask::new(request.update_mask);
        masked!(mask, group, request: name, description, labels);
        if mask.has("rule_specs") {
            group.rules = self.rules(request.rule_specs)?;
        }
        mask.finish()?;
        check_text(&group.name, &group.description, &group.labels, r"-_./\@")?;
        Ok(Work::Update(group.into()))
    }

    /// Last first: the API promises no order, so a client must not count on one.
    fn rules(&mut self, specs: Vec<SecurityGroupRuleSpec>) -> Result<Vec<SecurityGroupRule>> {
        specs.into_iter().rev().map(|it| self.rule(it)).collect()
    }

    fn rule(&mut self, rule: SecurityGroupRuleSpec) -> Result<SecurityGroupRule> {
        ensure(rule.direction != 0, "a rule has no direction")?;
        let ports = rule.ports.unwrap_or_default();
        let in_order = [0, ports.from_port, ports.to_port, 65535].is_sorted();
        ensure(in_order, "a rule's ports are no range")?;
        let protocol = PROTOCOLS.iter().find(|known| match &rule.protocol {
            Some(spec::Protocol::ProtocolName(name)) => name.eq_ignore_ascii_case(known.0),
            Some(spec::Protocol::ProtocolNumber(number)) => *number == known.1,
            None => true,
        });
        let (name, number) = protocol.ok_or_else(|| Status::invalid_argument("bad protocol"))?;
        let target = match rule.target {
            Some(spec::Target::CidrBlocks(it)) => Target::CidrBlocks(it),
            Some(spec::Target::SecurityGroupId(it)) => Target::SecurityGroupId(it),
            Some(spec::Target::PredefinedTarget(it)) => Target::PredefinedTarget(it),
            None => return Err(Status::invalid_argument("a rule has no target")),
        };
        Ok(SecurityGroupRule {
            id: self.new_id("enp"),
            description: rule.description,
            labels: rule.labels,
            direction: rule.direction,
            ports: rule.ports,
            protocol_name: (*name).into(),
            protocol_number: *number,
            target: Some(target),
        })
    }
}

/// This service's descriptors carry no rules: its reference states them in prose. A label may have
/// lower-case letters, digits and `marks`.
fn check_text(
    name: &str,
    description: &str,
    labels: &BTreeMap<String, String>,
    marks: &str,
) -> Result<()> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?i:[a-z]([-\w]{0,61}[a-z\d])?)?$").expect("our own pattern")
    });
    ensure(NAME.is_match(name), "the name is not valid")?;
    let length = description.chars().count();
    ensure(length <= 256, "the description is too long")?;
    let is_allowed = |c| matches!(c, 'a'..='z' | '0'..='9') || marks.contains(c);
    let mut texts = labels.keys().chain(labels.values());
    let are_valid = labels.len() <= 64
        && texts.all(|text| text.len() <= 63 && text.chars().all(is_allowed))
        && (labels.keys()).all(|key| key.starts_with(|c: char| c.is_ascii_lowercase()));
    ensure(are_valid, "the labels are not valid")
}

/// Adds a range to those that are taken, unless it meets one of them.
pub fn claim(taken: &mut Vec<IpNet>, block: &str) -> Result<()> {
    let range = block.parse::<IpNet>().ok().filter(|it| it.trunc() == *it);
    let range = range.ok_or_else(|| Status::invalid_argument(format!("bad range {block:?}")))?;
    if let Some(other) = (taken.iter()).find(|it| it.contains(&range) || range.contains(*it)) {
        let text = format!("{range} overlaps with {other}");
        return Err(Status::invalid_argument(text));
    }
    taken.push(range);
    Ok(())
}
