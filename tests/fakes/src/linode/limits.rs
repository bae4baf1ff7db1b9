//! Rate limits: so many requests in a window, counted for each operation of the API.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

#[derive(Clone, Copy)]
struct Limit {
    requests: u32,
    window: Duration,
}

pub struct Limits {
    creating_instances: Limit,
    others: Limit,
    /// For each operation, when its window ends and how much of it is spent.
    windows: HashMap<String, (Instant, u32)>,
}

/// The counts are those in the recordings' headers. The windows' lengths are not recorded.
impl Default for Limits {
    fn default() -> Self {
        Self {
            creating_instances: Limit {
                requests: 20,
                window: Duration::from_secs(15),
            },
            ..Self::uniform(1840, Duration::from_secs(60))
        }
    }
}

impl Limits {
    pub fn uniform(requests: u32, window: Duration) -> Self {
        let limit = Limit { requests, window };
        Self {
            creating_instances: limit,
            others: limit,
            windows: HashMap::new(),
        }
    }

    pub fn spend(&mut self, method: &str, path: &str) -> Quota {
        let limit = match method == "POST" && path.ends_with("/linode/instances") {
            true => self.creating_instances,
            false => self.others,
        };
        let operation = format!("{method} {}", path.replace(char::is_numeric, ""));
        let now = Instant::now();
        let (end, spent) = self.windows.entry(operation).or_insert((now, 0));
        if *end <= now {
            (*end, *spent) = (now + limit.window, 0);
        }
        *spent += 1;
        Quota {
            granted: *spent <= limit.requests,
            limit: limit.requests,
            remaining: limit.requests.saturating_sub(*spent),
            seconds_left: (*end - now).as_secs_f64().ceil() as u64,
        }
    }
}

pub struct Quota {
    pub granted: bool,
    limit: u32,
    remaining: u32,
    seconds_left: u64,
}

impl Quota {
    /// These are on every reply, so `Retry-After` alone is no request to wait.
    pub fn headers(&self) -> [(&'static str, String); 4] {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let reset = now.as_secs() + self.seconds_left;
        [
            ("x-ratelimit-limit", self.limit.to_string()),
            ("x-ratelimit-remaining", self.remaining.to_string()),
            ("x-ratelimit-reset", reset.to_string()),
            ("retry-after", self.seconds_left.to_string()),
        ]
    }
}
