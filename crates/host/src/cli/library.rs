//! `cargo pulumi use` adds our optional libraries to a package.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::manifest::{Kind, Manifest};
use crate::project::Project;
use crate::sdks::dir::SdkDir;
use crate::sdks::{link, runtime};
use crate::workspace;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "LIBRARY", required = true)]
    libraries: Vec<Library>,
    /// The crate that is to use them, if not the one in this folder
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Library {
    /// Derives for components, configuration and stack outputs
    Derive,
    /// A service's settings: for the crate that declares them, and the program that fills them
    Settings,
    /// Unit tests with mocks, as a dev-dependency
    Testing,
    /// Providers, and custom resources inside a program
    Provider,
    /// Policy packs
    Policy,
    /// Driving the engine from code
    Automation,
    /// The functions that converted programs call
    Builtins,
}

impl Library {
    fn name(self) -> &'static str {
        match self {
            Library::Derive => "derive",
            Library::Settings => "settings",
            Library::Testing => "testing",
            Library::Provider => "provider",
            Library::Policy => "policy",
            Library::Automation => "automation",
            Library::Builtins => "builtins",
        }
    }

    /// Makes the package use it.
    pub fn add(self, sdk_dir: &SdkDir) -> Result<()> {
        let (package, dir) = (self.package(), sdk_dir.runtime.join(self.name()));
        ensure!(
            dir.is_dir() || sdk_dir.registry.is_some(),
            "`{}` points to {}, which has no `{}` folder. Add `{package}` from where that runtime \
             came, or remove the dependency and run this again",
            runtime::PACKAGE,
            sdk_dir.runtime.display(),
            self.name(),
        );
        match self {
            Library::Derive => self.enable(sdk_dir),
            Library::Settings => {
                link::depend(sdk_dir, &package, &dir)?;
                self.enable(sdk_dir)
            }
            Library::Testing => link::depend_as(Kind::Dev, sdk_dir, &package, &dir),
            _ => link::depend(sdk_dir, &package, &dir),
        }
    }

    /// Turns on the runtime's feature of this name, if the package uses the runtime.
    pub fn enable(self, sdk_dir: &SdkDir) -> Result<()> {
        Manifest::edit(&sdk_dir.package, |manifest| {
            let runtime = workspace::dependency(manifest, runtime::PACKAGE)?;
            runtime.map_or(Ok(()), |runtime| manifest.enable(&runtime, self.name()))
        })
    }

    fn package(self) -> String {
        format!("{}-{}", runtime::PACKAGE, self.name())
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let here = super::current_dir()?;
    let project = Project::around(&here)?;
    let (user, mut sdk_dir) = super::user(&here, arguments.manifest_path, project.as_ref())?;
    sdk_dir.package = user.dir.clone();
    let _lock = sdk_dir.open()?;
    // A service and its settings must not get the runtime.
    let is_program = project.is_some_and(|it| it.package_dir() == Some(&user.dir));
    match is_program
        || arguments
            .libraries
            .iter()
            .any(|it| *it != Library::Settings)
    {
        true => link::use_runtime(&sdk_dir)?,
        false => link::exclude(&sdk_dir)?,
    }
    for library in arguments.libraries {
        library.add(&sdk_dir)?;
        let user = user.name().unwrap_or_default();
        match library {
            Library::Derive => eprintln!("{user} uses {}, with derive on.", runtime::PACKAGE),
            Library::Testing => eprintln!("The tests of {user} use {}.", library.package()),
            _ => eprintln!("{user} uses {}.", library.package()),
        }
    }
    Ok(())
}
