//! Maintenance windows. The schema has a type for masters and one for nodes, with the same fields.

use pulumi_provider::{Check, Error, Field, Object, Result};
use yandex_api::DayOfWeek;
use yandex_api::k8s::maintenance_window::Policy;
use yandex_api::k8s::{self, MaintenanceWindow};

use crate::rules::{self, Checked, require};
use crate::times;

/// A window's day, its start and its length, as a program writes them.
type Texts = [String; 3];

/// `None` means every day.
fn day(text: &str) -> Result<Option<DayOfWeek>, String> {
    match DayOfWeek::from_str_name(&text.to_uppercase()) {
        None if text.is_empty() => Ok(None),
        None | Some(DayOfWeek::Unspecified) => Err("must be a day, such as monday".into()),
        day => Ok(day),
    }
}

fn check_day(text: &str) -> Checked {
    day(text).map(drop)
}

fn check_start(text: &str) -> Checked {
    times::time_of_day(text).map(drop)
}

fn check_length(text: &str) -> Checked {
    let seconds = times::duration(text)?.seconds;
    require((3600..=86400).contains(&seconds), "must be from 1h to 24h")
}

fn to_api(windows: Vec<Texts>) -> Result<MaintenanceWindow, String> {
    let count = windows.len();
    let mut policy = Policy::Anytime(k8s::AnytimeMaintenanceWindow {});
    let mut week: Vec<k8s::DaysOfWeekMaintenanceWindow> = Vec::new();
    for [name, start, length] in windows {
        let start_time = Some(times::time_of_day(&start)?);
        let duration = Some(times::duration(&length)?);
        let Some(day) = day(&name)? else {
            let otherwise = "must be one window for every day, or else each have a `day`";
            require(count == 1, otherwise)?;
            policy = Policy::DailyMaintenanceWindow(k8s::DailyMaintenanceWindow {
                start_time,
                duration,
            });
            break;
        };
        let days = vec![day.into()];
        let is_free = week.iter().all(|other| other.days != days);
        require(is_free, format!("has two windows on {name}"))?;
        week.push(k8s::DaysOfWeekMaintenanceWindow {
            days,
            start_time,
            duration,
        });
    }
    if !week.is_empty() {
        let days_of_week = week;
        policy = Policy::WeeklyMaintenanceWindow(k8s::WeeklyMaintenanceWindow { days_of_week });
    }
    let policy = Some(policy);
    Ok(MaintenanceWindow { policy })
}

fn from_api(window: Option<MaintenanceWindow>) -> Vec<Texts> {
    let mut windows = Vec::new();
    match window.and_then(|window| window.policy) {
        None | Some(Policy::Anytime(_)) => {}
        Some(Policy::DailyMaintenanceWindow(it)) => {
            windows.push((None, it.start_time, it.duration))
        }
        Some(Policy::WeeklyMaintenanceWindow(week)) => {
            for it in week.days_of_week {
                windows.extend(it.days().map(|day| (Some(day), it.start_time, it.duration)));
            }
        }
    }
    windows.sort_by_key(|(day, ..)| *day);
    let texts = windows.into_iter().map(|(day, start, length)| {
        [
            day.map_or(String::new(), |day| day.as_str_name().to_lowercase()),
            times::time_of_day_text(start.unwrap_or_default()),
            times::duration_text(length.unwrap_or_default()),
        ]
    });
    texts.collect()
}

macro_rules! window {
    ($(#[$about:meta])* $name:ident) => {
        #[derive(Object)]
        $(#[$about])*
        pub struct $name {
            /// A day of the week, such as `monday`. Every day, unless set.
            #[pulumi(default, check = check_day)]
            day: String,
            /// When it opens, as `HH:MM` or `HH:MM:SS` in UTC.
            #[pulumi(check = check_start)]
            start_time: String,
            /// How long it stays open, from `1h` to `24h`, such as `4h30m`.
            #[pulumi(check = check_length)]
            duration: String,
        }

        impl $name {
            fn texts(windows: &[Self]) -> Vec<Texts> {
                let texts = |it: &Self| [&it.day, &it.start_time, &it.duration].map(String::clone);
                windows.iter().map(texts).collect()
            }

            pub fn check_all(windows: &[Self]) -> Checked {
                to_api(Self::texts(windows)).map(drop)
            }

            /// Spells each window as it will be read back.
            pub fn normalize<T: Object>(check: &mut Check<T>, list: Field<T, Vec<Self>>) {
                for at in 0..check.len(list.clone()).unwrap_or(0) {
                    let field = |inner| list.clone().at(at).then(inner);
                    rules::normalize(check, field(Self::DAY), |day| Some(day.to_lowercase()));
                    rules::normalize(check, field(Self::START_TIME), |text| {
                        times::time_of_day(text).ok().map(times::time_of_day_text)
                    });
                    rules::normalize(check, field(Self::DURATION), |text| {
                        times::duration(text).ok().map(times::duration_text)
                    });
                }
            }

            pub fn to_api(windows: &[Self]) -> Result<Option<MaintenanceWindow>> {
                to_api(Self::texts(windows)).map(Some).map_err(Error::new)
            }

            pub fn from_api(window: Option<MaintenanceWindow>) -> Vec<Self> {
                let make = |[day, start_time, duration]: Texts| Self { day, start_time, duration };
                from_api(window).into_iter().map(make).collect()
            }
        }
    };
}

window! {
    /// A time in which a master may be upgraded.
    #[pulumi(token = "yandex:index/KubernetesClusterMasterMaintenancePolicyMaintenanceWindow:KubernetesClusterMasterMaintenancePolicyMaintenanceWindow")]
    MasterWindow
}

window! {
    /// A time in which nodes may be upgraded.
    #[pulumi(token = "yandex:index/KubernetesNodeGroupMaintenancePolicyMaintenanceWindow:KubernetesNodeGroupMaintenancePolicyMaintenanceWindow")]
    NodeWindow
}
