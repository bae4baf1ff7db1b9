use super::*;

fn validate(line: &str) -> Result<Arguments, Error> {
    Arguments::validate(
        line.split(' ').map(OsString::from).collect(),
        Path::new("here"),
    )
}

#[test]
fn whatever_could_leave_the_sandbox_is_refused() {
    for (line, named) in [
        ("login file://elsewhere", "`pulumi login`"),
        ("--default-org up login", "with an argument"),
        ("install", "`pulumi install`"),
        ("package add shop", "`pulumi package`"),
        ("plugin install resource shop", "`pulumi plugin`"),
        ("env open prod", "`pulumi env`"),
        ("do shop", "`pulumi do`"),
        ("-- login", "`pulumi `"),
        ("config env add prod", "`pulumi config env`"),
        ("stack -s a migrate", "`pulumi stack migrate`"),
        ("stack change-secrets-provider x", "change-secrets-provider"),
        ("stack import", "`--file`"),
        ("up ./template", "with an argument"),
        ("up -- ./template", "with an argument"),
        ("up --cwd ..", "`--cwd`"),
        ("--cwd=.. up", "`--cwd`"),
        ("up -yC..", "`--cwd`"),
        ("up --config-file Pulumi.prod.yaml", "`--config-file`"),
        ("stack init a --secrets-provider=x", "`--secrets-provider`"),
        ("up --remote", "`--remote`"),
        ("preview --neo", "`--neo`"),
        ("import --from terraform state", "`--from`"),
        ("up -s a\\..\\b", "a stack's name"),
    ] {
        let refusal = validate(line).unwrap_err().to_string();
        assert!(
            refusal.starts_with("the sandbox refuses") && refusal.contains(named),
            "{refusal}"
        );
    }
}

#[test]
fn everything_else_keeps_its_meaning() {
    for (line, words) in [
        (
            "--color never up -yfs acme/site/dev",
            "up --color=never --stack=dev -y -f",
        ),
        (
            "up -m --cwd -t a -t=b -r=false",
            "up --message=--cwd --target=a --target=b -r=false",
        ),
        (
            "config set --secret key -- -C",
            "config set key --secret -- -C",
        ),
        (
            "config set-all --secret a=b --path",
            "config set-all --secret=a=b --path",
        ),
        ("stack select -c dev", "stack select dev -c"),
        (
            "import shop:index:Shelf left 7 --yes",
            "import shop:index:Shelf left 7 --yes",
        ),
    ] {
        assert_eq!(validate(line).unwrap().words.join(" "), words);
    }
}

#[test]
fn a_path_is_from_where_the_user_is() {
    let expected = format!("--file={}", Path::new("here").join("list.json").display());
    assert_eq!(validate("import -f list.json").unwrap().words[1], expected);
}

#[test]
fn state_that_a_key_service_encrypted_is_not_imported() {
    let folder = tempfile::tempdir().unwrap();
    for (kind, is_allowed) in [("passphrase", true), ("cloud", false), ("service", false)] {
        let state = serde_json::json!({"deployment": {"secrets_providers": {"type": kind}}});
        std::fs::write(folder.path().join("state.json"), state.to_string()).unwrap();
        let words = ["stack", "import", "--file", "state.json"].map(OsString::from);
        assert_eq!(
            Arguments::validate(words.into(), folder.path()).is_ok(),
            is_allowed
        );
    }
}
