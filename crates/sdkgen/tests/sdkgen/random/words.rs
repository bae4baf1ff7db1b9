//! The names and the text that random schemas are made of.

use fastrand::Rng;

/// Words that Rust, the runtime, the generated code, Cargo or a file system has a use for.
const TAKEN: &str = "\
    self Self super crate type fn match mod async dyn gen try true false union static _ \
    bool i64 f64 str std core alloc rt pulumi derive diagnostic inline \
    String Vec Option Some None Result Ok Err Box Clone Debug From Into Sized Send Default \
    Map Value Asset Archive AssetOrArchive Resource Output Input OptionalInput Context \
    ConfigError Get GetOptional Mode Read Inputs Set Shape Integer Number Boolean Union List \
    M S K T S0 S1 S12 __M __S __T __PACKAGE LISTED Unlisted Empty As Present Presence Timing \
    Type Item Complete With INFO Provider Config Builder State \
    inner value ctx plain this member picked builder clone apply id urn get register call \
    invoke fetch untyped into from fmt eq read wrap mode index secret new \
    types unions builders inputs results config required default full rs \
    lib main bin src con aux nul com1 lpt9 \
    a A ab aB Ab AB a1 1 1a 名 é ß";

/// What the generator appends to a name to make another.
const SUFFIXES: &str = "\
    Builder State Inputs Output Call Method Result Item List Map ListItem MapItem Args _ __ 0 s";

/// Text that would end a comment, a string, a key or a path, or start code.
#[rustfmt::skip]
const HOSTILE: &[&str] = &[
    "\"", "\\", "\\\"", "'", "'''", "\"\"\"", "\"#", "r#\"", "\\u{22}", "{", "}", "{}", "$x",
    "\n", "\n\n", "\r", "\r\n", "\t", "    ", " ", "\0", "\u{7f}", "\u{1b}[2J", "\u{85}",
    "\u{2028}", "\u{202e}", "\u{2066}", "\u{feff}", "\u{301}", "\u{212a}", "İ", "名", "🦀",
    "*/", "/*", "//", "///", "//!", "#[", "#![no_std]", "]", "[", "(", ")", ";", ",", "::",
    "\"); escaped!(); (\"", "\npub fn escaped() {}\n", "\n[package]\nbuild = \"x\"\n",
    "`", "``", "```", "~~~", "\n```\nescaped!()\n```\n", "\n\n    escaped!()\n", "- ", "> ", "# ",
    "|", "*", "&#10;", "&#13;", "&#x202e;", "<script>", "<b>", "<!--", "[x](javascript:y)",
    "https://a.example/", "{{% ref #/types/a%0Ab %}}", "<span pulumi-lang-rust=\"\n\">x</span>",
    "/", "..", "../", "..\\", "C:\\", ".", ".rs", "~", "?", "%", "=", "NUL", "x",
];

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn word(rng: &mut Rng, list: &str) -> String {
    pick(rng, &Vec::from_iter(list.split(' '))).into()
}

/// A few stems. A schema takes all its names from them, so that those collide.
pub fn stems(rng: &mut Rng) -> Vec<String> {
    (0..rng.usize(2..9)).map(|_| word(rng, TAKEN)).collect()
}

/// A stem, or something that is spelled nearly like it.
pub fn name(rng: &mut Rng, stems: &[String]) -> String {
    let (stem, other) = (pick(rng, stems), pick(rng, stems));
    match rng.u8(..20) {
        0 => stem.to_uppercase(),
        1 => stem.to_lowercase(),
        2 => capitalized(&stem),
        3..=5 => stem + &word(rng, SUFFIXES),
        6 => stem + &capitalized(&other),
        7 => stem + &capitalized(&other) + &word(rng, SUFFIXES),
        8 | 9 => stem + pick(rng, &["_", "-", ".", " ", "__", "/"]) + &other,
        10 => pick(rng, &["get", "Get", "_", "__", "$", "r#"]).to_owned() + &stem,
        11 => stem + pick(rng, HOSTILE),
        12 if rng.u8(..4) == 0 => stem.repeat(40),
        _ => stem,
    }
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// Some hostile pieces in a row.
pub fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..7)).map(|_| pick(rng, HOSTILE)).collect()
}
