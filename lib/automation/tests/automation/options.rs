use pulumi_automation::{ErrorKind, ImportResource};
use testbed::Result;

use crate::{Bed, fails};

#[tokio::test]
async fn the_cli_knows_every_option() -> Result<()> {
    let bed = Bed::inline()?;
    let workspace = bed.open().await?;
    let stack = workspace.create_stack("dev").await?;
    let stack = stack.with_program(async |_| Ok(()));

    // It reads these paths as CSV.
    let pack = bed.0.dir().join("a,\"b\"");
    let checked = stack.preview().policy_pack(&pack);
    let error = checked.policy_pack_with_config(&pack, &pack).await;
    let error = error.unwrap_err().to_string();
    assert!(error.replace('\\', "").contains("a,\"b\""), "{error}");

    // It refuses a flag that it does not know before it looks for the stack.
    workspace.remove_stack("dev").await?;
    macro_rules! accepts {
        ($operation:expr; $($switch:ident)*) => {
            let operation = $operation.message("-m").parallel(1).diff(true).debug(true);
            let operation = operation.suppress_permalink(true);
            fails(operation$(.$switch(true))*.await, ErrorKind::StackNotFound);
        };
    }
    accepts!(stack.up().exclude(["a"]).replace(["b"]);
        target_dependents exclude_dependents run_program expect_no_changes refresh continue_on_error);
    accepts!(stack.preview().exclude(["a"]);
        target_dependents exclude_dependents run_program expect_no_changes refresh);
    accepts!(stack.refresh().exclude(["a"]);
        target_dependents exclude_dependents run_program expect_no_changes clear_pending_creates);
    accepts!(stack.destroy().exclude(["a"]);
        target_dependents run_program refresh continue_on_error exclude_protected);
    let resource = ImportResource::new("a:index:B", "c", "d").version("1.0.0");
    accepts!(stack.import([resource]); preview_only protect);
    Ok(())
}
