//! A provider that programs in any language can use.

use std::io::{ErrorKind, Write};

use pulumi_provider::{Object, Operation, Package, Resource, Result, ServeError};

#[derive(Clone, Object)]
struct FileArgs {
    /// Where it is. No file may be there yet.
    #[pulumi(replace)]
    path: String,
    /// What it holds.
    text: String,
}

/// A text file on the machine that deploys.
#[derive(Object)]
struct File {
    #[pulumi(flatten)]
    args: FileArgs,
}

impl Resource for File {
    type Client = ();
    type Inputs = FileArgs;

    async fn create(op: Operation<Self>, args: FileArgs) -> Result<(String, Self)> {
        let mut file = std::fs::File::create_new(&args.path)?;
        // The engine never hides an id, and any input may be a secret, so the id holds none.
        let id = op.idempotency_key().to_owned();
        // From here on the stack keeps the file, even if the rest fails.
        op.created(&id);
        file.write_all(args.text.as_bytes())?;
        Ok((id, File { args }))
    }

    async fn read(op: Operation<Self>) -> Result<Option<Self>> {
        // To import a file, give its path as the id.
        let path = match op.is_import() {
            true => op.id().to_owned(),
            false => op.old_inputs()?.path,
        };
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text?,
        };
        let args = FileArgs { path, text };
        Ok(Some(File { args }))
    }

    async fn update(_: Operation<Self>, args: FileArgs) -> Result<Self> {
        std::fs::write(&args.path, &args.text)?;
        Ok(File { args })
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        match std::fs::remove_file(op.old_inputs()?.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => Ok(removed?),
        }
    }
}

fn main() -> Result<(), ServeError> {
    let package = Package::<()>::new("PACKAGE-NAME", env!("CARGO_PKG_VERSION"));
    pulumi_provider::serve(package.resource::<File>())
}
