//! Tells the refusals that our own pace causes from those that other clients of the account cause.
//!
//! No pace of ours ends the second kind. It shows when we have slowed to well below the rate that the service has
//! just been accepting, and are still refused: say, at 6 calls a second, after 40 calls were accepted in 4 seconds.
//! For a while, that share of refusals is then tolerated.

use std::time::Duration;

use tokio::time::Instant;

use super::LOWEST_RATE;

/// The share of calls that may be refused before pacing begins. Each call's own retry is enough for those.
const TOLERATED_WHILE_FREE: f64 = 0.25;
const MOST_TOLERATED: f64 = 0.8;
/// How many refusals beyond the tolerated share are more than chance.
const CHANCE: f64 = 6.0;
/// How long others' traffic is taken to last, once it has been found.
const FOREIGN_LASTS: Duration = Duration::from_secs(60);

/// Whether calls are being held back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Free,
    Paced,
}

#[derive(Default)]
pub(super) struct Refusals {
    /// The recent refusals beyond the tolerated share.
    excess: f64,
    spell: Option<Spell>,
    /// The share of calls that are refused whatever our pace, and when that was found.
    foreign: Option<(f64, Instant)>,
}

/// The calls since a refusal. If a limit caused that one, the service had no calls saved up.
struct Spell {
    began: Instant,
    /// Our pace at the spell's first refusal under pacing.
    from_rate: Option<f64>,
    accepted: f64,
    refused: f64,
}

impl Spell {
    fn new(from_rate: Option<f64>) -> Self {
        Self { began: Instant::now(), from_rate, accepted: 0.0, refused: 0.0 }
    }
}

impl Refusals {
    pub fn accepted(&mut self, sent: Instant, mode: Mode) {
        self.excess = (self.excess - self.tolerated(mode)).max(0.0);
        if let Some(spell) = self.spell.as_mut().filter(|spell| sent > spell.began) {
            spell.accepted += 1.0;
        }
    }

    /// Counts a refusal, and says whether it is time to slow down.
    pub fn one_more_is_too_many(&mut self, mode: Mode) -> bool {
        match &mut self.spell {
            Some(spell) if mode == Mode::Paced || self.excess > 0.0 => spell.refused += 1.0,
            spell => *spell = Some(Spell::new(None)),
        }
        let tolerated = self.tolerated(mode);
        self.excess += 1.0 - tolerated;
        let is_too_many = tolerated == 0.0 || self.excess > CHANCE;
        if is_too_many {
            self.excess = 0.0;
        }
        is_too_many
    }

    /// Takes note that refusals go on at this pace, and says whether that shows others to be the cause.
    pub fn go_on_at(&mut self, rate: f64) -> bool {
        let Some(spell) = &mut self.spell else { return false };
        // A limit at this pace would have let no more calls through, give or take a tenth and a few.
        let within_such_a_limit = rate * spell.began.elapsed().as_secs_f64() * 1.1 + 3.0;
        let is_foreign = spell.accepted > within_such_a_limit || rate <= LOWEST_RATE;
        if is_foreign {
            self.foreign = Some((spell.refused / (spell.refused + spell.accepted), Instant::now()));
        } else if spell.from_rate.is_some_and(|earlier| rate >= earlier * 0.95) {
            // Under a steady limit the pace keeps coming back to about where it was.
            *spell = Spell::new(Some(rate));
        } else {
            spell.from_rate.get_or_insert(rate);
        }
        is_foreign
    }

    /// The share of calls that may be refused without our slowing down.
    fn tolerated(&self, mode: Mode) -> f64 {
        let least = if mode == Mode::Free { TOLERATED_WHILE_FREE } else { 0.0 };
        let foreign = self.foreign.filter(|(_, found)| found.elapsed() < FOREIGN_LASTS);
        // Half as much again leaves room for chance.
        foreign.map_or(0.0, |(share, _)| share * 1.5).clamp(least, MOST_TOLERATED)
    }
}
