//! Compiles many programs into one executable, so that their SDKs are built and linked once.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use serde_json::{Value, json};
use testbed::{Project, Result, checkout};

/// The variable that tells the executable which program to run.
const CHOICE: &str = "BUNDLED_PROGRAM";

/// A `Bundle` is an executable that has a module for each program.
pub struct Bundle {
    executable: PathBuf,
}

impl Bundle {
    /// Builds programs in a project that has their dependencies. Each has a name, and the files of
    /// its `src` folder.
    pub fn build<'a>(
        project: &mut Project,
        programs: impl IntoIterator<Item = (&'a str, &'a BTreeMap<String, String>)>,
    ) -> Result<Bundle> {
        let (mut modules, mut arms) = (String::new(), String::new());
        for (name, files) in programs {
            let module = format!("program_{}", name.to_lowercase().replace('-', "_"));
            for (file, code) in files {
                let code = code.replace("crate::", &format!("crate::{module}::"));
                let entry = "pub fn __start() -> std::process::ExitCode { main() }";
                match file.as_str() {
                    "main.rs" => project.write(&format!("src/{module}/mod.rs"), code + entry)?,
                    _ => project.write(&format!("src/{module}/{file}"), code)?,
                }
            }
            modules += &format!("mod {module};\n");
            arms += &format!("Ok({name:?}) => {module}::__start(),\n");
        }
        let main = format!(
            "{modules}fn main() -> std::process::ExitCode {{
                match std::env::var({CHOICE:?}).as_deref() {{ {arms} other => panic!(\"{{other:?}}\") }}
            }}"
        );
        project.write("src/main.rs", main)?;

        // The conversion tests share this folder, in which the runtime and the SDKs stay built.
        let target = checkout::binaries()?.join("converted");
        project
            .env("CARGO_TARGET_DIR", &target)
            .env("CARGO_INCREMENTAL", "0");
        checkout::pin_versions(project.dir())?;
        project.cargo(&["build", "--quiet"])?.ok()?;
        let name = project.dir().file_name().unwrap_or_default().display();
        let executable = target.join(format!("debug/{name}{EXE_SUFFIX}"));
        Ok(Bundle { executable })
    }

    /// Returns a project that runs one of the programs, with this stack file.
    pub fn project(&self, name: &str, settings: &Value) -> Result<Project> {
        let mut project = Project::empty(name)?;
        let runtime = json!({"name": "rust", "options": {"binary": self.executable}});
        project.write(
            "Pulumi.yaml",
            json!({"name": name, "runtime": runtime}).to_string(),
        )?;
        project.write("Pulumi.sandbox.yaml", settings.to_string())?;
        project.env(CHOICE, name);
        Ok(project)
    }
}
