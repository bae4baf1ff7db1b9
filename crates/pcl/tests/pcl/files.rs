//! Files as people save them: their text, comments and encodings.

use pulumi_pcl::*;

use crate::support::*;

#[test]
fn heredocs_and_templates_have_the_text_that_hcl_gives_them() {
    for (written, bound) in [
        ("<<E\n  a\\n\n$${b}\nE", r#""  a\\n\n${b}\n""#),
        ("<<-E\n    a\n\n      b\n  E", r#""a\n\n  b\n""#),
        ("<<-E\n    a\n  \n    b\n  E", r#""a\n  \nb\n""#),
        ("<<-E\nab${1}\n  cd\nE", r#""ab1\n  cd\n""#),
        ("<<-E\n  a${1}\ncd\nE", r#""  a1\ncd\n""#),
        ("<<E\nE is not the end\nE", r#""E is not the end\n""#),
        ("[<<E\nE\n, <<E\na\nE\n]", r#"["" "a\n"]"#),
        ("<<E\ncat <<F\nF\nE", r#""cat <<F\nF\n""#),
        (r#""a ${~ 1 ~} b""#, r#""a1b""#),
        (r#""\u00e9 $${a} %%{b} \"""#, r#""é ${a} %{b} \"""#),
        (
            r#""%{ if true ~} a%{ else }b %{~ endif }""#,
            r#"Template(Conditional(true "a" "b"))"#,
        ),
        (
            "<<E\n%{ for n in [1] ~}\n ${n}\n%{ endfor ~}\nE",
            r#"Template(join("" For([1] Template(" " <string>n "\n"))))"#,
        ),
        ("{null = 1, a = 2, \"a\" = 3}", r#"{"null" 1 "a" 3}"#),
    ] {
        assert_eq!(show(&value(written)), bound, "{written}");
    }
}

#[test]
fn no_comment_is_lost() {
    let program = program(
        "# one\n/* two\n * three */\nresource it \"shop:stock:Shelf\" {\n  // size\n  size = 1 // beside\n  \
         tags = {\n    # key\n    a = \"# no\", # value\n  }\n  options {\n    # option\n    protect = true\n  }\n}\n\
         list = [\n  1, # item\n]\n// last",
    );
    assert_eq!(program.nodes[0].comments, ["one", "two", "three", "option"]);
    assert_eq!(program.nodes[1].comments, ["item", "last"]);
    let inputs = &resource(&program, "it").inputs;
    assert_eq!(inputs[0].comments, ["size", "beside"]);
    let ExprKind::Object(entries) = &inputs[1].value.kind else {
        panic!()
    };
    assert_eq!(entries[0].comments, ["key", "value"]);
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"));
    assert_eq!(
        format!("{:?}", program(&saved).nodes),
        format!("{:?}", program(EVERYTHING).nodes)
    );
}

#[test]
fn columns_count_characters() {
    let wide = "é".repeat(300);
    assert_eq!(
        errors(&format!("a = 1\ngröße = [\"{wide}\", ü]")),
        "main.pp:2:314: unknown name `ü`"
    );
}

#[test]
fn a_folder_is_read_with_its_components() {
    let dir = tempfile::Builder::new()
        .prefix("my prögram")
        .tempdir()
        .unwrap();
    let write =
        |path: &str, content: &[u8]| std::fs::write(dir.path().join(path), content).unwrap();
    std::fs::create_dir(dir.path().join("side")).unwrap();
    write("a.pp", b"component it \"./side\" { input = flag }");
    write("b.pp", b"flag = true");
    write("notes.txt", b"not PCL");
    write("side/main.pp", SIDE.as_bytes());
    let program = bind(
        &Source::read(dir.path()).unwrap(),
        &SHOP,
        Strictness::Strict,
    )
    .unwrap();
    assert_eq!(program.nodes[1].ty.to_string(), "component(side)");

    write("b.pp", b"a = 1\nflag = \"\xe9\"");
    assert_eq!(
        Source::read(dir.path()).unwrap_err().to_string(),
        "b.pp:2:9: the file is not UTF-8; save it as that"
    );
    write("b.pp", &vec![b' '; MAX_FILE_BYTES + 1]);
    assert_eq!(
        Source::read(dir.path()).unwrap_err().to_string(),
        "b.pp:1:1: the file is larger than 8 MiB; split it"
    );
}
