//! Written against release 0.1, with every attribute of every derive in every place that takes it.
//! It must compile, and mean the same, in every later release: never edit it.

pub mod components {
    use pulumi::prelude::*;

    #[derive(pulumi::Enum)]
    #[pulumi(token = "dynamic:web:Plan")]
    pub enum Tier {
        FreeTrial,
        #[pulumi(rename = "PAID")]
        Paid,
    }

    #[derive(pulumi::Object)]
    #[pulumi(token = "dynamic:web:Path")]
    pub struct Route {
        url_path: String,
    }

    #[derive(pulumi::Object)]
    pub struct SiteArgs {
        #[pulumi(rename = "host")]
        domain: Output<String>,
        #[pulumi(default = Tier::FreeTrial)]
        tier: Output<Tier>,
        #[pulumi(default)]
        routes: Vec<Route>,
        #[pulumi(secret, deprecated = "Use a role.")]
        api_key: Option<Output<String>>,
        #[pulumi(unrecorded)]
        peer: Option<Output<String>>,
    }

    #[derive(Component)]
    #[pulumi(token = "dynamic:web:Site", alias = "old:a:Site", alias = "old:b:Site")]
    pub struct Site {
        #[pulumi(rename = "address", deprecated = "Use `page`.")]
        url: Output<String>,
        #[pulumi(secret)]
        admin_key: Output<Option<String>>,
    }

    impl Construct for Site {
        type Args = SiteArgs;

        fn construct(ctx: &Context, args: SiteArgs) -> Result<Site> {
            let paths = Vec::from_iter(args.routes.into_iter().map(|route| route.url_path));
            Resource::custom("cloud:index:Bucket")
                .set("tier", &args.tier)
                .set("peer", &args.peer)
                .set("paths", paths)
                .register(ctx, "eu-files");
            let url = pulumi::format!("https://{}", args.domain);
            let admin_key = Output::new(args.api_key);
            Ok(Site { url, admin_key })
        }
    }

    #[derive(pulumi::Outputs)]
    #[pulumi(token = "dynamic:web:Link")]
    pub struct Page {
        #[pulumi(secret, rename = "href", deprecated = "It expires.")]
        signed_url: Output<String>,
    }

    #[pulumi::methods]
    impl Site {
        pub fn signed_page(&self, route: Route) -> Page {
            let signed_url = pulumi::format!("{}{}", self.url, route.url_path);
            Page { signed_url }
        }
    }

    #[derive(pulumi::Config)]
    #[pulumi(token = "dynamic:web:Settings")]
    struct Settings {
        #[pulumi(rename = "host")]
        domain: String,
        #[pulumi(default = "/")]
        first_path: String,
        #[pulumi(default)]
        suffix: String,
        #[pulumi(secret)]
        api_key: Output<String>,
    }

    pub async fn program(ctx: Context) -> Result<()> {
        let settings: Settings = ctx.config().load()?;
        let site = Site::builder()
            .domain(settings.domain + &settings.suffix)
            .routes([Route::builder().url_path(settings.first_path)])
            .api_key(settings.api_key)
            .peer("other")
            .register(&ctx, "shop");
        let url_path = "/cart".into();
        ctx.export_all(&site.signed_page(Route { url_path }));
        Ok(())
    }
}

pub mod resources {
    use pulumi_provider::dynamic::{self, Declare};
    use pulumi_provider::{Components, Enum, Object, Operation, Package, Resource, Result, Secret};

    #[derive(Enum)]
    #[pulumi(token = "store:Medium", rename_all = "snake_case")]
    enum Snake {
        SolidState,
        #[pulumi(rename = "hdd", deprecated = "It is slow.")]
        Spinning,
        #[pulumi(other)]
        Other(String),
    }

    #[derive(Enum)]
    #[pulumi(rename_all = "SCREAMING_SNAKE_CASE")]
    enum Screaming {
        ReadOnly,
    }

    #[derive(Enum)]
    #[pulumi(rename_all = "kebab-case")]
    enum Kebab {
        ReadOnly,
    }

    #[derive(Enum)]
    #[pulumi(rename_all = "camelCase")]
    enum Camel {
        ReadOnly,
    }

    #[derive(Enum)]
    enum Plain {
        ReadOnly,
    }

    #[derive(Object)]
    struct Spellings {
        #[pulumi(auto_name)]
        name: String,
        screaming: Screaming,
        kebab: Kebab,
        camel: Camel,
        plain: Plain,
        #[pulumi(env = "RELEASED_ZONE")]
        zone: Option<String>,
    }

    impl Resource for Spellings {
        type Client = ();
        type Inputs = Spellings;

        async fn create(_: Operation<Self>, inputs: Self) -> Result<(String, Self)> {
            Ok((inputs.name.clone(), inputs))
        }
    }

    fn positive(size: &u32) -> Result<(), String> {
        (*size > 0).then_some(()).ok_or("must not be 0".into())
    }

    fn labelled(args: &DiskArgs) -> Result<(), String> {
        (args.labels.len() < 9)
            .then_some(())
            .ok_or("too many".into())
    }

    #[derive(Object)]
    #[pulumi(check = labelled)]
    struct DiskArgs {
        #[pulumi(auto_name(max = 12), replace)]
        name: String,
        #[pulumi(rename = "gigabytes", default = 10, check = positive)]
        size: u32,
        #[pulumi(default, deprecated = "All are.")]
        is_encrypted: bool,
        #[pulumi(env = ["RELEASED_REGION", "RELEASED_AREA"], default = "north")]
        region: String,
        #[pulumi(computed)]
        medium: Option<Snake>,
        #[pulumi(unordered)]
        labels: Vec<String>,
        #[pulumi(secret)]
        owner: String,
        #[pulumi(write_only)]
        key: Option<Secret<String>>,
        #[pulumi(read_only)]
        status: Option<String>,
    }

    #[derive(Object)]
    #[pulumi(token = "store:Disk", deprecated = "Use a bucket.")]
    struct Disk {
        #[pulumi(flatten)]
        args: DiskArgs,
        #[pulumi(stable)]
        serial: i64,
        #[pulumi(derived_from = ["owner"])]
        owner_url: String,
    }

    impl Resource for Disk {
        type Client = ();
        type Inputs = DiskArgs;

        async fn create(op: Operation<Self>, args: DiskArgs) -> Result<(String, Disk)> {
            Ok((args.name.clone(), Disk::update(op, args).await?))
        }

        async fn update(_: Operation<Self>, mut args: DiskArgs) -> Result<Disk> {
            args.medium.get_or_insert(Snake::SolidState);
            args.status = Some("ready".into());
            let (serial, owner_url) = (7, format!("/users/{}", args.owner));
            Ok(Disk {
                args,
                serial,
                owner_url,
            })
        }
    }

    pub fn package() -> Package {
        let components = Components::new("dynamic", "0.0.0");
        dynamic::package()
            .resource::<Disk>()
            .resource::<Spellings>()
            .mount(components.component::<super::components::Site>())
    }

    pub fn declare(ctx: &pulumi::Context) {
        let disk = Disk::declare().set(DiskArgs::OWNER, "ann");
        let disk = disk.value(DiskArgs::SIZE, 20).register(ctx, "data");
        ctx.export("serial", disk.get(Disk::SERIAL).to_option());
    }
}
