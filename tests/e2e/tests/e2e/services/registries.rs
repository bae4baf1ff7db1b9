//! A registry that wants bearer tokens and fails, with credentials as Docker keeps them.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};
use fakes::kit::Fault;
use fakes::registry::Proxy;
use serde_json::json;
use testbed::{Registry, Result, Unpacked, files};

use super::{assert_says, failed_up, image, shop, take_writes};

const PASSWORD: &str = "token-Pa55:word";

/// Returns the `auth` of an entry in Docker's config.
pub fn auth(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{}:{password}", Registry::USER))
}

#[test]
fn a_push_outlasts_failures_and_a_deletion_spares_what_is_in_use() -> Result<()> {
    let registry = Registry::start()?;
    let proxy = Proxy::with_tokens(registry.address(), Registry::USER, PASSWORD)?;
    let (control, host) = (proxy.control(), proxy.address().to_string());
    let mut project = shop(proxy.address(), "worker")?;
    project.env("SHOP_DELETE", "yes");
    let config = project.scratch().join("docker/config.json");
    let log_in = |password| {
        let auths = json!({"auths": {&host: {"auth": auth(password)}}});
        files::write(&config, auths.to_string())
    };

    log_in("wrong-Pa55")?;
    let refused = failed_up(&project)?;
    assert_says(&refused, &[&host, "Docker's config"]);
    assert!(!refused.text().contains("Pa55"), "{refused}");
    assert_eq!(take_writes(&proxy), [""; 0]);

    log_in(PASSWORD)?;
    control.inject("GET /token", 4, Fault::Status(429));
    control.inject("POST */blobs/uploads/", 1, Fault::Status(429));
    control.inject("P* */blobs/uploads/?*", 1, Fault::CutRequest);
    control.inject("PUT */manifests/*", 1, Fault::Status(503));
    let up = project.up()?;
    assert_eq!(up.changes(), ["create Image:worker"]);
    assert_eq!(control.pending_faults(), [""; 0]);
    let worker = image(&up, "worker")?;
    assert_eq!(Unpacked::pull(&registry, &worker)?.run()?, "working\n");

    let helper = project.scratch().join("bin/docker-credential-shop");
    let answer = json!({"Username": Registry::USER, "Secret": PASSWORD});
    let script = format!("#!/bin/sh\n[ \"$1 $(cat)\" = 'get {host}' ] && echo '{answer}'\n");
    files::write(&helper, script)?;
    fs::set_permissions(&helper, Permissions::from_mode(0o755))?;
    project.put_on_path(&helper);
    files::write(&config, json!({"credHelpers": {&host: "shop"}}).to_string())?;

    // A registry that is closed to us has not lost the image.
    control.inject("* */manifests/*", 9, Fault::Status(403));
    let refresh = project.refresh()?;
    assert_eq!(refresh.changes(), [""; 0]);
    assert_says(&refresh.run, &["was not refreshed", &host]);
    control.clear_faults();

    // The engine creates the new resource, and then deletes the old one, which is the same image.
    project.env("SHOP_SUFFIX", "-renamed");
    let renamed = ["create Image:worker-renamed", "delete Image:worker"];
    assert_eq!(project.up()?.changes(), renamed);
    assert!(registry.has(&worker)?);

    // So it does when the same registry goes by another name.
    let alias = host.replace("127.0.0.1", "localhost");
    let auths = json!({&alias: {"auth": auth(PASSWORD)}});
    let both = json!({"auths": auths, "credHelpers": {&host: "shop"}});
    files::write(&config, both.to_string())?;
    let moved = project.env("SHOP_REGISTRY", alias).up()?;
    assert!(
        moved
            .ops("Image:worker-renamed")
            .contains(&"delete-replaced")
    );
    assert!(registry.has(&worker)?);

    assert!(!project.stored_state()?.contains("Pa55"));
    take_writes(&proxy);
    control.inject("DELETE */manifests/sha256:*", 1, Fault::DropReply);
    assert_eq!(
        project.destroy()?.changes(),
        ["delete Image:worker-renamed"]
    );
    assert!(!registry.has(&worker)?, "{:#?}", take_writes(&proxy));
    Ok(())
}
