pub mod page;
pub mod site;

use pulumi::prelude::*;
use pulumi_builtins as builtins;
use pulumi_shop as shop;

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let gateway = shop::net::Server::builder()
        .label("gateway")
        .register(&ctx, "gateway");

    // One site for each name.
    let mut sites = Vec::new();
    for (index, item) in ["a", "b"].iter().enumerate() {
        sites.push(site::Site::new(
            &ctx,
            &format!("sites-{index}"),
            site::SiteArgs {
                title: pulumi::format!("{}-{item}", gateway.label()),
                pages: vec![
                    PagesData { path: Some("/".to_owned()), weight: Some(1) },
                    PagesData { path: Some("/about".to_owned()), weight: None },
                ],
                replicas: None,
                key: None,
            },
            |o| o,
        )?);
    }

    let rules = gateway.rules();
    let later = rules.try_apply({
        let ctx = ctx.clone();
        let sites = sites.clone();
        move |items| {
            let mut later = Vec::new();
            for index in 0..items.len() {
                later.push({
                    let instance = site::Site::new(
                        &ctx,
                        &format!("later-{index}"),
                        site::SiteArgs {
                            title: Output::<String>::new("later"),
                            pages: Vec::<PagesData>::new(),
                            replicas: Some(3),
                            key: None,
                        },
                        |o| o.depends_on(sites[0].as_resource()),
                    )?;
                    Map::from([
                        ("title".to_owned(), Output::<Value>::new(&instance.title)),
                        ("paths".to_owned(), Output::<Value>::new(&instance.paths)),
                    ])
                });
            }
            Ok(later)
        }
    });

    ctx.export(
        "titles",
        sites.iter()
            .map(|site| site.title.clone())
            .collect::<Vec<_>>(),
    );

    ctx.export(
        "first",
        pulumi::value!({ "title": sites[0].title, "paths": sites[0].paths }),
    );

    ctx.export("later", later.try_apply(|value| {
        value.iter()
            .map(|item| builtins::convert::<String>(&item["title"]))
            .collect::<Result<Vec<_>>>()
    }));

    Ok(())
}

#[derive(Clone)]
pub struct PagesData {
    pub path: Option<String>,
    pub weight: Option<i64>,
}
