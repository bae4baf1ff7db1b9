//! `examples/terraform-postgresql`, on a real PostgreSQL.

use testbed::{Postgres, Result, tools};

use super::{BRIDGE, assert_no_process_is_left, download, each, import, with_bridge};

const RESOURCES: [&str; 6] = [
    "Database:shop",
    "DefaultPrivileges:read-sales",
    "Grant:use-sales",
    "Role:analyst",
    "Role:owner",
    "Schema:sales",
];

#[test]
#[ignore = "needs a server: run `cargo xtask real postgresql`"]
fn the_example_goes_through_its_whole_life_cycle() -> Result<()> {
    let (server, project) = (Postgres::start()?, with_bridge("shop")?);
    project.copy_example("terraform-postgresql")?;
    let address = "cyrilgdn/postgresql";
    download(&project, address, "1.26.0", &tools::terraform_postgresql()?)?;
    let add = ["add", BRIDGE, address, "1.26.0"];
    project.cargo_pulumi(&add)?.ok()?;
    project.init_stack()?;
    project.config("postgresql:host", "127.0.0.1")?;
    project.config("postgresql:port", &server.port().to_string())?;
    project.config("postgresql:sslmode", "disable")?;
    project.config("postgresql:username", Postgres::USER)?;
    project.secret_config("postgresql:password", Postgres::PASSWORD)?;
    project.secret_config("ownerPassword", "shop-secret")?;
    project.secret_config("analystPassword", "analyst-secret")?;
    // Each of our roles, with its limit of connections.
    let roles = || {
        let sql = "select rolname, rolconnlimit from pg_roles where rolname !~ '^(pg_|postgres)'";
        server.query("postgres", &format!("{sql} order by 1"))
    };
    let run_as = |user: &str, sql: &str| {
        let port = server.port();
        let url = format!("postgres://{user}:{user}-secret@127.0.0.1:{port}/shop");
        server.psql(&url, sql)
    };

    assert_eq!(project.preview()?.changes(), each("create", &RESOURCES));
    assert_eq!(roles()?, "");
    assert_eq!(project.up()?.changes(), each("create", &RESOURCES));
    assert_eq!(roles()?, "analyst|5\nshop|-1");
    run_as("shop", "create table sales.orders as select 42 as total")?.ok()?;
    let read = run_as("analyst", "select total from sales.orders")?.ok()?;
    assert_eq!(read.stdout, "42\n");
    let refused = run_as("analyst", "delete from sales.orders")?.fails()?;
    assert!(refused.stderr.contains("permission denied"), "{refused}");
    let stored = project.stored_state()?;
    for secret in ["shop-secret", "analyst-secret", Postgres::PASSWORD] {
        assert!(!stored.contains(secret), "{secret} is in {stored}");
    }
    assert_eq!(project.up()?.changes(), [""; 0]);

    project.config("analystConnections", "9")?;
    assert_eq!(project.up()?.changes(), ["update Role:analyst"]);
    assert_eq!(roles()?, "analyst|9\nshop|-1");

    // A refresh finds a change that was made by hand, and the next update takes it back.
    server.query("postgres", "alter role analyst connection limit 1")?;
    assert_eq!(project.refresh()?.ops("analyst"), ["update"]);
    assert_eq!(project.up()?.changes(), ["update Role:analyst"]);
    assert_eq!(roles()?, "analyst|9\nshop|-1");

    server.query("postgres", "create role auditor connection limit 2")?;
    let imported = import(&project, "postgresql:index/role:Role", "auditor", "auditor")?;
    assert_eq!(imported, ["import Role:auditor"]);
    assert_eq!(project.up()?.changes(), [""; 0]);

    run_as("shop", "drop table sales.orders")?.ok()?;
    let all = [&RESOURCES[..], &["Role:auditor"]].concat();
    assert_eq!(project.destroy()?.changes(), each("delete", &all));
    assert_eq!(roles()?, "");
    assert_no_process_is_left(&project);
    Ok(())
}
