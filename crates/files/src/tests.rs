use super::yaml::{parse, write};
use super::*;

#[test]
fn scalars_are_copied_as_they_were_written() {
    let source = "# note\r\na: 1.10\r\nb: '007'\r\nc: [007, !!str 5, {}]\r\nd: |\r\n  é \"x\"\r\n";
    let copy = write(&parse(source).unwrap());
    let expected = "a: 1.10\nb: \"007\"\nc:\n  - 007\n  - \"5\"\n  - {}\nd: \"é \\\"x\\\"\\n\"\n";
    assert_eq!(copy, expected);
    assert_eq!(parse(&copy), parse(source));
}

#[test]
fn order_is_kept_and_only_an_unmistakable_string_loses_its_quotes() {
    let copy = write(&parse("z: 'my-app'\nb: 'No'\na: 'a: b'\nc: no").unwrap());
    assert_eq!(copy, "z: my-app\nb: \"No\"\na: \"a: b\"\nc: no\n");
}

#[test]
fn a_key_that_grows_long_with_its_escapes_can_be_read_again() {
    let key = "€".repeat(200);
    let fields = parse(&format!("a:\n  {key}: {{{key}: [1], b: 2}}")).unwrap();
    assert_eq!(parse(&write(&fields)), Ok(fields));
}

#[test]
fn aliases_and_merges_are_expanded() {
    let merged = parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}").unwrap();
    assert_eq!(merged, parse("a: {x: 1, y: 2}\nb: {x: 1, y: 3}").unwrap());
}

#[test]
fn a_file_past_the_limits_is_refused_with_its_line() {
    let doubling = (1..64).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
    let doubling = format!("k0: &k0 x\n{}", doubling.collect::<String>());
    for (text, reason) in [
        (doubling, "16 MiB"),
        (format!("a:\n  {}x", "- ".repeat(300)), "levels of nesting"),
        ("a: 1\na: 2".to_owned(), "is repeated"),
        ("- a".to_owned(), "`key: value`"),
    ] {
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.contains(reason) && error.contains("line"), "{error}");
    }
}

fn saved(name: &str, content: &[u8]) -> io::Result<yaml::Mapping> {
    let dir = tempfile::Builder::new().prefix("my prøject").tempdir()?;
    std::fs::write(dir.path().join(name), content)?;
    read_mapping(&dir.path().join(name), 1 << 20)
}

#[test]
fn every_way_of_saving_settings_gives_the_same() {
    let plain = parse("name: 'é😀/'\nruntime: {name: 'rust', options: {debug: true}}").unwrap();
    for (name, text) in [
        (
            "a.yaml",
            "\u{feff}---\r\nruntime:\r\n  options: {debug: true} # why\r\n  name: \"rust\"\r\nname: 'é😀/'\r\n...\r\n",
        ),
        (
            "a.yml",
            "runtime: {<<: [{name: &r 'rust'}, {name: other}], options: {debug: true}}\nname: >-\n  é😀/",
        ),
        (
            "a.json",
            "\u{feff}{\r\n\t\"name\":\t\"\\u00e9\\ud83d\\ude00\\/\",\"runtime\":{\"name\":\"rust\",\"options\":{\"debug\":true}}}",
        ),
    ] {
        assert_eq!(saved(name, text.as_bytes()).unwrap(), plain, "{name}");
    }
}

#[test]
fn every_spelling_of_null_has_no_text() {
    let fields = parse("a:\nb: ~\nc: null\nd: Null\ne: NULL\nf: 'null'").unwrap();
    let texts: Vec<_> = fields.values().filter_map(yaml::Node::text).collect();
    assert_eq!(texts, ["null"]);
}

#[test]
fn another_encoding_is_refused_with_the_line_and_a_hint() {
    for (content, line) in [(&b"a: 1\r\nb: caf\xe9"[..], 2), (b"\xff\xfea\0:\0", 1)] {
        let expected = format!("line {line} is not UTF-8; save the file as that");
        assert_eq!(saved("a.yaml", content).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_file_is_read_up_to_its_limit() {
    assert!(saved("a.yaml", &vec![b'#'; 1 << 20]).unwrap().is_empty());
    let error = saved("a.yaml", &vec![b'#'; (1 << 20) + 1]).unwrap_err();
    assert_eq!(error.to_string(), "the file is larger than 1 MiB");
    #[cfg(unix)]
    {
        let endless = read("/dev/zero".as_ref(), 1 << 20).unwrap_err();
        assert_eq!(endless.kind(), ErrorKind::FileTooLarge);
    }
}
