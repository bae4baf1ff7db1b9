//! `cargo pulumi`.

fn main() -> std::process::ExitCode {
    pulumi_host::cargo_pulumi()
}
