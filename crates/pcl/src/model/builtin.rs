//! PCL's functions.

macro_rules! builtins {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A function of PCL, apart from `invoke`, `call` and `recover`.
        ///
        /// Arguments have been converted to the types given here, but any of them may be, or
        /// hold, an output. The result is then an output too.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $($(#[$doc])* $variant,)*
        }

        impl Builtin {
            /// Every function.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant),*];

            /// Its name in PCL.
            pub fn name(self) -> &'static str {
                match self {
                    $(Builtin::$variant => $name,)*
                }
            }
        }
    };
}

builtins! {
    /// `(map(AssetOrArchive)) -> Archive`
    AssetArchive = "assetArchive",
    /// `(T) -> bool`: whether the argument can be evaluated.
    Can = "can",
    /// `() -> string`
    Cwd = "cwd",
    /// `(list(T), int) -> T`
    Element = "element",
    /// `(list(T) | map(T) | any) -> list(object({key, value}))`
    Entries = "entries",
    /// `(string) -> Archive`
    FileArchive = "fileArchive",
    /// `(string) -> Asset`
    FileAsset = "fileAsset",
    /// `(string) -> string`
    FileBase64 = "filebase64",
    /// `(string) -> string`
    FileBase64Sha256 = "filebase64sha256",
    /// `(string) -> string`
    FromBase64 = "fromBase64",
    /// `(stack reference, string) -> output(any)`
    GetOutput = "getOutput",
    /// `(string, list(string)) -> string`
    Join = "join",
    /// `(string | list(T) | map(T) | any) -> int`
    Length = "length",
    /// `(map(T), string, T?) -> T`
    Lookup = "lookup",
    /// `(T, T...) -> T`, where `T` is `int` or `number`.
    Max = "max",
    /// `(T, T...) -> T`, where `T` is `int` or `number`.
    Min = "min",
    /// `(string) -> any`: fails when it is evaluated.
    NotImplemented = "notImplemented",
    /// `() -> string`
    Organization = "organization",
    /// `() -> string`
    Project = "project",
    /// `(resource) -> string`
    PulumiResourceName = "pulumiResourceName",
    /// `(resource) -> string`
    PulumiResourceType = "pulumiResourceType",
    /// `(int, int?) -> list(int)`: up to the first, or from the first up to the second.
    Range = "range",
    /// `(string) -> string`
    ReadFile = "readFile",
    /// `(string) -> Archive`
    RemoteArchive = "remoteArchive",
    /// `(string) -> Asset`
    RemoteAsset = "remoteAsset",
    /// `(type: string, id: string, state: map(any)?) -> output(bool)`
    ResourceExists = "resourceExists",
    /// `() -> string`
    RootDirectory = "rootDirectory",
    /// `(T) -> output(T)`
    Secret = "secret",
    /// `(string) -> string`
    Sha1 = "sha1",
    /// `(list(T)) -> optional(T)`
    SingleOrNone = "singleOrNone",
    /// `(separator: string, string) -> list(string)`
    Split = "split",
    /// `() -> string`
    Stack = "stack",
    /// `(string) -> Asset`
    StringAsset = "stringAsset",
    /// `(string) -> string`
    ToBase64 = "toBase64",
    /// `(any) -> string`
    ToJson = "toJSON",
    /// `(T, T...) -> T`: the first argument that can be evaluated.
    Try = "try",
    /// `(T) -> output(T)`
    Unsecret = "unsecret",
}
