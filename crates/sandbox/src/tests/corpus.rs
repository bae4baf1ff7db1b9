use std::path::PathBuf;

use pulumi_provider::{CheckRequest, DiffRequest, InvokeRequest, ReadRequest};

use super::*;
use crate::catalog::Catalog;
use crate::check;
use crate::fill::Filler;
use crate::samples::Seed;

/// What a made-up value may lack: a resource to refer to, or the far end of a huge type.
fn mistyped(failures: Vec<pulumi_provider::Failure>) -> Vec<String> {
    let reasons = failures.into_iter().map(|failure| failure.reason);
    reasons
        .filter(|why| !why.ends_with("is required"))
        .collect()
}

fn corpus_schemas() -> Vec<PathBuf> {
    let folder = testbed::checkout::shared("corpus/schemas").unwrap();
    let names = testbed::files::list(&folder, &[]).unwrap().into_iter();
    let names = names.filter_map(|path| {
        Some(
            path.file_name()?
                .to_str()?
                .strip_suffix(".json.xz")?
                .to_owned(),
        )
    });
    let mut schemas: Vec<_> = names
        .map(|name| testbed::checkout::corpus_schema(&name).unwrap())
        .collect();
    let cases = fs::read_dir(testbed::checkout::shared("cases/schemas").unwrap()).unwrap();
    schemas.extend(
        cases
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file()),
    );
    schemas
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_resource_and_function_of_the_corpus_gives_values_of_its_own_types() {
    let (context, none) = (Context::default(), Properties::new());
    let (mut tried, mut wrong) = (0, Vec::new());
    for schema in corpus_schemas() {
        let (folder, schema) = (TempDir::new().unwrap(), [schema]);
        let provider = Sandbox::open(folder.path(), &schema).unwrap().provider("");
        let catalog = Catalog::load(&schema).unwrap();
        let scope = catalog.scopes().next().unwrap();
        let sample = |properties| {
            Filler::default().complete(scope.fields(properties), &none, Seed::new(""), &|_| true)
        };
        for (token, resource) in &scope.package.resources {
            let request = CheckRequest::new(target(token), sample(&resource.inputs));
            let checked = provider.check(&context, request).await.unwrap();
            let request = CreateRequest::new(target(token), checked.inputs.clone());
            let created = provider.create(&context, request).await.unwrap();
            let request = ReadRequest::new(target(token), created.id);
            let read = provider.read(&context, request).await.unwrap().unwrap();
            assert_eq!(read.state, created.state, "{token}");
            let request = DiffRequest::new(target(token), read.inputs.unwrap(), checked.inputs);
            let diff = provider.diff(&context, request).await.unwrap();
            assert_eq!(diff.changes.unwrap(), [], "{token}");

            // An overlay takes any fields, and keeps them beside its outputs.
            let mut state = created.state;
            let is_output = |name: &String| resource.outputs.iter().any(|it| it.name == *name);
            state.retain(|name, _| !resource.is_overlay || is_output(name));
            let outputs = check::inputs(scope.fields(&resource.outputs), &state);
            let reasons = mistyped([checked.failures, outputs].concat());
            wrong.extend(reasons.first().map(|why| format!("{token}: {why}")));
            tried += 1;
        }
        for (token, function) in &scope.package.functions {
            let request = InvokeRequest::new(token, sample(&function.inputs));
            let answer = provider.invoke(&context, request).await.unwrap();
            let mut failures = answer.failures;
            if let pulumi_schema::Returns::Object(result) = &function.returns {
                failures.extend(check::inputs(
                    scope.fields(&result.properties),
                    &answer.result,
                ));
            }
            wrong.extend(
                mistyped(failures)
                    .first()
                    .map(|why| format!("{token}: {why}")),
            );
        }
    }
    assert!(tried > 1000, "only {tried} resources were found");
    assert!(
        wrong.is_empty(),
        "{} are wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}
