use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use fakes::google::REFRESH_TOKEN;
use fakes::kit::Fault;
use testbed::CommandExt;

#[test]
fn googles_own_client_gets_the_answers_that_it_expects() -> Result<()> {
    let server = crate::google::start()?;
    let control = server.control();
    control.set_operation_time(Duration::from_millis(5));
    control.inject("POST */nodeTemplates", 1, Fault::FailOperation);
    let mut client = Command::new(testbed::tools::google()?);
    client.arg(server.url()).env("REFRESH_TOKEN", REFRESH_TOKEN);
    assert_eq!(client.capture()?.ok()?.stdout.trim(), "ok");
    assert_eq!(control.violations(), [""; 0]);
    assert_eq!(server.list(), [""; 0]);
    Ok(())
}
