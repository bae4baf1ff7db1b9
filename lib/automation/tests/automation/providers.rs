use std::sync::{Arc, Mutex};

use pulumi::prelude::*;
use pulumi_automation::{ErrorKind, ImportResource, Op, Workspace};
use testbed::{Project, SandboxProvider, checkout};

use crate::{Bed, fails};

const SERVER: &str = "acme:index:Server";

#[tokio::test]
async fn one_stack_imports_what_another_made() -> testbed::Result<()> {
    let mut project = Project::empty("app")?;
    let schema = checkout::root().join("examples/demo/acme.json");
    let provider = SandboxProvider::start("acme", &schema, "dev")?;
    provider.attach(&mut project);
    let bed = Bed::around(project)?;
    let workspace = bed.settings(Workspace::inline("app")).open().await?;

    let deleted = Arc::new(Mutex::new(Vec::new()));
    let noted = deleted.clone();
    let maker = workspace.create_stack("maker").await?;
    let maker = maker.with_program(async move |ctx| {
        let noted = noted.clone();
        let note = Hook::builder("note").register(&ctx, move |event| {
            noted.lock().unwrap().push(event.name().to_owned());
            async { Ok(()) }
        });
        let server = Resource::custom(SERVER).set("size", "small");
        let server = server.register_with(&ctx, "web", |o| {
            o.retain_on_delete(true).before_delete(&note)
        });
        ctx.export("id", server.id());
        Ok(())
    });
    maker.up().await?;
    let id: String = maker.outputs().await?.get("id")?;
    maker.destroy().run_program(true).await?;
    assert_eq!(*deleted.lock().unwrap(), ["web"]);

    let taker = workspace.create_stack("taker").await?;
    let group = taker.clone().with_program(async |ctx| {
        Component::builder("app:index:Group").register(&ctx, "group");
        Ok(())
    });
    group.up().await?;
    let parent = "urn:pulumi:taker::app::app:index:Group::group";
    let server = ImportResource::new(SERVER, "adopted", &id).parent(parent);
    let imported = taker.import([server]).generate_code(true).await?;
    assert_eq!(imported.count(Op::Import), 1);
    let code = imported.generated_code().unwrap();
    assert!(code.contains("Server::builder()"), "{code}");
    assert!(code.contains("existingParent1"), "{code}");
    let adopted = taker.resources().await?.pop().unwrap();
    assert_eq!(adopted.id, Some(id));
    assert_eq!(adopted.parent.as_deref(), Some(parent));

    let error = fails(taker.destroy().await, ErrorKind::Resource);
    assert!(error.to_string().contains("protected"), "{error}");

    let invalid = maker.with_program(async |ctx| {
        Resource::custom(SERVER).register(&ctx, "sizeless");
        Ok(())
    });
    let error = fails(invalid.preview().await, ErrorKind::Resource).to_string();
    assert!(error.contains("::sizeless: "), "{error}");
    Ok(())
}
