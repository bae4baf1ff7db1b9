//! A database with an owner and a read-only user, from Terraform's `postgresql` provider.

use pulumi::prelude::*;
use pulumi_postgresql::{Database, DefaultPrivileges, Grant, Role, Schema};

#[pulumi::main]
async fn main(ctx: Context) -> Result<()> {
    let config = ctx.config();

    let owner = Role::builder()
        .name("shop")
        .login(true)
        .password(config.secret("ownerPassword")?)
        .register(&ctx, "owner");
    let analyst = Role::builder()
        .name("analyst")
        .login(true)
        .password(config.secret("analystPassword")?)
        .connection_limit(config.number_or("analystConnections", 5.0)?)
        .register(&ctx, "analyst");

    let database = Database::builder()
        .name("shop")
        .owner(owner.name())
        .register(&ctx, "shop");
    let sales = Schema::builder()
        .name("sales")
        .database(database.name())
        .owner(owner.name())
        .register(&ctx, "sales");

    // The analyst may read each table that the owner creates in that schema.
    Grant::builder()
        .role(analyst.name())
        .database(database.name())
        .schema(sales.name())
        .object_type("schema")
        .privileges(["USAGE"])
        .register(&ctx, "use-sales");
    DefaultPrivileges::builder()
        .role(analyst.name())
        .owner(owner.name())
        .database(database.name())
        .schema(sales.name())
        .object_type("table")
        .privileges(["SELECT"])
        .register(&ctx, "read-sales");

    ctx.export("database", database.name());
    Ok(())
}
