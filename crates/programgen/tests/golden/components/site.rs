use pulumi::prelude::*;
use pulumi_builtins as builtins;
use pulumi_shop as shop;

/// The inputs of [`Site`].
pub struct SiteArgs {
    /// What visitors see.
    pub title: Output<String>,
    pub pages: Vec<crate::PagesData>,
    pub replicas: Option<i64>,
    pub key: Option<Output<String>>,
}

#[derive(Clone)]
pub struct Site {
    /// The server's own label.
    pub title: Output<String>,
    pub paths: Output<Vec<String>>,
    component: Component,
}

impl Site {
    /// Registers the component and what is in it.
    pub fn new(
        ctx: &Context,
        name: &str,
        args: SiteArgs,
        options: impl FnOnce(pulumi::ResourceOptions<Resource>) -> pulumi::ResourceOptions<Resource>,
    ) -> Result<Self> {
        let SiteArgs { title, pages, replicas, key } = args;
        let key = key.map(pulumi::secret);
        let component = Component::builder("components:index:Site")
            .set("title", &title)
            .set(
                "pages",
                pages.iter()
                    .map(|item| Map::from([
                        ("path".to_owned(), builtins::to_value(&item.path)),
                        ("weight".to_owned(), builtins::to_value(&item.weight)),
                    ]))
                    .collect::<Vec<_>>(),
            )
            .set("replicas", replicas)
            .set("key", &key)
            .register_with(ctx, name, options);
        let ctx = component.context();

        let replicas = replicas.unwrap_or(1);
        let key = key.unwrap_or(pulumi::secret(Output::<String>::new("none")));

        let server = shop::net::Server::builder()
            .label(&title)
            .size(replicas)
            .tags(map! { "key" => &key })
            .register(&ctx, format!("{name}-server"));

        let mut page = Vec::new();
        for (index, item) in pages.iter().enumerate() {
            page.push(crate::page::Page::new(
                &ctx,
                &format!("{name}-page-{index}"),
                crate::page::PageArgs { path: builtins::required(item.path.as_ref())?.to_owned() },
                |o| o,
            )?);
        }

        let this = Self {
            title: server.label(),
            paths: pulumi::all(
                page.iter()
                    .map(|item| item.path.clone())
                    .collect::<Vec<_>>(),
            ),
            component,
        };
        this.component.register_outputs(map! { "title" => &this.title, "paths" => &this.paths });
        Ok(this)
    }
}

impl AsResource for Site {
    fn as_resource(&self) -> &Resource {
        self.component.as_resource()
    }
}
