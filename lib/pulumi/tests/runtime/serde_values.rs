//! Types of a program's own, in `Serde`.

use pulumi::internal::inspect::to_json;
use pulumi::prelude::*;

use crate::*;

#[derive(serde::Serialize)]
enum Limit {
    Off,
    Flat(f32),
    Range(f64, f64),
    Stepped { steps: Vec<Option<f64>> },
}

#[derive(serde::Serialize)]
struct Weight(f64);

#[derive(serde::Serialize)]
struct Plan {
    limits: Vec<Limit>,
    #[serde(flatten)]
    weights: Map<(bool, Weight)>,
}

fn plan(last: Limit, weight: f64) -> Plan {
    Plan {
        limits: vec![Limit::Off, Limit::Range(0.0, 1.0), last],
        weights: Map::from([("a", 1.0), ("b", weight)].map(|(k, v)| (k.into(), (true, Weight(v))))),
    }
}

#[test]
fn finite_numbers_are_written_as_serde_json_writes_them() {
    let steps = vec![None, Some(0.5)];
    for plan in [
        plan(Limit::Flat(0.1), -1e300),
        plan(Limit::Stepped { steps }, 0.0),
    ] {
        assert_eq!(
            to_json(&plan).unwrap(),
            serde_json::to_value(&plan).unwrap()
        );
    }
}

#[test]
fn a_number_that_is_not_finite_fails_the_run_with_its_place() {
    let steps = vec![None, Some(f64::NEG_INFINITY)];
    for (plan, place) in [
        (plan(Limit::Flat(f32::NAN), 1.0), ""),
        (plan(Limit::Range(1.0, f64::INFINITY), 1.0), ""),
        (plan(Limit::Stepped { steps }, 1.0), " in the field `steps`"),
        (plan(Limit::Off, f64::NAN), ""),
    ] {
        let run = Recorder::new().run(async move |ctx| {
            ctx.export("plan", Serde(&plan));
            Ok(())
        });
        assert!(!run.succeeded);
        let expected = format!("a number{place} is infinite or NaN");
        assert_has(&run.errors().concat(), &[&expected]);
    }
}

#[test]
fn an_output_that_does_not_fit_names_the_type_and_the_entry() {
    #[derive(serde::Deserialize)]
    struct Door {
        width: u8,
    }
    let run = Recorder::new().run(async |ctx| {
        let doors = Output::<Value>::new(pulumi::value!([{"width": 1}, {"width": "2"}]));
        let doors = doors.cast::<Serde<Vec<Door>>>();
        ctx.export(
            "width",
            doors.apply(|Serde(doors)| i64::from(doors[0].width)),
        );
        Ok(())
    });
    let expected = "as Vec<Door>: at `[1].width`: invalid type";
    assert_has(&run.errors().concat(), &[expected]);
}
