use super::*;

/// Points `aws` at `new`, adding it if need be, and turns on its feature `s3`.
fn edited(text: &str) -> Result<String> {
    let dir = tempfile::tempdir()?;
    let (path, new) = (
        dir.path().join(FILE),
        Source::Folder(dir.path().join("new")),
    );
    files::write(&path, text.as_bytes())?;
    Manifest::edit(dir.path(), |manifest| {
        let find = |m: &Manifest| m.dependencies().into_iter().find(|d| d.package == "aws");
        if find(manifest).is_none() {
            manifest.add_dependency(Kind::Normal.table(), "aws", &new)?;
        }
        let dependency = find(manifest).context("it was not added")?;
        manifest.redirect(&dependency, &new)?;
        manifest.enable(&dependency, "s3")
    })?;
    files::read_text(&path)
}

#[test]
fn every_way_of_writing_a_dependency_keeps_its_layout() {
    let cases = [
        (
            "[dependencies]\n# Above.\naws = \"7\" # Beside.\n",
            "[dependencies]\n# Above.\naws = { path = \"new\", features = [\"s3\"] } # Beside.\n",
        ),
        (
            "[dependencies]\ncloud = { package = 'aws', path = 'old', features = ['ec2'] }\n",
            "[dependencies]\ncloud = { package = 'aws', path = \"new\", features = ['ec2', \"s3\"] }\n",
        ),
        (
            "[dependencies.aws]\npath = \"old\" # Ünïcode.\nfeatures = [\n  \"ec2\", # Why.\n]\n",
            "[dependencies.aws]\npath = \"new\" # Ünïcode.\nfeatures = [\n  \"ec2\", # Why.\n  \"s3\",\n]\n",
        ),
        (
            "[target.'cfg(unix)'.dependencies]\naws.path = \"old\"\n",
            "[target.'cfg(unix)'.dependencies]\naws.path = \"new\"\naws.features = [\"s3\"]\n",
        ),
        (
            "[dependencies.aws]\n# Above.\nversion = \"7\" # Beside.\n",
            "[dependencies.aws]\n# Above.\n# Beside.\npath = \"new\"\nfeatures = [\"s3\"]\n",
        ),
        (
            "[dependencies]\n# Above.\naws.version = \"7\"\n",
            "[dependencies]\n# Above.\naws.path = \"new\"\naws.features = [\"s3\"]\n",
        ),
        (
            "[dependencies]\na = {\n  # Above.\n  version = \"1\", # Beside.\n}\naws = {\n  path = \"old\", # Why.\n  features = [],\n}\n",
            "[dependencies]\na = {\n  # Above.\n  version = \"1\", # Beside.\n}\naws = {\n  path = \"new\", # Why.\n  features = [\"s3\"],\n}\n",
        ),
        (
            "dependencies = { a = \"1\" }\n",
            "dependencies = { a = \"1\", aws = { path = \"new\", features = [\"s3\"] } }\n",
        ),
        (
            "[package]\nname = \"p\"\n",
            "[package]\nname = \"p\"\n\n[dependencies]\naws = { path = \"new\", features = [\"s3\"] }\n",
        ),
    ];
    for (before, after) in cases {
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(edited(before).unwrap(), after);
        assert_eq!(edited(after).unwrap(), after);
        assert_eq!(edited(&windows(before)).unwrap(), windows(after));
    }
}

#[test]
fn a_file_that_needs_no_change_keeps_its_bytes() {
    let mixed = "[dependencies]\r\naws={path='./new',features=['s3']}\n# No line end.";
    assert_eq!(edited(mixed).unwrap(), mixed);
}

#[test]
fn each_line_keeps_its_own_end() {
    let mixed = |entry| format!("# A.\r\n\n[dependencies]\n{entry}\n\r\n# B.\r\n");
    let after = mixed("aws = { path = \"new\", features = [\"s3\"] }");
    assert_eq!(edited(&mixed("aws = \"7\"")).unwrap(), after);
}

#[test]
fn a_feature_is_turned_off_without_loss_of_a_comment() {
    for (before, after) in [
        ("['s3', 'ec2']", "['ec2']"),
        ("['ec2', 's3']", "['ec2']"),
        ("[\n  'ec2', # Why.\n  's3',\n]", "[\n  'ec2', # Why.\n]"),
        (
            "[\n  # All.\n  's3',\n  'ec2',\n]",
            "[\n  # All.\n  'ec2',\n]",
        ),
        ("[ # All.\n's3', 'ec2']", "[ # All.\n 'ec2']"),
    ] {
        let file = |list| format!("[dependencies.aws]\nfeatures = {list}\n");
        let mut manifest = Manifest::parse(".".as_ref(), file(before).as_bytes()).unwrap();
        let aws = manifest.dependencies().remove(0);
        manifest.disable(&aws, "s3").unwrap();
        assert_eq!(manifest.text(), file(after));
    }
}

#[test]
fn a_value_of_the_wrong_kind_is_named() {
    for (text, fault) in [
        ("dependencies = 1", "`dependencies` must be a table"),
        (
            "[dependencies]\naws = { features = \"s3\" }",
            "`features` must be a list",
        ),
    ] {
        let error = edited(text).unwrap_err().to_string();
        assert!(error.contains(FILE) && error.ends_with(fault), "{error}");
    }
}
