//! Makes well-formed PCL from a fuzzer's bytes. Damaged text seldom gets past the parser, so this
//! is what reaches the corners of the binder and the generator.

use pulumi_pcl::Builtin;

/// Declares a name of each kind.
const PRELUDE: &str = r#"
config owner "object({name = string, teams = list(string)})" { default = null }
config sizes "map(int)" {}
config token string { secret = true }
config anything {}
resource eu "pulumi:providers:shop" {}
resource aisle "shop:Aisle" {}
resource found "shop:stock:Shelf" { size = 1 }
resource copies "shop:stock:Shelf" {
  options { range = sizes }
  size = range.value
}
component left "./side" { input = true }
component right "./side" {
  options { range = 2 }
  input = left.result
}
"#;

#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "null", "true", "1", "-0.5", "\"1\"", "\"oak\"", "[]", "{}", "owner", "sizes", "token", "anything", "copies",
    "found", "found.bins", "found.tags", "found.name", "left", "right", "eu", "v", "range", "owner.teams", "aisle",
];

#[rustfmt::skip]
const FORMS: &[&str] = &[
    "[@]", "[@, @]", "{label = @}", "{label = @, inner = @}", "{kind = \"glued\", count = @}", "{(@) = @}", "(@ ? @ : @)",
    "(@ + @)", "(@ == @)", "(@ / @)", "(@ && @)", "(-(@))", "(@).label", "(@)[@]", "(@)[*]", "(@)[*].label", "\"a${@}\"",
    "[for v in (@) : @]", "{for k, v in (@) : k => @ if (@)}", "{for v in (@) : (@) => (@)...}", "secret(@)", "try(@, @)",
    "recover(@, @)", "lookup(@, @, @)", "invoke(\"shop:stock:getPrice\", @)", "call(@, \"count\", @)", "?(@)", "?(@, @)",
];

#[rustfmt::skip]
const PLACES: &[&str] = &[
    "more = @", "config more \"list(object({label = string}))\" { default = @ }", "output more \"map(int)\" { value = @ }",
    "component more \"./side\" { input = @ }", "& bins = @", "& tags = @", "& mount = @", "& paint = @", "& extra = @",
    "& photo = @", "& options { range = @ }", "& options { dependsOn = @ }", "& options { aliases = @ }",
];

/// `Choices` reads the fuzzer's bytes, each of which makes one choice.
struct Choices<'a>(std::slice::Iter<'a, u8>);

impl Choices<'_> {
    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.0.next().map_or(0, |byte| usize::from(*byte)) % from.len()]
    }

    fn expand(&mut self, form: &str, depth: usize) -> String {
        let form = match form.strip_prefix('?') {
            Some(arguments) => format!("{}{arguments}", self.pick(Builtin::ALL).name()),
            None => form.to_owned(),
        };
        let mut parts = form.split('@');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, after| {
            let forms = self.pick(&[ATOMS, if depth > 0 { FORMS } else { ATOMS }]);
            let form = self.pick(forms);
            text + &self.expand(form, depth.saturating_sub(1)) + after
        })
    }
}

/// Returns the prelude, and one more declaration that uses its names.
pub fn program(data: &[u8]) -> String {
    let mut choices = Choices(data.iter());
    let place = choices.pick(PLACES);
    let text = choices.expand(place, 5);
    match text.strip_prefix('&') {
        Some(line) => {
            format!("{PRELUDE}resource more \"shop:stock:Shelf\" {{\nsize = 1\n{line}\n}}")
        }
        None => format!("{PRELUDE}{text}"),
    }
}
