//! `examples/three-clouds` with our own providers, on the real engine.

mod faults;

use anyhow::Result;
use clouds::{Deployment, StandIns, life_cycle};

/// It is one test, because the program and its SDKs take longer to compile than a stage to run.
#[test]
fn three_clouds_go_through_their_life_cycle_and_through_faults() -> Result<()> {
    let descriptors = testbed::tools::yandex_descriptors()?;
    let clouds = StandIns::start(Some(&descriptors))?;
    let stack = Deployment::new(clouds, |text| println!("{text}"))?;
    life_cycle::run(&stack)?;
    faults::run(&stack)
}
