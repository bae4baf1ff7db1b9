//! Finds the copy of `pulumi-language-rust` that the engine runs, and compares it with this program.
//!
//! The engine takes the first of three: the folder that `plugins.languages` names in Pulumi.yaml,
//! the executable on `PATH`, and the newest release in its plugin cache. It warns of every plugin
//! on `PATH` that does not ship with Pulumi, even one beside `pulumi`.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pulumi_files::MAX_SETTINGS_BYTES;
use pulumi_files::yaml::Node;
use semver::Version;

use crate::project::Project;
use crate::sdks::runtime::{self, VERSION};
use crate::{files, providers};

/// The name of the plugin's executable.
pub const NAME: &str = "pulumi-language-rust";

/// Where the engine finds the plugin.
#[derive(Debug, PartialEq)]
pub enum Origin {
    Project,
    Path,
    Cache(Version),
}

/// A copy of the plugin.
pub struct LanguagePlugin {
    pub path: PathBuf,
    pub origin: Origin,
}

/// Names this build by its version and the runtime that it carries, as `--version` prints it.
pub fn build_name() -> String {
    format!("{VERSION}+{:.12}", runtime::digest())
}

/// Returns whether this process runs under the plugin's name. `cargo pulumi install-plugin` installs
/// its own executable under that name.
pub fn is_this_process() -> bool {
    std::env::current_exe().is_ok_and(|path| path.file_stem().is_some_and(|name| name == NAME))
}

impl LanguagePlugin {
    /// Finds the copy that the engine runs, in a project or outside one.
    pub fn find(project: Option<&Project>) -> Result<LanguagePlugin> {
        if let Some(dir) = project.and_then(named_folder) {
            return Ok(LanguagePlugin::at(&dir, Origin::Project));
        }
        let ignores_path = std::env::var("PULUMI_IGNORE_AMBIENT_PLUGINS")
            .is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
        if let (false, Ok(path)) = (ignores_path, which::which(NAME)) {
            let origin = Origin::Path;
            return Ok(LanguagePlugin { path, origin });
        }
        newest(&providers::plugin_cache()?).with_context(|| {
            format!("`{NAME}` is not installed. Run `cargo pulumi install-plugin`")
        })
    }

    /// Returns the place of this release in the plugin cache, which may be empty.
    pub fn of_this_release() -> Result<LanguagePlugin> {
        let dir = providers::plugin_cache()?.join(format!("language-rust-v{VERSION}"));
        Ok(LanguagePlugin::at(&dir, Origin::Cache(VERSION.parse()?)))
    }

    fn at(dir: &Path, origin: Origin) -> LanguagePlugin {
        let path = dir.join(format!("{NAME}{EXE_SUFFIX}"));
        LanguagePlugin { path, origin }
    }

    /// Returns the folder that holds it.
    pub fn dir(&self) -> PathBuf {
        files::join(&self.path, "..")
    }

    /// Returns whether it is installed whole, and has the same bytes as this program.
    pub fn is_copy_of_this_program(&self) -> Result<bool> {
        let this = files::canonical(&std::env::current_exe()?)?;
        let this =
            std::fs::read(&this).with_context(|| format!("cannot read {}", this.display()))?;
        Ok(!is_partial(&self.dir()) && files::holds(&self.path, &this))
    }

    /// Fails unless it was built from the same source as this program.
    pub fn ensure_same_build(&self) -> Result<()> {
        let path = self.path.display();
        let mut command = Command::new(&self.path);
        let output = command.arg("--version").stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot start {path}. {}", self.remedy()))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let found = text.split_whitespace().nth(1).unwrap_or_default();
        let (found, ours) = (found.trim_end_matches(':'), build_name());
        ensure!(
            found == ours,
            "Pulumi runs {path}, which is version {found}, and `cargo pulumi` is {ours}. {}",
            self.remedy()
        );
        // Two builds may differ in their generators alone. Cargo puts its pair in one folder.
        let this = files::canonical(&std::env::current_exe()?)?;
        ensure!(
            files::canonical(&self.path)?.parent() == this.parent()
                || self.is_copy_of_this_program()?,
            "Pulumi runs {path}, which is another build of {VERSION} than `cargo pulumi`. {}",
            self.remedy()
        );
        Ok(())
    }

    /// Says how to make the engine run this build from its plugin cache instead.
    pub fn remedy(&self) -> String {
        let install = "`cargo pulumi install-plugin`";
        match &self.origin {
            Origin::Project => "Remove it from `plugins.languages` in Pulumi.yaml".into(),
            Origin::Path => format!(
                "Take it off PATH, as with `cargo uninstall pulumi-rs-host --bin {NAME}`, and run \
                 {install}"
            ),
            Origin::Cache(version)
                if VERSION
                    .parse()
                    .is_ok_and(|ours| rank(version) > rank(&ours)) =>
            {
                format!("Run `pulumi plugin rm language rust {version}` and {install}")
            }
            Origin::Cache(_) => format!("Run {install}"),
        }
    }
}

/// Returns the folder that a project's settings give for the plugin.
fn named_folder(project: &Project) -> Option<PathBuf> {
    let settings =
        files::read_mapping(&project.root.join(project.file), MAX_SETTINGS_BYTES).ok()?;
    let mut languages = settings.at(&["plugins", "languages"])?.items().iter();
    let rust = languages.find(|it| it.at(&["name"]).and_then(Node::text) == Some("rust"))?;
    Some(files::join(&project.root, rust.at(&["path"])?.text()?))
}

/// Orders versions as the engine does: any release comes before every pre-release.
fn rank(version: &Version) -> (bool, &Version) {
    (version.pre.is_empty(), version)
}

/// Returns whether the engine has marked a plugin's folder as not yet installed.
fn is_partial(dir: &Path) -> bool {
    dir.with_added_extension("partial").exists()
}

fn newest(cache: &Path) -> Option<LanguagePlugin> {
    let versioned = |dir: PathBuf| {
        let name = dir.file_name()?.to_str()?;
        let version = Version::parse(name.strip_prefix("language-rust-v")?).ok()?;
        (dir.is_dir() && !is_partial(&dir)).then_some((version, dir))
    };
    let installed = files::entries(cache).into_iter().filter_map(versioned);
    let (version, dir) = installed.max_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)))?;
    Some(LanguagePlugin::at(&dir, Origin::Cache(version)))
}
