//! Runs the targets under libFuzzer, for `cargo xtask fuzz`.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io};

use pulumi_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("PULUMI_RUST_FUZZ_TARGET").expect("run this with `cargo xtask fuzz`");
    let target = TARGETS.iter().find(|target| target.name == name);
    target.expect("there is no such target")
});

/// Gives each target a folder with its seeds and its dictionary.
fn prepare(root: &Path) -> io::Result<()> {
    for target in TARGETS {
        let dir = root.join(target.name);
        fs::create_dir_all(dir.join("corpus"))?;
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(dir.join(format!("corpus/seed-{number}")), seed)?;
        }
        let mut dictionary = String::new();
        for word in target.words {
            let escaped = word.bytes().map(|byte| format!("\\x{byte:02x}"));
            dictionary += &format!("\"{}\"\n", escaped.collect::<String>());
        }
        fs::write(dir.join("dictionary"), dictionary)?;
        println!("{}", target.name);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(
    init: {
        if let Some(root) = env::var_os("PULUMI_RUST_FUZZ_PREPARE") {
            prepare(root.as_ref()).expect("cannot write the seeds");
            std::process::exit(0);
        }
    },
    |data: &[u8]| {
        (TARGET.run)(data);
    }
);
