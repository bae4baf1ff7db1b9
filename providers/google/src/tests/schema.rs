use super::*;
use crate::discovery::{Document, Route, VERSIONS, arguments};
use crate::knowledge::FACTS;
use crate::update_rules::{RULES, Rule};

#[tokio::test]
async fn the_schema_binds_and_has_the_names_of_google_native() -> Result<()> {
    let schema = Cloud::new().await?.harness.schema().await?;
    pulumi_schema::Package::parse(schema.to_string().as_bytes())?;
    for version in VERSIONS {
        let find = |part: &str, name: &str| {
            &schema[part][format!("google-native:compute/{version}:{name}")]
        };
        let group = find("resources", "RegionInstanceGroupManager");
        assert_eq!(group["requiredInputs"], json!(["region"]));
        assert_eq!(group["inputProperties"]["namedPorts"]["type"], "array");
        assert_eq!(group["inputProperties"].get("fingerprint"), None);
        let status = group["properties"]["status"]["$ref"].as_str().unwrap();
        assert!(status.ends_with(":InstanceGroupManagerStatusResponse"));
        assert_eq!(
            find("types", "NodeTemplateCpuOvercommitType")["enum"][1]["name"],
            "Enabled"
        );
        assert!(find("types", "FirewallAllowedItem")["properties"]["ipProtocol"].is_object());
        assert_eq!(
            find("functions", "getReservation")["inputs"]["required"],
            json!(["reservation", "zone"])
        );
    }
    Ok(())
}

#[tokio::test]
async fn each_fact_and_rule_is_about_something_that_the_documents_have() -> Result<()> {
    let text = std::fs::read_to_string(FOLDER.join("compute.beta.json"))?;
    let document = Document::parse(&text)?;
    for (schema, property, _) in FACTS {
        let properties = &document.schemas[*schema].properties;
        assert!(properties.contains_key(*property), "{schema}.{property}");
    }
    let mut wrong = Vec::new();
    for collection in RULES.iter().flat_map(|(names, _)| names.split(' ')) {
        let kind = document.kinds().find(|it| it.collection == collection);
        let kind = kind.expect(collection);
        for rule in kind.rules() {
            // The paths that the rule names, and what must then be so of their routes.
            let (paths, fits): (&str, fn(Route) -> bool) = match *rule {
                Rule::Stateful | Rule::Numbered => continue,
                Rule::Immutable(paths) => (paths, |it| !matches!(it, Route::Update(_))),
                Rule::UpdatesAllBut(paths) => (paths, |it| !matches!(it, Route::Update(_))),
                Rule::AlsoSends(path) => (path, |_| true),
                Rule::Setter(_, paths) => (paths, |it| matches!(it, Route::Setter(..))),
                Rule::Items(ref list) => (list.name, |it| it.is_in_place()),
                Rule::UpdatesOnly(paths)
                | Rule::Separately(paths)
                | Rule::Restarts(paths)
                | Rule::ClearedBy(paths, _)
                | Rule::OnlyIf(paths, _) => (paths, |it| it.is_in_place()),
            };
            for (path, _) in arguments(paths) {
                let pulumi_provider::PropertyPath(steps) = path.replace(".*", ".key").parse()?;
                let exists = kind.shapes(&steps).len() == steps.len() || path == "parentId";
                if !exists || !fits(kind.route(&steps)) {
                    wrong.push(format!("{collection}.{path}"));
                }
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn every_type_has_a_token_of_its_own_and_an_id_that_reads_back() -> Result<()> {
    let home = [("PULUMI_HOME".to_owned(), "home".to_owned())].into();
    let settings = [("discovery".into(), FOLDER.to_str().unwrap().into())].into();
    let config = crate::config::Config::new(&settings, &home).unwrap();
    for version in VERSIONS {
        let document = DOCUMENTS.get(&Default::default(), &config, version).await?;
        let mut names = std::collections::BTreeSet::new();
        for kind in document.kinds() {
            assert!(names.insert(kind.name()), "{}", kind.name());
            let address = crate::resource::Address::of(kind.get, |_| Some("x")).unwrap();
            let id = address.id(&kind);
            assert_eq!(
                crate::resource::Address::parse(&kind, &id, &config)?,
                address
            );
            assert_eq!(
                format!("{}/x", address.path(kind.insert)),
                address.path(kind.get)
            );
        }
        assert!(names.len() > 80);
    }
    Ok(())
}
