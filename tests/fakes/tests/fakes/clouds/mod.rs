//! `examples/three-clouds` with our own providers, on the real engine.

mod faults;
mod plugins;
mod replace;

use anyhow::Result;
use fakes::clouds::{Deployment, StandIns, life_cycle};

/// It is one test, because the program and its SDKs take longer to compile than a stage to run.
#[test]
fn three_clouds_go_through_their_life_cycle_and_through_faults() -> Result<()> {
    let descriptors = testbed::tools::yandex_descriptors()?;
    let clouds = StandIns::start(Some(&descriptors))?;
    let mut stack = Deployment::new(clouds, |text| println!("{text}"))?;
    let upstream = plugins::Upstream::start(&mut stack.project)?;
    life_cycle::run(&stack)?;
    faults::run(&stack)?;
    plugins::run(&stack, &upstream)?;
    life_cycle::destroy(&stack)
}
