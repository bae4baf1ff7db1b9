//! PCL, as `pulumi convert` and `pulumi import` hand it to the host.

use pulumi_proto::pulumirpc::{GenerateProgramRequest, GenerateProjectRequest};
use testbed::Result;

use super::{Host, assert_has, capped, hollow, nested};

/// Locals, in each of which `@` stands for the one before.
fn chain(length: usize, first: &str, next: &str) -> String {
    let line = |n| format!("a{n} = {}\n", next.replace('@', &format!("a{}", n - 1)));
    let lines: String = (1..=length).map(line).collect();
    format!("a0 = {first}\n{lines}output a {{ value = a{length} }}")
}

fn output(value: &str) -> String {
    format!("output a {{ value = {value} }}")
}

fn entries(count: usize) -> String {
    let entries: String = (0..count).map(|n| format!("k{n} = 1\n")).collect();
    output(&format!("{{\n{entries}}}"))
}

/// A program whose components use each other this deep, each the next one twice.
fn components(depth: usize) -> Vec<(String, String)> {
    let uses = "component a \"./c\" {}\ncomponent b \"./c\" {}";
    let file = |n| {
        (
            "c/".repeat(n) + "main.pp",
            if n < depth { uses } else { "" }.into(),
        )
    };
    (0..=depth).map(file).collect()
}

/// The errors of a conversion. It gives either those or a program.
async fn errors(host: &mut Host, files: Vec<(String, String)>) -> Result<String> {
    let request = GenerateProgramRequest {
        source: files.into_iter().collect(),
        ..Default::default()
    };
    let response = host.client.generate_program(request).await?.into_inner();
    assert_ne!(response.source.is_empty(), response.diagnostics.is_empty());
    Ok((response.diagnostics.into_iter().map(|it| it.summary)).collect())
}

#[tokio::test]
async fn a_program_is_converted_up_to_its_limits() -> Result<()> {
    let project = capped("programs")?;
    let mut host = Host::start(&project)?;
    let main = |text: String| vec![("main.pp".to_owned(), text)];
    let list = |depth| output(&nested("[", "1", "]", depth));
    let sum = |operators| output(&nested("1 + ", "1", "", operators));
    let chains = |depth| output(&nested("1 + 1 + (", "1", ")", depth));
    let path = |steps| output(&nested("", "notImplemented(\"\")", ".a", steps));
    let range = |count: u64| output(&format!("range({count})"));
    let pairs = |length| chain(length, "1", "{x = @, y = @}");
    for (within, past, reason) in [
        (list(63), list(64), "nests more than 64 deep"),
        (list(1), list(1_000_000), "nests more than 64 deep"),
        (sum(128), sum(129), "at most 128 chained"),
        (chains(10), chains(11), "nest more than 10 deep"),
        (path(250), path(100_000), "more than 256 operations deep"),
        (entries(1000), entries(10_001), "more than 10000 entries"),
        (range(1_000_000), range(1 << 50), "more than 1000000 items"),
        (pairs(8), pairs(100), "more than 50000 parts"),
        (
            chain(60, "1", "[@]"),
            chain(100, "1", "[@]"),
            "nests more than 64 deep",
        ),
        // The text doubles with each line when the program runs, and must not while it is converted.
        (
            chain(100, "\"x\"", "\"${@}${@}\""),
            " ".repeat((8 << 20) + 1),
            "larger than 8 MiB",
        ),
    ] {
        assert_eq!(errors(&mut host, main(within)).await?, "", "{reason}");
        assert_has(&errors(&mut host, main(past)).await?, reason);
    }
    let largest = format!("#{}", "x".repeat((8 << 20) - 1));
    assert_eq!(errors(&mut host, main(largest)).await?, "");
    assert_eq!(errors(&mut host, components(32)).await?, "");
    assert_has(
        &errors(&mut host, components(33)).await?,
        "nest more than 32 deep",
    );
    let counted = "component a \"./c\" {\noptions { range = 1000001 }\n}";
    let counted = [main(counted.into()), components(1).split_off(1)].concat();
    assert_has(
        &errors(&mut host, counted).await?,
        "more than 1000000 items",
    );

    for number in 0..200 {
        hollow(&project.dir().join(format!("{number}.pp")), 8 << 30)?;
    }
    let target = project.scratch().join("converted");
    let request = GenerateProjectRequest {
        source_directory: project.dir().display().to_string(),
        target_directory: target.display().to_string(),
        ..Default::default()
    };
    let response = host.client.generate_project(request).await?.into_inner();
    assert_has(&response.diagnostics[0].summary, "come to more than 32 MiB");
    assert!(!target.exists());
    host.finish()
}
