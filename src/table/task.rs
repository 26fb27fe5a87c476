//! The turn loop: the one task that waits for whatever happens next at a table.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Context, Poll};

use tokio::time::{Instant, sleep_until};

use super::guest::Slot;
use super::lobby::Registration;
use super::{Stimulus, Table, Traveller, Venue};
use crate::connection::Appetite;
use crate::protocol::Bye;

/// Inputs handled in a row before the table's other business, and other tables, get a turn.
/// tokio's own budget counts only reads and writes, and one read can bring a thousand lines.
const MAX_STREAK: u8 = 8;

/// Keeps one guest from having all of a table's time, and one table all of a thread's.
#[derive(Default)]
struct Rota {
    last_served: Slot,
    streak: u8,
}

/// Runs a table from its first arrival until it is deserted.
pub async fn run(mut table: Box<Table>, first: Box<Traveller>) {
    // Every poll of a token takes its lock, so each table has a token of its own.
    let shutdown = table.hall.shutdown.child_token().cancelled_owned();
    let timer = sleep_until(table.now);
    tokio::pin!(shutdown, timer);
    let mut timer_is_set = false;
    let mut rota = Rota::default();
    let mut stimulus = Stimulus::Arrival(first);
    loop {
        let now = Instant::now();
        if catch_unwind(AssertUnwindSafe(|| table.handle(stimulus, now))).is_err() {
            // The game cannot be trusted now, but its guests can be told and their terminals
            // restored.
            table.close(Bye::Fault);
        }
        if table.is_deserted() {
            // Out of the lobby first, so that nobody who leaves is sent back here.
            table.registration = None;
        }
        // Whoever has waited longest gets the next opponent.
        table.leaving.sort_by_key(|traveller| traveller.guest.ticket);
        for traveller in std::mem::take(&mut table.leaving) {
            table.hall.send(traveller);
        }
        if table.is_deserted() {
            return;
        }

        // Most moves only put the deadline off. Waking early now and then costs less than resetting
        // the timer each time.
        if let Some((deadline, _)) = table.next_alarm()
            && (!timer_is_set || deadline < timer.deadline())
        {
            timer.as_mut().reset(deadline);
            timer_is_set = true;
        }

        // Taken out for the wait, as the first branch borrows the whole table.
        let mut registration = table.registration.take();
        // Every branch is cancel safe. Input is by far the likeliest, and the rota keeps a flood
        // of it from starving the rest.
        stimulus = tokio::select! {
            biased;
            stimulus = poll_fn(|cx| table.poll_guests(cx, &mut rota)) => stimulus,
            traveller = arrival(&mut registration) => Stimulus::Arrival(traveller),
            () = &mut timer, if timer_is_set => {
                timer_is_set = false;
                Stimulus::Time
            }
            () = &mut shutdown => Stimulus::Close(table.hall.parting()),
        };
        table.registration = registration;
    }
}

async fn arrival(registration: &mut Option<Box<Registration>>) -> Box<Traveller> {
    match registration {
        Some(registration) => registration.arrival().await,
        None => pending().await,
    }
}

impl Table {
    /// Writes what is unsent, then takes one input, from each guest in turn.
    fn poll_guests(&mut self, cx: &mut Context, rota: &mut Rota) -> Poll<Stimulus> {
        self.guests.iter_mut().for_each(|guest| guest.connection.flush(cx));
        if rota.streak >= MAX_STREAK {
            rota.streak = 0;
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        for slot in (rota.last_served + 1..self.guests.slots().end).chain(0..=rota.last_served) {
            let Some(guest) = self.guests.get_mut(slot) else { continue };
            // Two computers are always thinking, so their watcher's lines cannot wait for that.
            let appetite = if guest.thought.is_some() && self.venue != Venue::Exhibition {
                Appetite::Later
            } else if self.phase.is_watched_by(guest.viewer) {
                Appetite::Optional
            } else {
                Appetite::Lines
            };
            if let Poll::Ready(stimulus) = guest.poll(cx, slot, appetite) {
                *rota = Rota { last_served: slot, streak: rota.streak + 1 };
                return Poll::Ready(stimulus);
            }
        }
        rota.streak = 0;
        Poll::Pending
    }
}
