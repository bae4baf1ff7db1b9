//! A component: some servers behind a load balancer.

use pulumi::prelude::*;
use pulumi_acme::types::Size;
use pulumi_acme::{LoadBalancer, Server};

/// How much traffic a service is made for.
#[derive(Clone, Copy, pulumi::Enum)]
pub enum Tier {
    /// For trying things out.
    Trial,
    /// For customers.
    Production,
}

/// How a service reaches its database.
#[derive(pulumi::Object)]
pub struct Connection {
    /// The database's host name.
    pub host: Output<String>,
    /// The password of its user `admin`.
    #[pulumi(secret)]
    pub password: Output<String>,
}

#[derive(pulumi::Object)]
pub struct ServiceArgs {
    /// Its database.
    pub database: Connection,
    /// How many servers it has. This decides which resources there are, so it is no output.
    #[pulumi(default = 2)]
    pub replicas: u8,
    /// How large its servers are.
    #[pulumi(default = Tier::Trial)]
    pub tier: Tier,
    /// What its pages say at the top.
    pub banner: Option<Output<String>>,
}

/// Servers behind a load balancer.
#[derive(Component)]
#[pulumi(token = "web:index:Service")]
pub struct Service {
    /// Where it answers.
    pub url: Output<String>,
    /// What its servers connect to.
    pub database_url: Output<String>,
    /// Its load balancer.
    pub balancer: Output<LoadBalancer>,
}

impl Construct for Service {
    type Args = ServiceArgs;

    fn construct(ctx: &Context, args: ServiceArgs) -> Result<Service> {
        if args.replicas == 0 {
            return Err("`replicas` must be at least 1".into());
        }
        let Connection { host, password } = args.database;
        let database_url = pulumi::format!("postgres://admin:{password}@{host}/");
        let mut environment = map! { "DATABASE_URL" => &database_url };
        if let Some(banner) = args.banner {
            environment.insert("BANNER", banner);
        }
        let size = match args.tier {
            Tier::Trial => Size::Small,
            Tier::Production => Size::Large,
        };

        // The context puts the service's name first, so in `store` these are `store-server1` and so on.
        let addresses = (1..=args.replicas).map(|number| {
            let server = Server::builder()
                .size(&size)
                .environment(&environment)
                .register(ctx, format!("server{number}"));
            server.ip_address()
        });
        let balancer = new!(LoadBalancer {
            backends: [for address in addresses => { address, port: 8080 }],
        })
        .register(ctx, "balancer");

        Ok(Service {
            url: pulumi::format!("https://{}/", balancer.hostname()),
            database_url,
            balancer: Output::new(balancer),
        })
    }
}

#[derive(pulumi::Object)]
pub struct PageArgs {
    /// The page's path, without the first slash.
    pub path: Output<String>,
}

#[derive(pulumi::Outputs)]
pub struct Page {
    /// Its whole address.
    pub url: Output<String>,
}

#[pulumi::methods]
impl Service {
    /// Finds one of its pages.
    pub fn page(&self, args: PageArgs) -> Page {
        Page {
            url: pulumi::format!("{}{}", self.url, args.path),
        }
    }
}
