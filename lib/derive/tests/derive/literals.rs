use pulumi::internal::Recorder;
use pulumi::prelude::*;
use serde_json::json;

use crate::value;

#[derive(pulumi::Object)]
struct Route {
    path: Output<String>,
    #[pulumi(default = 80)]
    port: u16,
}

#[derive(pulumi::Object)]
struct SiteArgs {
    routes: Vec<Option<Route>>,
    named: Map<Route>,
    fallback: Option<Output<Route>>,
}

#[derive(Component)]
#[pulumi(token = "acme:index:Site")]
struct Site {
    seen: Output<Value>,
}

impl Construct for Site {
    type Args = SiteArgs;

    fn construct(_: &Context, args: SiteArgs) -> Result<Site> {
        let seen = Output::new(args);
        Ok(Site { seen })
    }
}

#[test]
fn a_component_and_its_objects_take_literals() {
    let run = Recorder::new().run(async |ctx| {
        let (path, base) = ("/a", new!(Site { fallback: { path: "/" } }));
        let own = Route {
            path: Output::new("/b"),
            port: 1,
        };
        let site = new!(Site {
            routes: [{ path }, own],
            named: { "c": { path: "/c", port: 2 }, "d": Route { path: Output::new("/d"), port: 3 } },
            ..base
        });
        ctx.export("seen", site.register(&ctx, "site").seen());
        Ok(())
    });
    let expected = json!({
        "routes": [{ "path": "/a", "port": 80 }, { "path": "/b", "port": 1 }],
        "named": { "c": { "path": "/c", "port": 2 }, "d": { "path": "/d", "port": 3 } },
        "fallback": { "path": "/", "port": 80 },
    });
    assert_eq!(run.exports()["seen"], value(expected));
}
