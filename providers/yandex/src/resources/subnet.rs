//! `VpcSubnet`.

use pulumi_provider::{Check, Diff, Object, Operation, Resource, Result};
use yandex_api::vpc;

use crate::cloud::{Cloud, NO_ZONE};
use crate::life_cycle::{self, Managed, Mask, managed};
use crate::rules::{self, Checked, Labels, non_empty};
use crate::times;

#[derive(Object)]
pub struct Args {
    /// Its name, which is unique in its folder.
    #[pulumi(auto_name(max = 63), check = rules::vpc_name)]
    name: String,
    /// What it is for.
    #[pulumi(default, check = rules::description)]
    description: String,
    /// Its labels.
    #[pulumi(default, check = rules::labels)]
    labels: Labels,
    /// Its folder: the provider's, unless set. A change moves it.
    #[pulumi(computed)]
    folder_id: Option<String>,
    /// Its network.
    #[pulumi(replace)]
    network_id: String,
    /// Its zone: the provider's, unless set.
    #[pulumi(computed, replace)]
    zone: Option<String>,
    /// Its IPv4 ranges, which overlap no others of the network.
    #[pulumi(check = ranges)]
    v4_cidr_blocks: Vec<String>,
    /// The table of its static routes.
    route_table_id: Option<String>,
    /// What DHCP tells its machines.
    dhcp_options: Option<DhcpOptions>,
}

/// What DHCP tells the machines of a subnet.
#[derive(Object)]
#[pulumi(token = "yandex:index/VpcSubnetDhcpOptions:VpcSubnetDhcpOptions")]
struct DhcpOptions {
    /// The domain to search.
    domain_name: Option<String>,
    /// The addresses of DNS servers.
    #[pulumi(default)]
    domain_name_servers: Vec<String>,
    /// The addresses of time servers.
    #[pulumi(default)]
    ntp_servers: Vec<String>,
}

impl From<DhcpOptions> for vpc::DhcpOptions {
    fn from(options: DhcpOptions) -> Self {
        vpc::DhcpOptions {
            domain_name: options.domain_name.unwrap_or_default(),
            domain_name_servers: options.domain_name_servers,
            ntp_servers: options.ntp_servers,
        }
    }
}

fn ranges(ranges: &[String]) -> Checked {
    let is_few = (1..=1000).contains(&ranges.len());
    rules::require(is_few, "must have from 1 to 1000 ranges")?;
    for (at, range) in ranges.iter().enumerate() {
        rules::ipv4_range(range)?;
        if let Some(other) = ranges[..at].iter().find(|it| rules::overlap(it, range)) {
            return Err(format!("has {other} and {range}, which overlap"));
        }
    }
    Ok(())
}

/// A range of a network's addresses, in one zone. Import one by its id.
#[derive(Object)]
#[pulumi(token = "yandex:index/vpcSubnet:VpcSubnet")]
pub struct VpcSubnet {
    #[pulumi(flatten)]
    args: Args,
    /// When it was created.
    #[pulumi(stable)]
    created_at: String,
    /// Its IPv6 ranges.
    #[pulumi(stable)]
    v6_cidr_blocks: Vec<String>,
}

impl Managed for VpcSubnet {
    type Remote = vpc::Subnet;

    async fn describe(_: &Operation<Self>, subnet: vpc::Subnet) -> Result<Self> {
        let options = (subnet.dhcp_options).filter(|it| *it != vpc::DhcpOptions::default());
        Ok(VpcSubnet {
            args: Args {
                name: subnet.name,
                description: subnet.description,
                labels: subnet.labels,
                folder_id: Some(subnet.folder_id),
                network_id: subnet.network_id,
                zone: Some(subnet.zone_id),
                v4_cidr_blocks: subnet.v4_cidr_blocks,
                route_table_id: non_empty(subnet.route_table_id),
                dhcp_options: options.map(|it| DhcpOptions {
                    domain_name: non_empty(it.domain_name),
                    domain_name_servers: it.domain_name_servers,
                    ntp_servers: it.ntp_servers,
                }),
            },
            created_at: times::timestamp(subnet.created_at),
            v6_cidr_blocks: subnet.v6_cidr_blocks,
        })
    }

    fn folder(&self) -> Option<&str> {
        self.args.folder_id.as_deref()
    }
}

impl Resource for VpcSubnet {
    type Inputs = Args;

    managed!(minutes = 5);

    fn check(cloud: &Cloud, check: &mut Check<Args>) {
        rules::fix_auto_name(check, Args::NAME, rules::vpc_name);
        rules::require_folder(cloud, check, Args::NAME, Args::FOLDER_ID);
        if cloud.zone.is_none() && check.old(Args::NAME).is_none() && !check.is_set(Args::ZONE) {
            check.fail(Args::ZONE, NO_ZONE);
        }
    }

    fn diff(diff: &mut Diff<Self>) {
        // A network cannot have a range twice, even for a moment.
        let [old, new] = [
            diff.old(Args::V4_CIDR_BLOCKS),
            diff.new(Args::V4_CIDR_BLOCKS),
        ]
        .map(Option::unwrap_or_default);
        let is_reused = |range: &String| old.iter().any(|old| rules::overlap(old, range));
        if !diff.changed(Args::NETWORK_ID) && new.iter().any(is_reused) {
            diff.delete_before_replace(true);
        }
    }

    async fn create(op: Operation<Self>, args: Args) -> Result<(String, Self)> {
        let request = vpc::CreateSubnetRequest {
            folder_id: op.client().folder_or(args.folder_id)?,
            name: args.name,
            description: args.description,
            labels: args.labels,
            network_id: args.network_id,
            zone_id: op.client().zone_or(args.zone)?,
            v4_cidr_blocks: args.v4_cidr_blocks,
            route_table_id: args.route_table_id.unwrap_or_default(),
            dhcp_options: args.dhcp_options.map(Into::into),
        };
        life_cycle::create(&op, request).await
    }

    async fn update(op: Operation<Self>, mut args: Args) -> Result<Self> {
        let folder = args.folder_id.take_if(|_| op.changed(Args::FOLDER_ID));
        let state = Mask::new(&op)
            .with("name", Args::NAME)
            .with("description", Args::DESCRIPTION)
            .with("labels", Args::LABELS)
            .with("route_table_id", Args::ROUTE_TABLE_ID)
            .with("dhcp_options", Args::DHCP_OPTIONS)
            .with("v4_cidr_blocks", Args::V4_CIDR_BLOCKS)
            .update(|subnet_id, update_mask| vpc::UpdateSubnetRequest {
                subnet_id,
                update_mask,
                name: args.name,
                description: args.description,
                labels: args.labels,
                route_table_id: args.route_table_id.unwrap_or_default(),
                dhcp_options: args.dhcp_options.map(Into::into),
                v4_cidr_blocks: args.v4_cidr_blocks,
            })
            .await?;
        let request = |subnet_id, destination_folder_id| vpc::MoveSubnetRequest {
            subnet_id,
            destination_folder_id,
        };
        life_cycle::move_to(&op, state, folder, request).await
    }
}
