//! Finds the rate that the service allows one operation, and keeps to it.
//!
//! Nothing is held back until refusals come thick. Calls are then spaced evenly, first come, first served. Each
//! refusal lowers the rate a little, and each success raises it: slowly near the last refusal, and ever faster beyond,
//! so that a passing squeeze is soon forgotten. The service saves up unused calls for a moment, so a rate that
//! swings closely around the limit wastes none.

mod refusals;

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use self::refusals::{Mode, Refusals};

const SECOND: Duration = Duration::from_secs(1);
/// A refusal under light load says little of the limit, so pacing starts no lower than this.
const LOWEST_FIRST_RATE: f64 = 10.0;
const LOWEST_RATE: f64 = 0.5;
/// Above this rate, pacing ends.
const FREE_RATE: f64 = 1000.0;
/// After a lull, this much time's worth of calls may go at once.
const BURST: Duration = Duration::from_millis(500);

/// The gap between polls, and how many may go at once after a lull: 23 in one second at most. AWS publishes no limit.
/// The only one that has been measured, for listing, is about 30.
const POLL_GAP: Duration = Duration::from_millis(50);
const POLL_BURST: u32 = 3;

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
    ceiling: Option<PollCeiling>,
    refusals: Refusals,
}

/// Polls keep to a ceiling whether or not they are refused.
struct PollCeiling {
    next_call: Instant,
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
    pub fn for_polls() -> Self {
        let limiter = Self::default();
        limiter.state().ceiling = Some(PollCeiling { next_call: Instant::now() });
        limiter
    }

    /// Waits for the turn of one call. Dropping the wait gives the turn to the next.
    pub async fn admit(&self) {
        let _first_in_line = self.queue.lock().await;
        while let Some(later) = self.try_admit() {
            sleep_until(later).await;
        }
    }

    fn try_admit(&self) -> Option<Instant> {
        let (mut state, now) = (self.state(), Instant::now());
        let by_ceiling = state.ceiling.as_ref().map(|ceiling| ceiling.next_call);
        let due = by_ceiling.max(state.pace.as_ref().map(|pace| pace.next_call))?;
        if now < due {
            return Some(due);
        }
        let advance = |next: &mut Instant, gap, saved| *next = now.checked_sub(saved).unwrap_or(now).max(*next) + gap;
        if let Some(ceiling) = &mut state.ceiling {
            advance(&mut ceiling.next_call, POLL_GAP, POLL_GAP * (POLL_BURST - 1));
        }
        if let Some(pace) = &mut state.pace {
            let gap = pace.gap();
            advance(&mut pace.next_call, gap, BURST);
        }
        None
    }

    /// Learns from a call that was sent at `sent` and not throttled.
    pub fn accepted(&self, sent: Instant) {
        let mut state = self.state();
        let mode = state.mode();
        state.refusals.accepted(sent, mode);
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
        let mut state = self.state();
        let mode = state.mode();
        // A call that was on its way when the rate was last lowered tells nothing new.
        if state.pace.as_ref().is_none_or(|pace| sent > pace.lowered_at) && state.refusals.one_more_is_too_many(mode) {
            state.slow_down();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn mode(&self) -> Mode {
        if self.pace.is_some() { Mode::Paced } else { Mode::Free }
    }

    fn slow_down(&mut self) {
        let (base, first_count) = match self.pace.take() {
            // Pacing ends if it is not the remedy.
            Some(pace) if self.refusals.go_on_at(pace.rate()) => return,
            Some(pace) => ((pace.rate() * if pace.successes < 5.0 { 0.85 } else { 0.92 }).max(LOWEST_RATE), None),
            None => {
                self.forget_old();
                let count = std::mem::take(&mut self.accepted).len() as f64;
                (count.max(LOWEST_FIRST_RATE), Some(count))
            }
        };
        let (now, gap) = (Instant::now(), SECOND.div_f64(base));
        self.pace = Some(Pace { base, successes: 0.0, next_call: now + gap, lowered_at: now, first_count });
    }

    fn forget_old(&mut self) {
        while self.accepted.pop_front_if(|at| at.elapsed() > SECOND).is_some() {}
    }
}

#[cfg(test)]
mod tests;
