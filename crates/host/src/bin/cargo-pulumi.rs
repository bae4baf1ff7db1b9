//! `cargo pulumi`. A copy of it that is named `pulumi-language-rust` is the language plugin.

fn main() -> std::process::ExitCode {
    pulumi_host::helper().unwrap_or_else(|| match pulumi_host::is_language_host() {
        true => pulumi_host::language_host(),
        false => pulumi_host::cargo_pulumi(),
    })
}
