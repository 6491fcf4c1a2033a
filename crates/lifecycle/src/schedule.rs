//! When to ask whether a request has ended.
//!
//! Polls come a twentieth of the time passed apart, and at least five a second to begin with. Requests of one type
//! take similar times, so one poll is aimed at the shortest time seen lately. When many requests are waiting, those
//! before that moment are thinned out, which leaves the rate limit to polls that are likely to bring news.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cfn_model::TypeName;

use crate::{Operation, Target};

const SHORTEST_GAP: Duration = Duration::from_millis(30);
const EARLY_GAP: Duration = Duration::from_millis(200);
const LONGEST_GAP: Duration = Duration::from_secs(30);
/// Together, the requests of a type poll ten times a second before any of them is expected to end.
const UNLIKELY_POLL_SPACING: Duration = Duration::from_millis(100);
const SAMPLES_KEPT: usize = 16;

/// What is known of the time that each operation takes on each type.
#[derive(Default)]
pub(crate) struct Durations(Mutex<HashMap<(TypeName, Operation), Arc<History>>>);

#[derive(Default)]
struct History {
    samples: Mutex<VecDeque<Sample>>,
    waiting: AtomicU32,
}

/// A request ended between these two polls.
#[derive(Clone, Copy)]
struct Sample {
    running: Duration,
    done: Duration,
}

/// The polls of one request. Times count from its acceptance.
pub(crate) struct Schedule {
    history: Arc<History>,
    last_poll: Option<Duration>,
}

impl Durations {
    pub fn schedule(&self, target: Target<'_>, operation: Operation) -> Schedule {
        let history = Arc::clone(lock(&self.0).entry((target.type_name.clone(), operation)).or_default());
        history.waiting.fetch_add(1, Ordering::Relaxed);
        Schedule { history, last_poll: None }
    }
}

impl Schedule {
    /// The time of the next poll.
    pub fn next(&self) -> Duration {
        let now = self.last_poll.unwrap_or_default();
        let steady = (now / 20).clamp(EARLY_GAP, LONGEST_GAP);
        let expected = self.expected();
        if now >= expected.done {
            let overdue = now - expected.done;
            return self.last_poll.map_or(now, |_| now + (overdue * 2).clamp(SHORTEST_GAP, steady));
        }
        // A poll halfway through what is uncertain sharpens the estimate for the next request.
        let halfway = (expected.running + expected.done) / 2;
        let aim = if now < halfway && expected.done - halfway > SHORTEST_GAP { halfway } else { expected.done };
        let waiting = self.history.waiting.load(Ordering::Relaxed);
        let own_pace = if waiting == 1 { (now * 2).clamp(SHORTEST_GAP, steady) } else { steady };
        let shared_pace = UNLIKELY_POLL_SPACING * waiting.saturating_sub(1);
        aim.min(now + own_pace.max(shared_pace))
    }

    pub fn still_running(&mut self, polled_at: Duration) {
        self.last_poll = Some(polled_at);
    }

    /// Only successes are recorded: failures take other times.
    pub fn succeeded(&self, polled_at: Duration) {
        let mut samples = lock(&self.history.samples);
        samples.truncate(SAMPLES_KEPT - 1);
        samples.push_front(Sample { running: self.last_poll.unwrap_or_default(), done: polled_at });
    }

    /// The tightest bracket around the shortest recent duration.
    fn expected(&self) -> Sample {
        let samples = lock(&self.history.samples);
        let done = samples.iter().map(|sample| sample.done).min().unwrap_or_default();
        let running = samples.iter().map(|sample| sample.running).filter(|running| *running < done).max();
        Sample { running: running.unwrap_or_default(), done }
    }
}

impl Drop for Schedule {
    fn drop(&mut self) {
        self.history.waiting.fetch_sub(1, Ordering::Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
