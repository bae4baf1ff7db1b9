use super::*;
use crate::discovery::{Route, VERSIONS};
use crate::knowledge::{FACTS, Fact};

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
async fn each_fact_is_about_something_that_the_documents_have() -> Result<()> {
    let text = std::fs::read_to_string(FOLDER.join("compute.v1.json"))?;
    let document = crate::discovery::Document::parse(&text)?;
    for (schema, property, fact) in FACTS {
        let shape = &document.schemas[*schema];
        assert!(
            property.is_empty() || shape.properties.contains_key(*property),
            "{schema}.{property}"
        );
        for kind in document
            .kinds()
            .filter(|kind| std::ptr::eq(kind.shape, shape))
        {
            let route = |path: &str| {
                let path: pulumi_provider::PropertyPath = path.parse().unwrap();
                assert_eq!(kind.shapes(&path.0).len(), path.0.len(), "{schema}.{path}");
                kind.route(&path.0)
            };
            match fact {
                Fact::Method { path, .. } => {
                    assert!(matches!(route(path), Route::Setter { .. }), "{path}")
                }
                // Only alpha and beta have the list of projects.
                Fact::UpdatesOnly(paths) => (paths.iter().filter(|it| !it.ends_with(".projects")))
                    .for_each(|path| {
                        assert!(matches!(route(path), Route::Update(_)), "{schema}.{path}")
                    }),
                _ => {}
            }
        }
    }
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
