//! What projects share through the build cache, and what they must not.

use testbed::{Project, Result, checkout, files};

use super::{add_schema, assert_says, assert_silent_on, deployed, edit_unnoticed, exporting, shop};

const WHO: &str = r#"format!("{} {}", <pulumi_shop::stock::Shelf as pulumi::TypedResource>::INFO.token, env!("TOKEN"))"#;

/// This is the one test that compiles the runtime from cold, as a user's first project does.
#[test]
fn projects_share_only_what_is_named_by_its_content() -> Result<()> {
    let shared = Project::empty("shared")?;
    let cache = shared.dir().join("cache");
    let project = |token: &str| -> Result<Project> {
        let mut project = Project::empty("twin")?;
        project.scaffold()?;
        checkout::pin_versions(project.dir())?;
        (project.env("PULUMI_RUST_BUILD_CACHE", &cache))
            .env("CARGO_TARGET_DIR", shared.dir().join("target"))
            .env("TOKEN", token);
        add_schema(&project, "", &shop("1.0.0", &["stock"]))?.ok()?;
        project.write("src/main.rs", exporting(WHO))?;
        project.init_stack()?;
        Ok(project)
    };
    let (first, mut second) = (project("first-token")?, project("second-token")?);
    first.cargo_pulumi(&["use", "testing"])?.ok()?;
    assert_says(&first.preview()?.run, "Compiling pulumi-rs-shop");

    // Plain Cargo finds the dependencies built, and the library for tests changes none of them.
    let tested = first.cargo(&["test"])?.ok()?;
    let compiled = tested.stderr.lines();
    let compiled =
        compiled.filter_map(|it| it.trim().strip_prefix("Compiling ")?.split(' ').next());
    assert_eq!(
        Vec::from_iter(compiled),
        ["pulumi-rs-view", "pulumi-rs-testing", "twin"]
    );

    let sources = files::list(&first.dir().join("sdks/shop/src"), &[])?.into_iter();
    let mut sources = sources.map(|name| format!("sdks/shop/src/{}", name.display()));
    let token = "\"shop:stock:Shelf\"";
    let source = sources.find(|path| first.read(path).is_ok_and(|it| it.contains(token)));
    let source = source.expect("the SDK has the token");
    edit_unnoticed(&first, &source, token, "\"shop:stock:Edits\"")?;
    assert_eq!(deployed(&first)?, "shop:stock:Edits first-token");
    // What plain Cargo compiles must not reach the files that it shares with the cache.
    first.write(&source, first.read(&source)?)?;
    assert_says(&first.cargo(&["build"])?.ok()?, "Compiling pulumi-rs-shop");

    assert_silent_on(&second.up()?.run, "Compiling pulumi-rs");
    assert_eq!(second.outputs()?["who"], "shop:stock:Shelf second-token");

    for name in files::list(&cache, &[])? {
        let content = std::fs::read(cache.join(&name))?;
        let content = String::from_utf8_lossy(&content);
        let is_private = content.contains("first-token") || content.contains("stock:Edits");
        assert!(!is_private, "{name:?}");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(cache.metadata()?.permissions().mode() & 0o777, 0o700);
    }

    // Installing undoes the edit, and cleaning leaves the user's crate to be compiled again.
    first.pulumi(&["install", "--no-plugins"])?.ok()?;
    assert_eq!(deployed(&first)?, "shop:stock:Shelf first-token");
    first.cargo(&["clean"])?.ok()?;
    let cleaned = second.preview()?.run;
    assert_says(&cleaned, "Compiling twin");
    assert_silent_on(&cleaned, "Compiling pulumi-rs");

    // Past its limit, the cache keeps only the latest build. The other project still has its own.
    first.preview()?;
    second.env("PULUMI_RUST_BUILD_CACHE_MAX_MB", "1 GB");
    assert_says(
        &second.pulumi(&["preview"])?.fails()?,
        "must be a number of megabytes",
    );
    second.env("PULUMI_RUST_BUILD_CACHE_MAX_MB", "1");
    add_schema(&second, "", &shop("1.0.1", &["stock"]))?.ok()?;
    second.preview()?;
    assert_silent_on(&first.preview()?.run, "Compiling");
    let cached = files::list(&cache, &[])?;
    assert_eq!(
        cached
            .iter()
            .filter(|it| it.ends_with("crates.txt"))
            .count(),
        1
    );

    // A cache that cannot be written to costs only a hint.
    second.env("PULUMI_RUST_BUILD_CACHE", second.dir().join("Cargo.toml"));
    add_schema(&second, "", &shop("1.1.0", &["stock"]))?.ok()?;
    assert_says(&second.preview()?.run, "hint: set PULUMI_RUST_BUILD_CACHE");
    Ok(())
}
