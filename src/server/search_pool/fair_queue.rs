//! A blocking queue of jobs in which addresses take turns, however many jobs each has.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::core::Subnet;

/// The jobs that some threads share.
pub struct FairQueue<J> {
    state: Mutex<QueueState<J>>,
    changed: Condvar,
}

struct QueueState<J> {
    /// Each address that has a job waiting or running.
    addresses: HashMap<Subnet, Jobs<J>>,
    /// Those addresses, the next to be served first.
    turns: VecDeque<Subnet>,
    is_closed: bool,
}

struct Jobs<J> {
    waiting: VecDeque<J>,
    running: usize,
}

/// How much a queue is being asked for, as one address sees it. Running jobs count too.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub addresses: usize,
    pub own_jobs: usize,
}

impl<J> FairQueue<J> {
    pub fn new() -> FairQueue<J> {
        let state =
            QueueState { addresses: HashMap::new(), turns: VecDeque::new(), is_closed: false };
        FairQueue { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Lets `add` put a job among those of its address that are waiting, which are served from the
    /// front.
    pub fn push(&self, from: Subnet, add: impl FnOnce(&mut VecDeque<J>)) {
        let state = &mut *self.lock();
        let jobs = state.addresses.entry(from).or_insert_with(|| {
            // An address that had nothing here has not had its turn.
            state.turns.push_back(from);
            Jobs { waiting: VecDeque::new(), running: 0 }
        });
        add(&mut jobs.waiting);
        self.changed.notify_one();
    }

    /// Waits for the first job of the next address that has one. The caller must
    /// call [`FairQueue::finish`] for it. Returns `None` once the queue is closed.
    pub fn pop(&self) -> Option<(Subnet, J)> {
        let mut state = self.lock();
        while !state.is_closed {
            for turn in 0..state.turns.len() {
                let from = state.turns[turn];
                let jobs = state.addresses.get_mut(&from)?;
                if let Some(job) = jobs.waiting.pop_front() {
                    jobs.running += 1;
                    state.send_to_the_back(from);
                    return Some((from, job));
                }
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Ends a job's turn. Push what is left of it first, so that its address keeps its place.
    pub fn finish(&self, from: Subnet) {
        let state = &mut *self.lock();
        let Some(jobs) = state.addresses.get_mut(&from) else { return };
        jobs.running -= 1;
        if jobs.running + jobs.waiting.len() == 0 {
            state.addresses.remove(&from);
            state.turns.retain(|&other| other != from);
        } else {
            // Whoever has come during the job goes before this address's next.
            state.send_to_the_back(from);
        }
    }

    pub fn demand(&self, from: Subnet) -> Demand {
        let state = self.lock();
        let own = state.addresses.get(&from);
        let own_jobs = own.map_or(0, |jobs| jobs.running + jobs.waiting.len());
        Demand { addresses: state.addresses.len(), own_jobs }
    }

    pub fn waiting(&self) -> usize {
        self.lock().addresses.values().map(|jobs| jobs.waiting.len()).sum()
    }

    /// Has the threads end, each after its present job.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, QueueState<J>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<J> QueueState<J> {
    fn send_to_the_back(&mut self, address: Subnet) {
        if let Some(turn) = self.turns.iter().position(|&other| other == address) {
            self.turns.remove(turn);
            self.turns.push_back(address);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    fn queue_of(jobs: &[(u8, &'static str)]) -> FairQueue<&'static str> {
        let queue = FairQueue::new();
        for &(host, job) in jobs {
            queue.push(IpAddr::from([127, 0, 0, host]).into(), |waiting| waiting.push_back(job));
        }
        queue
    }

    #[test]
    fn addresses_take_turns_however_many_jobs_each_has() {
        let queue = queue_of(&[(1, "a1"), (1, "a2"), (1, "a3"), (2, "b1"), (3, "c1"), (2, "b2")]);
        let served = [(); 6].map(|()| {
            let (from, job) = queue.pop().unwrap();
            queue.finish(from);
            job
        });
        assert_eq!(served, ["a1", "b1", "c1", "a2", "b2", "a3"]);
        assert_eq!(queue.demand(Subnet::default()).addresses, 0);
    }

    #[test]
    fn an_unfinished_job_goes_on_before_the_rest_of_its_address_and_after_the_others() {
        let queue = queue_of(&[(1, "long"), (1, "later"), (3, "other")]);
        let next = || queue.pop().unwrap();
        let (from, long) = next();
        queue.push(from, |waiting| waiting.push_front(long));
        queue.finish(from);
        assert_eq!([next().1, next().1, next().1], ["other", "long", "later"]);
    }
}
