use pulumi::prelude::*;

macro_rules! set {
    ($builder:expr, $($setter:ident = $value:expr),*) => { $builder$(.$setter($value))* };
}

fn program(ctx: &Context) {
    set!(
        pulumi_manyreq::Filing::builder(),
        field01 = 1, field02 = true, field03 = 0.5, field04 = "", field05 = 1, field06 = true,
        field07 = 0.5, field08 = "", field09 = 1, field10 = true, field11 = 0.5, field12 = "",
        field13 = 1, field14 = true, field15 = 0.5, field16 = "", field17 = 1, field18 = true,
        field19 = 0.5, field20 = "", field21 = 1, field22 = true, field23 = 0.5, field24 = "",
        field25 = 1, field26 = true, field28 = "", field29 = 1, field30 = true,
        field31 = 0.5, field32 = "", field33 = 1, field34 = true, field35 = 0.5, field36 = "",
        field37 = 1, field38 = true, field39 = 0.5, field40 = ""
    )
    .register(ctx, "filing");
    let form = set!(
        pulumi_manyreq::types::Form::builder(),
        field01 = 1, field02 = true, field03 = 0.5, field04 = "", field05 = 1, field06 = true,
        field07 = 0.5, field08 = "", field09 = 1, field10 = true, field11 = 0.5, field12 = "",
        field13 = 1, field14 = true, field15 = 0.5, field16 = "", field17 = 1, field18 = true,
        field19 = 0.5, field20 = "", field21 = 1, field22 = true, field23 = 0.5, field24 = "",
        field25 = 1, field26 = true, field27 = 0.5, field28 = "", field29 = 1, field30 = true,
        field31 = 0.5, field32 = "", field33 = 1, field34 = true, field35 = 0.5, field36 = "",
        field37 = 1, field38 = true, field39 = 0.5
    );
    ctx.export("form", form);
}

fn main() {
    let _ = program;
}
