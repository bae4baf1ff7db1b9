//! A provider of text files in a folder.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use pulumi_provider::{
    Client, Context, Enum, Error, Function, Object, Operation, Package, Resource, Result,
    ServeError,
};

/// Where the files are kept.
#[derive(Object)]
struct Config {
    /// The folder. Moving to another replaces every file.
    #[pulumi(replace)]
    root: String,
    /// The most bytes that a file may hold.
    #[pulumi(default = 65536)]
    limit: u32,
}

struct Folder(Config);

impl Client for Folder {
    type Config = Config;

    async fn connect(_: &Context, config: Config) -> Result<Folder> {
        Ok(Folder(config))
    }
}

impl Folder {
    fn path(&self, name: &str) -> Result<PathBuf> {
        plain_name(name).map_err(|reason| Error::new(format!("a file's name {reason}")))?;
        Ok(PathBuf::from(&self.0.root).join(name))
    }

    fn load(&self, name: &str) -> Result<Option<File>> {
        let path = self.path(name)?;
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        Ok(Some(File {
            args: FileArgs {
                name: name.to_owned(),
                lines: text.lines().map(str::to_owned).collect(),
                line_end: match text.contains("\r\n") {
                    true => LineEnd::Crlf,
                    false => LineEnd::Lf,
                },
            },
            path: path.display().to_string(),
            size: text.len().try_into()?,
        }))
    }

    fn fill(&self, mut file: fs::File, args: &FileArgs) -> Result<File> {
        let end = match args.line_end {
            LineEnd::Lf => "\n",
            LineEnd::Crlf => "\r\n",
        };
        let text: String = args.lines.iter().flat_map(|line| [line, end]).collect();
        if text.len() > self.0.limit as usize {
            return Err(Error::new("the text is longer than `files:limit`"));
        }
        file.set_len(0)?;
        file.write_all(text.as_bytes())?;
        (self.load(&args.name)?).ok_or(Error::new("the file has vanished"))
    }
}

fn plain_name(name: &str) -> Result<(), String> {
    match name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':']) {
        true => Err("must be a plain name, with no folder and no dot first".into()),
        false => Ok(()),
    }
}

/// What ends each line.
#[derive(Enum)]
#[pulumi(rename_all = "snake_case")]
enum LineEnd {
    /// As on Unix.
    Lf,
    /// As on Windows.
    Crlf,
}

#[derive(Object)]
struct FileArgs {
    /// Its name in the folder.
    #[pulumi(auto_name(max = 100), replace, check = plain_name)]
    name: String,
    /// Its text.
    lines: Vec<String>,
    /// What ends each line.
    #[pulumi(default = LineEnd::Lf)]
    line_end: LineEnd,
}

/// A text file. Its id, for an import, is its name.
#[derive(Object)]
struct File {
    #[pulumi(flatten)]
    args: FileArgs,
    /// Where it is.
    #[pulumi(stable)]
    path: String,
    /// How many bytes it holds.
    size: i64,
}

impl Resource for File {
    type Client = Folder;
    type Inputs = FileArgs;

    async fn create(op: Operation<Self>, args: FileArgs) -> Result<(String, File)> {
        fs::create_dir_all(&op.client().0.root)?;
        let file = fs::File::create_new(op.client().path(&args.name)?)?;
        // From here on a failure leaves the file in the stack, for the next `up` to fill.
        op.created(&args.name);
        Ok((args.name.clone(), op.client().fill(file, &args)?))
    }

    async fn read(op: Operation<Self>) -> Result<Option<File>> {
        op.client().load(op.id())
    }

    async fn update(op: Operation<Self>, args: FileArgs) -> Result<File> {
        let path = op.client().path(op.id())?;
        let file = fs::File::options().write(true).open(path)?;
        op.client().fill(file, &args)
    }

    async fn delete(op: Operation<Self>) -> Result<()> {
        match fs::remove_file(op.client().path(op.id())?) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => Ok(other?),
        }
    }
}

/// Reads a file that the stack does not manage.
#[derive(Object)]
struct ReadFile {
    /// Its name in the folder.
    name: String,
}

impl Function for ReadFile {
    type Client = Folder;
    type Output = File;

    async fn invoke(self, _: &Context, folder: &Folder) -> Result<File> {
        let missing = || Error::new(format!("there is no file `{}`", self.name));
        folder.load(&self.name)?.ok_or_else(missing)
    }
}

fn main() -> Result<(), ServeError> {
    let package = Package::new("files", "0.1.0")
        .description("Text files in a folder.")
        .resource::<File>()
        .function::<ReadFile>();
    pulumi_provider::serve(package)
}
