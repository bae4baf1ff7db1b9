use std::time::{Duration, UNIX_EPOCH};

use super::*;

/// A cache with room for two libraries, and the build folders around it.
struct Scratch {
    dir: tempfile::TempDir,
    cache: Cache,
}

const LIBRARY: [u8; 1000] = [0; 1000];

impl Scratch {
    fn new() -> Result<Scratch> {
        let dir = tempfile::tempdir()?;
        let cache = Cache {
            dir: dir.path().join("cache").join(SNAPSHOTS),
            limit: 2500,
        };
        Ok(Scratch { dir, cache })
    }

    fn at(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    /// Builds and saves these one-letter crates, after making every snapshot an hour older.
    fn save(&self, names: &str) -> Result<Compiled> {
        for dir in self.cache.snapshots() {
            let index = File::options().write(true).open(dir.join(INDEX))?;
            index.set_modified(index.metadata()?.modified()? - Duration::from_secs(3600))?;
        }
        let compiled = Compiled::fake(self.at(names), names, &LIBRARY)?;
        self.cache.try_save(&compiled).map(|()| compiled)
    }

    /// Lists the crates of each snapshot.
    fn kept(&self) -> Vec<String> {
        let names = |dir: &PathBuf| read_index(dir).iter().map(|it| &it[..1]).collect();
        let mut kept: Vec<String> = self.cache.snapshots().iter().map(names).collect();
        kept.sort();
        kept
    }
}

#[test]
fn what_was_used_longest_ago_is_dropped() -> Result<()> {
    let scratch = Scratch::new()?;
    scratch.save("a")?;
    scratch.save("b")?;
    scratch.cache.restore(b"a v1.0.0||", &scratch.at("new"))?;
    let third = scratch.save("c")?;
    assert_eq!(scratch.kept(), ["a", "c"]);

    let index = scratch.cache.dir.join(third.name()).join(INDEX);
    (File::options().write(true).open(index)?)
        .set_modified(UNIX_EPOCH + Duration::from_secs(9999))?;
    assert!(scratch.cache.mark_used(&third));
    scratch.save("d")?;
    assert_eq!(scratch.kept(), ["c", "d"]);

    scratch.save("efg")?;
    assert_eq!(scratch.kept(), ["efg"]);
    assert!(!scratch.cache.mark_used(&third));
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_file_that_snapshots_share_counts_once() -> Result<()> {
    let scratch = Scratch::new()?;
    let both = scratch.save("ab")?;
    let first = Compiled::new(both.dir, both.units[..1].to_vec());
    scratch.cache.try_save(&first)?;
    assert_eq!(scratch.kept(), ["a", "ab"]);
    Ok(())
}

#[test]
fn no_file_is_taken_from_a_running_build() -> Result<()> {
    let scratch = Scratch::new()?;
    let first = scratch.save("ab")?;
    let tree = b"a v1.0.0||\nb v1.0.0||";
    scratch.cache.restore(tree, &scratch.at("running"))?;

    let restoring = scratch.cache.hold().context("the cache has no lock")?;
    let saving = scratch.cache.dir.join(format!("{UNFINISHED}saving/file"));
    files::write(&saving, b"")?;
    scratch.save("cd")?;
    assert!(scratch.kept() == ["ab", "cd"] && saving.exists());

    restoring.unlock()?;
    scratch.save("ef")?;
    assert!(scratch.kept() == ["ef"] && !saving.exists());
    for dir in [&first.dir, &scratch.at("running")] {
        let libraries = files::entries(&dir.join("debug/deps"));
        assert_eq!(libraries.len(), 2);
        assert!(libraries.iter().all(|it| files::holds(it, &LIBRARY)));
    }
    Ok(())
}

#[test]
fn the_first_releases_builds_go_first_unless_they_are_running() -> Result<()> {
    let scratch = Scratch::new()?;
    let runtime = |dir| scratch.at(&format!("cache/{dir}/deps/libpulumi-0123456789abcdef.rlib"));
    let [plain, for_target, users] = ["debug", "aarch64-apple-darwin/debug", "mine/debug"];
    for dir in [plain, for_target, users] {
        files::write(&runtime(dir), &LIBRARY)?;
        files::write(&scratch.at(&format!("cache/{dir}/.cargo-lock")), b"")?;
    }
    files::write(&scratch.at("cache/mine/debug/program"), b"")?;
    let cargo = File::open(scratch.at("cache/debug/.cargo-lock"))?;
    cargo.lock()?;
    scratch.save("ab")?;
    assert!(runtime(plain).exists() && !runtime(for_target).exists());
    cargo.unlock()?;
    scratch.save("cd")?;
    assert!(!runtime(plain).exists() && runtime(users).exists());
    Ok(())
}
