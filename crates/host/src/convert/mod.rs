//! Rust from PCL: the programs that `pulumi import` prints, and the projects of `pulumi convert`.

mod imported;
mod layout;

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::Result;
use pulumi_pcl::{Diagnostics, Packages, Program, Source, Strictness};
use pulumi_programgen::Generated;
use pulumi_proto::pulumirpc::codegen::{Diagnostic, DiagnosticSeverity, Pos, Range};
use pulumi_proto::pulumirpc::{
    GenerateProgramRequest, GenerateProgramResponse, GenerateProjectRequest,
    GenerateProjectResponse,
};
use pulumi_schema::Package;

use crate::stack::with_large_stack;
use crate::{files, sdks};

/// A package that the program names, or that one of those refers to.
struct Loaded {
    package: Arc<Package>,
    schema: Vec<u8>,
}

struct Converted {
    generated: Generated,
    loaded: BTreeMap<String, Loaded>,
}

pub async fn program(request: GenerateProgramRequest) -> Result<GenerateProgramResponse> {
    let texts = request.source.iter();
    let source =
        with_large_stack(|| Source::from_files(texts.map(|(name, text)| (&**name, &**text))))?;
    let (loader, strict) = (&request.loader_target, request.strict);
    let (converted, diagnostics) =
        convert(source, loader, strict, imported::remove_wrong_inputs).await?;
    let files = converted.into_iter().flat_map(|c| c.generated.files);
    Ok(GenerateProgramResponse {
        source: files.map(|(name, code)| (name, code.into())).collect(),
        diagnostics,
    })
}

pub async fn project(request: GenerateProjectRequest) -> Result<GenerateProjectResponse> {
    let source = with_large_stack(|| Source::read(request.source_directory.as_ref()))?;
    let (loader, strict) = (&request.loader_target, request.strict);
    let (converted, diagnostics) = convert(source, loader, strict, |_| {}).await?;
    if let Some(converted) = converted {
        let dir = files::join(&std::env::current_dir()?, &request.target_directory);
        tokio::task::spawn_blocking(move || layout::write(&dir, &request, &converted)).await??;
    }
    Ok(GenerateProjectResponse { diagnostics })
}

/// Gives no program if any of the diagnostics is an error.
async fn convert(
    source: Result<Source, Diagnostics>,
    loader: &str,
    strict: bool,
    adjust: fn(&mut Program),
) -> Result<(Option<Converted>, Vec<Diagnostic>)> {
    let refused = |errors: Diagnostics| (None, report(errors.0, DiagnosticSeverity::DiagError));
    let source = match source {
        Ok(source) => source,
        Err(errors) => return Ok(refused(errors)),
    };
    let (mut packages, mut loaded) = (Packages::default(), BTreeMap::new());
    while let Some(dependency) = packages.missing(&source) {
        let schema = sdks::load::fetch(loader, &dependency).await;
        match schema.and_then(|schema| Ok((Arc::new(Package::parse(&schema)?), schema))) {
            Ok((package, schema)) => {
                packages.provide(dependency.package_name(), package.clone());
                loaded.insert(package.name.clone(), Loaded { package, schema });
            }
            Err(error) => packages.unavailable(dependency.package_name(), format!("{error:#}")),
        }
    }
    let strictness = match strict {
        true => Strictness::Strict,
        false => Strictness::Lenient,
    };
    let generated = with_large_stack(|| {
        let mut program = pulumi_pcl::bind(&source, &packages, strictness)?;
        adjust(&mut program);
        let mut generated = pulumi_programgen::generate(&program)?;
        generated.warnings.extend(program.warnings);
        Ok(generated)
    })?;
    let mut generated = match generated {
        Ok(generated) => generated,
        Err(errors) => return Ok(refused(errors)),
    };
    for code in generated.files.values_mut() {
        // The code is legible as it is, and a toolchain need not have rustfmt.
        if let Some(formatted) = rustfmt(code) {
            *code = formatted;
        }
    }
    let warnings = std::mem::take(&mut generated.warnings);
    let warnings = report(warnings, DiagnosticSeverity::DiagWarning);
    Ok((Some(Converted { generated, loaded }), warnings))
}

fn rustfmt(code: &str) -> Option<String> {
    let mut command = Command::new("rustfmt");
    command.args(["--edition", "2024"]).stderr(Stdio::null());
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()).ok()?;
    // It reads everything before it writes anything.
    let sent = child
        .stdin
        .take()
        .map(|mut pipe| pipe.write_all(code.as_bytes()));
    let output = child.wait_with_output().ok()?;
    sent?.ok().filter(|()| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

fn report(all: Vec<pulumi_pcl::Diagnostic>, severity: DiagnosticSeverity) -> Vec<Diagnostic> {
    let diagnostic = |pulumi_pcl::Diagnostic { location, message }| {
        let position = Pos {
            line: location.line.into(),
            column: location.column.into(),
            byte: 0,
        };
        Diagnostic {
            severity: severity.into(),
            summary: message,
            subject: Some(Range {
                filename: location.file.to_string(),
                start: Some(position),
                end: Some(position),
            }),
            ..Diagnostic::default()
        }
    };
    all.into_iter().map(diagnostic).collect()
}
