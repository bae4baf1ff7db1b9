use pulumi_deprec::types::{Mode, Shape};

fn main() {
    let _ = pulumi_deprec::Legacy::builder().size(1).mode(Mode::Legacy);
    let _ = Shape::builder().old("");
    let _ = pulumi_deprec::get_legacy();
}
