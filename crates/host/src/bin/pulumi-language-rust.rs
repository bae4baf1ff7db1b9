//! The language plugin that Pulumi's engine starts for `runtime: rust`.

fn main() -> std::process::ExitCode {
    pulumi_host::helper().unwrap_or_else(pulumi_host::language_host)
}
