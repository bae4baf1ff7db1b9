//! A program with a resource of its own: an entry in a register that no provider knows.

use std::io::ErrorKind;
use std::process::ExitCode;
use std::{env, fs};

use pulumi_provider::dynamic::{self, Declare};
use pulumi_provider::{Object, Operation, Resource, Result};

#[derive(Object)]
struct EntryArgs {
    #[pulumi(auto_name, replace)]
    key: String,
    text: String,
}

#[derive(Object)]
struct Entry {
    #[pulumi(flatten)]
    args: EntryArgs,
    #[pulumi(stable)]
    path: String,
}

impl Entry {
    fn new(key: String, text: String) -> Result<Entry> {
        let path = env::current_dir()?.join("register").join(&key);
        let (args, path) = (EntryArgs { key, text }, path.display().to_string());
        Ok(Entry { args, path })
    }
}

impl Resource for Entry {
    type Client = ();
    type Inputs = EntryArgs;

    async fn create(op: Operation<Self>, args: EntryArgs) -> Result<(String, Entry)> {
        fs::create_dir_all("register")?;
        Ok((args.key.clone(), Entry::update(op, args).await?))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Entry>> {
        let mut entry = Entry::new(op.id().to_owned(), String::new())?;
        entry.args.text = match fs::read_to_string(&entry.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        Ok(Some(entry))
    }

    async fn update(_: Operation<Self>, args: EntryArgs) -> Result<Entry> {
        let entry = Entry::new(args.key, args.text)?;
        fs::write(&entry.path, &entry.args.text)?;
        Ok(entry)
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        match fs::remove_file(op.state()?.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => Ok(other?),
        }
    }
}

async fn program(ctx: pulumi::Context) -> pulumi::Result<()> {
    let token = Entry::declare()
        .set(EntryArgs::TEXT, ctx.config().secret("token")?)
        .register(&ctx, "token");
    let index = Entry::declare()
        .set(EntryArgs::KEY, "index")
        .set(EntryArgs::TEXT, token.get(Entry::PATH))
        .register(&ctx, "index");
    ctx.export("index", index.get(Entry::PATH));
    Ok(())
}

fn main() -> ExitCode {
    dynamic::main(dynamic::package().resource::<Entry>(), program)
}
