//! Reads what an executable needs from the system that runs it.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian as LE, ReadCache, ReadRef};
use serde::{Deserialize, Serialize};

use crate::Platform;

/// A release of the GNU C library.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Glibc(pub u32, pub u32);

impl Glibc {
    /// Reads the name of a symbol version, such as `GLIBC_2.34`.
    fn of_version(name: &[u8]) -> Option<Glibc> {
        let release = str::from_utf8(name).ok()?.strip_prefix("GLIBC_")?;
        // The linker asks for this one when it has packed the relocations.
        if release == "ABI_DT_RELR" {
            return Some(Glibc(2, 36));
        }
        let mut numbers = release.split('.').map(|number| number.parse().ok());
        Some(Glibc(numbers.next()??, numbers.next()??))
    }

    /// Returns the release of a `libc.so.6`, if that is a glibc for the platform.
    pub fn of_library(data: &[u8], platform: Platform) -> Option<Glibc> {
        let header = FileHeader64::<LE>::parse(data).ok()?;
        let sections = header.sections(LE, data).ok()?;
        let (mut definitions, link) = sections.gnu_verdef(LE, data).ok()??;
        let strings = sections.strings(LE, data, link).ok()?;
        let mut newest = None;
        while let Some((_, mut names)) = definitions.next().ok()? {
            let name = names.next().ok()??.name(LE, strings).ok()?;
            newest = newest.max(Glibc::of_version(name));
        }
        newest.filter(|_| platform_of(header) == Some(platform))
    }
}

impl fmt::Display for Glibc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// A Linux executable that is known to be for its platform.
#[derive(Clone, Debug)]
pub struct Executable {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) platform: Platform,
    /// The file names of its dynamic loader and its shared libraries. A static one has none.
    pub(crate) libraries: BTreeSet<String>,
    /// The oldest glibc that has all its symbols.
    glibc: Option<Glibc>,
}

impl Executable {
    /// Reads the binary `name` at `path`. Fails if it is for another platform.
    pub fn open(name: &str, path: &Path, platform: Platform) -> Result<Executable> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let data = &ReadCache::new(file);
        let header = FileHeader64::<LE>::parse(data).ok();
        let found = header.and_then(platform_of);
        let (Some(header), true) = (header, found == Some(platform)) else {
            let found = found.map_or("another system".into(), |it| it.to_string());
            bail!(
                "the linker gave an executable for {found}, not for {platform}. Correct `linker` \
                 under `[target.{}-*]` in Cargo's configuration, or remove it to link with \
                 cargo-zigbuild",
                platform.target_prefix()
            );
        };
        let (libraries, glibc) = needs(header, data)
            .with_context(|| format!("{} is not a valid executable", path.display()))?;
        Ok(Executable {
            name: name.to_owned(),
            path: path.to_owned(),
            platform,
            libraries,
            glibc,
        })
    }

    /// Fails if it needs a newer glibc than the one that `system` has.
    pub(crate) fn ensure_runs_on(&self, system: &str, has: Glibc) -> Result<()> {
        let needed = self.glibc.unwrap_or(has);
        ensure!(
            needed <= has,
            "it needs glibc {needed}, and {system} has {has}. Add `.glibc(\"{has}\")` to the \
             `Binary`, which links with cargo-zigbuild, or `.musl()` to link it statically"
        );
        Ok(())
    }
}

fn platform_of(header: &FileHeader64<LE>) -> Option<Platform> {
    match header.e_machine(LE) {
        elf::EM_X86_64 => Some(Platform::LinuxAmd64),
        elf::EM_AARCH64 => Some(Platform::LinuxArm64),
        _ => None,
    }
}

fn needs<'a>(
    header: &FileHeader64<LE>,
    data: impl ReadRef<'a>,
) -> object::Result<(BTreeSet<String>, Option<Glibc>)> {
    let mut paths = Vec::new();
    for segment in header.program_headers(LE, data)? {
        paths.extend(segment.interpreter(LE, data)?);
    }
    let sections = header.sections(LE, data)?;
    let dynamic = sections.dynamic_table(LE, data)?;
    for entry in dynamic.iter().filter(|it| it.tag == elf::DT_NEEDED) {
        paths.push(dynamic.string(entry)?);
    }
    let names = paths
        .iter()
        .filter_map(|it| it.rsplit(|byte| *byte == b'/').next());
    let libraries = names.map(|it| String::from_utf8_lossy(it).into_owned());

    let mut glibc = None;
    if let Some((mut files, link)) = sections.gnu_verneed(LE, data)? {
        let strings = sections.strings(LE, data, link)?;
        while let Some((_, mut versions)) = files.next()? {
            while let Some(version) = versions.next()? {
                // The loader starts a program whose weak version is missing.
                if !version.vna_flags.get(LE).contains(elf::VER_FLG_WEAK) {
                    glibc = glibc.max(Glibc::of_version(version.name(LE, strings)?));
                }
            }
        }
    }
    Ok((libraries.collect(), glibc))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Returns a static executable that is not read from its file.
    pub fn unchecked(path: &Path) -> Executable {
        Executable {
            name: "api".into(),
            path: path.to_owned(),
            platform: Platform::LinuxAmd64,
            libraries: BTreeSet::new(),
            glibc: None,
        }
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let read = |name: &str| Glibc::of_version(name.as_bytes());
        assert!(read("GLIBC_2.9") < read("GLIBC_2.34"));
        assert_eq!(read("GLIBC_2.2.5"), Some(Glibc(2, 2)));
        assert_eq!(read("GLIBC_PRIVATE"), None);
        assert_eq!(read("GCC_3.0"), None);
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
    fn this_program_needs_glibc_and_is_for_one_platform() -> Result<()> {
        let path = std::env::current_exe()?;
        let this = Executable::open("test", &path, Platform::LinuxAmd64)?;
        assert!(this.libraries.contains("libc.so.6"));
        assert!(this.libraries.contains("ld-linux-x86-64.so.2"));
        this.ensure_runs_on("the future", Glibc(3, 0))?;
        let error = this.ensure_runs_on("the past", Glibc(2, 5)).unwrap_err();
        assert!(error.to_string().contains(".glibc(\"2.5\")"), "{error}");

        let error = Executable::open("test", &path, Platform::LinuxArm64).unwrap_err();
        let expected = "for linux/amd64, not for linux/arm64";
        assert!(error.to_string().contains(expected), "{error}");
        Ok(())
    }
}
