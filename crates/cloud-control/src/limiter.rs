//! Finds the rate that the service allows one operation, and keeps to it.
//!
//! Nothing is held back until a call is throttled. Calls are then spaced evenly, first come, first served. Each
//! refusal lowers the rate a little, and each success raises it: slowly near the last refusal, and ever faster beyond,
//! so that a passing squeeze is soon forgotten. The service saves up unused calls for a moment, so a rate that
//! swings closely around the limit wastes none.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

const SECOND: Duration = Duration::from_secs(1);
/// A refusal under light load says little of the limit, so pacing starts no lower than this.
const LOWEST_FIRST_RATE: f64 = 10.0;
const LOWEST_RATE: f64 = 0.5;
/// Above this rate, pacing ends.
const FREE_RATE: f64 = 1000.0;
/// After a lull, this much time's worth of calls may go at once.
const BURST: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Limiter {
    queue: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// When the last second's calls were answered, while there is no pace.
    accepted: VecDeque<Instant>,
    pace: Option<Pace>,
}

struct Pace {
    /// Calls a second, as of the last refusal.
    base: f64,
    successes: f64,
    next_call: Instant,
    lowered_at: Instant,
    /// Until the rate is first lowered, the number of calls accepted in the second before pacing began.
    first_count: Option<f64>,
}

impl Pace {
    fn rate(&self) -> f64 {
        // In seconds at the usual limits. A low limit is probed by the count of calls, to keep refusals a small share.
        let calm = self.successes / self.base.max(LOWEST_FIRST_RATE);
        self.base * (0.03 * calm + 0.02 * calm * calm).exp()
    }

    fn gap(&self) -> Duration {
        SECOND.div_f64(self.rate())
    }
}

impl Limiter {
    /// Waits for the turn of one call. Dropping the wait gives the turn to the next.
    pub async fn admit(&self) {
        let _first_in_line = self.queue.lock().await;
        while let Some(later) = self.try_admit() {
            sleep_until(later).await;
        }
    }

    fn try_admit(&self) -> Option<Instant> {
        let mut state = self.state();
        let (pace, now) = (state.pace.as_mut()?, Instant::now());
        if now < pace.next_call {
            return Some(pace.next_call);
        }
        pace.next_call = pace.next_call.max(now.checked_sub(BURST).unwrap_or(now)) + pace.gap();
        None
    }

    /// Learns from a call that was sent at `sent` and not throttled.
    pub fn accepted(&self, sent: Instant) {
        let mut state = self.state();
        let Some(pace) = &mut state.pace else {
            state.forget_old();
            return state.accepted.push_back(Instant::now());
        };
        match &mut pace.first_count {
            // Refusals come back sooner than answers, so the count is completed afterwards.
            Some(count) if sent <= pace.lowered_at => {
                *count += 1.0;
                pace.base = pace.base.max(*count);
            }
            _ => pace.successes += 1.0,
        }
        if pace.rate() > FREE_RATE.max(pace.base * 2.0) {
            state.pace = None;
        }
    }

    /// Learns from a call that was sent at `sent` and throttled.
    pub fn throttled(&self, sent: Instant) {
        let (mut state, now) = (self.state(), Instant::now());
        let (base, first_count) = match &state.pace {
            // It was on its way when the rate was last lowered, and tells nothing new.
            Some(pace) if sent <= pace.lowered_at => return,
            Some(pace) => ((pace.rate() * if pace.successes < 5.0 { 0.85 } else { 0.92 }).max(LOWEST_RATE), None),
            None => {
                state.forget_old();
                let count = std::mem::take(&mut state.accepted).len() as f64;
                (count.max(LOWEST_FIRST_RATE), Some(count))
            }
        };
        let next_call = now + SECOND.div_f64(base);
        state.pace = Some(Pace { base, successes: 0.0, next_call, lowered_at: now, first_count });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn forget_old(&mut self) {
        while self.accepted.pop_front_if(|at| at.elapsed() > SECOND).is_some() {}
    }
}

#[cfg(test)]
mod tests;
