//! The panic hook, in a process whose output nothing filters, as with an inline program.

use std::process::Command;
use std::thread;

use pulumi_value::panics::{self, OnAbort};
use pulumi_value::redact::Secrets;

#[test]
#[ignore = "the next test runs it in a process of its own"]
fn panic_with_a_secret() {
    std::panic::set_hook(Box::new(|info| eprintln!("earlier hook: {info}")));
    panics::install_catch_hook();
    let (secrets, secret) = (Secrets::default(), String::from("correct-horse"));
    secrets.add_text(&secret);

    let caught = panics::catch(OnAbort::PrintText, || panic!("caught {secret}"));
    assert!(caught.is_err_and(|panic| panic.place.contains("panics.rs:")));
    let in_test = format!("a test wants {}", &secret[8..]);
    assert!(thread::spawn(move || panic!("{in_test}")).join().is_err());

    panics::install_hook();
    for text in [format!("bad key {:?}", &secret[2..9]), "no key".into()] {
        assert!(thread::spawn(move || panic!("{text}")).join().is_err());
    }
}

#[test]
fn no_thread_prints_a_secret_when_it_panics() {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let child = child.args(["--ignored", "--nocapture"]);
    let output = child.env("RUST_BACKTRACE", "0").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    let [_, in_test, place, cut, earlier, harmless] = Vec::from_iter(said.lines())[..] else {
        panic!("{said}")
    };
    assert!(
        place.starts_with("thread '<unnamed>' panicked at "),
        "{said}"
    );
    assert_eq!(in_test, "a test wants horse");
    assert_eq!(cut, "bad key \"[secret]\"");
    assert!(earlier.starts_with("earlier hook: "), "{said}");
    assert_eq!(harmless, "no key");
}
