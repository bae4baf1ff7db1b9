//! Mutates a program, and checks that the result is refused with a place or bound soundly.
//!
//! For a longer run, set `PCL_FUZZ_SEEDS` to a range such as `0..1000000`.

use std::panic::catch_unwind;

use pulumi_pcl::*;

use crate::support::*;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<'a>(&mut self, from: &[&'a str]) -> &'a str {
        from[self.below(from.len())]
    }
}

#[rustfmt::skip]
const NOISE: &[&str] = &[
    "\"", "${", "%{", "}", "{", "[", "]", "(", ")", "\n", "\r", "\\", "<<E\n", "<<-E\n", "\nE\n", "~", "...", "[*]",
    ".*", ".0", "?", ":", ",", "=", "=>", "-", "!", "#", "/*", "*/", "é", "\u{feff}", "\0", "\u{a0}", "1e308", "::",
    "18446744073709551615", "\\u", "for ", " in ", " if ",
];

#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "null", "true", "1", "-0.5", "\"1\"", "\"oak\"", "[]", "{}", "owner", "sizes", "token", "anything", "copies",
    "found", "found.bins", "found.tags", "found.name", "left", "right", "eu", "v", "range", "owner.teams",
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

fn expand(form: &str, random: &mut Random, depth: usize) -> String {
    let form = form.replacen(
        "?(",
        &format!("{}(", Builtin::ALL[random.below(Builtin::ALL.len())].name()),
        1,
    );
    let mut parts = form.split('@');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, after| {
        let choices = if random.below(4) < depth {
            FORMS
        } else {
            ATOMS
        };
        text + &expand(random.pick(choices), random, depth.saturating_sub(1)) + after
    })
}

/// Half are damaged text, for the parser. Half are well formed but arbitrary, for the binder.
fn mutant(seed: u64) -> String {
    let random = &mut Random(seed);
    if seed.is_multiple_of(2) {
        let added = expand(random.pick(PLACES), random, 4);
        return match added.strip_prefix('&') {
            Some(line) => {
                format!("{EVERYTHING}resource more \"shop:stock:Shelf\" {{\nsize = 1\n{line}\n}}")
            }
            None => format!("{EVERYTHING}{added}"),
        };
    }
    let mut pieces: Vec<&str> = EVERYTHING
        .split_inclusive(|c: char| !c.is_alphanumeric())
        .collect();
    for _ in 0..=random.below(3) {
        let (at, other) = (random.below(pieces.len()), random.below(pieces.len()));
        match random.below(8) {
            0 | 1 => pieces[at] = "",
            2 => pieces.swap(at, other),
            3 => pieces.insert(at, pieces[other]),
            4 => pieces.truncate(at + 1),
            _ => pieces.insert(at, random.pick(NOISE)),
        }
    }
    pieces.concat()
}

fn check_type(ty: &Type) {
    match ty {
        Type::Output(value) => assert!(!value.contains_output(), "{ty}"),
        Type::Optional(value) => assert!(
            !matches!(
                **value,
                Type::Output(_) | Type::Optional(_) | Type::Null | Type::Dynamic
            ),
            "{ty}"
        ),
        _ => {}
    }
    match ty {
        Type::List(inner) | Type::Map(inner) | Type::Optional(inner) | Type::Output(inner) => {
            check_type(inner)
        }
        Type::Record(fields) => fields.values().for_each(check_type),
        _ => {}
    }
}

fn check_nodes(nodes: &[Node]) {
    for (index, node) in nodes.iter().enumerate() {
        let mut last = index;
        if let NodeKind::Component(component) = &node.kind {
            let deferred = component
                .inputs
                .iter()
                .filter_map(|input| input.deferred_until);
            last = deferred.max().map_or(index, |id| id.0 + 1);
        }
        for expr in node.expressions() {
            expr.walk(&mut |expr| {
                check_type(&expr.ty);
                match &expr.kind {
                    ExprKind::Node(id) => assert!(id.0 < last && nodes[id.0].ty == expr.ty),
                    // An output that went unnoticed would be a lost dependency or secret.
                    ExprKind::Template(_)
                    | ExprKind::Binary(..)
                    | ExprKind::Unary(..)
                    | ExprKind::Convert(_)
                    | ExprKind::Index(..)
                    | ExprKind::Conditional(..)
                    | ExprKind::List(_)
                    | ExprKind::For(_) => {
                        let has_output = expr.children().iter().any(|child| child.ty.is_output());
                        assert!(!has_output || expr.ty.contains_output(), "{}", show(expr));
                    }
                    _ => {}
                }
            });
        }
    }
}

/// Whether the program was bound.
fn check(text: &str) -> bool {
    let check_places = |diagnostics: &[Diagnostic]| {
        for Diagnostic { location, .. } in diagnostics
            .iter()
            .filter(|it| &*it.location.file == "main.pp")
        {
            let line = text.split('\n').nth(location.line as usize - 1).unwrap();
            assert!(location.column as usize <= line.chars().count() + 1);
        }
    };
    match bind_files(
        &[("main.pp", text), ("side/main.pp", SIDE)],
        Strictness::Lenient,
    ) {
        Ok(program) => {
            check_places(&program.warnings);
            check_nodes(&program.nodes);
            program
                .components
                .iter()
                .for_each(|it| check_nodes(&it.nodes));
            true
        }
        Err(Diagnostics(errors)) => {
            assert!(!errors.is_empty());
            check_places(&errors);
            false
        }
    }
}

#[test]
fn a_mutated_program_is_bound_soundly_or_refused_with_a_place() {
    let seeds = std::env::var("PCL_FUZZ_SEEDS").unwrap_or("0..400".into());
    let (start, end) = seeds.split_once("..").unwrap();
    let (mut bound, mut refused) = (0, 0);
    for seed in start.parse().unwrap()..end.parse().unwrap() {
        let text = mutant(seed);
        match catch_unwind(|| check(&text)) {
            Ok(true) => bound += 1,
            Ok(false) => refused += 1,
            Err(_) => panic!("seed {seed}:\n{text}"),
        }
    }
    println!("{bound} bound, {refused} refused");
    assert!(
        bound > refused / 4 && refused > bound / 10,
        "the mutants are too alike"
    );
}
