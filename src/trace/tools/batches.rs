//! The bounded queue between the working threads and one tool's delivery thread.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::abi::{BatchPlan, Event};
use crate::sys::lock;

/// Slices below the watermark wait no longer than this, so that a link that is killed has reported most of them.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

pub struct Batches {
    plan: BatchPlan,
    state: Mutex<State>,
    filled: Condvar,
    emptied: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Vec<Event>,
    /// Since the last batch.
    dropped: u64,
    recorded: u64,
    closed: bool,
}

impl Batches {
    pub fn new(plan: BatchPlan) -> Self {
        Self { plan, state: Mutex::default(), filled: Condvar::new(), emptied: Condvar::new() }
    }

    /// Queues `event`. If the queue is full, waits or drops it, as the tool chose.
    pub fn offer(&self, event: Event) {
        let is_full = |state: &State| state.waiting.len() == self.plan.capacity;
        let must_wait = |state: &mut State| self.plan.lossless && is_full(state) && !state.closed;
        let mut state = self.emptied.wait_while(lock(&self.state), must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.closed {
            return;
        }
        state.recorded += 1;
        if is_full(&state) {
            state.dropped += 1;
        } else {
            state.waiting.push(event);
            if state.waiting.len() == self.plan.watermark {
                self.filled.notify_one();
            }
        }
    }

    /// Hands each batch and its drop count to `deliver`, until the queue is closed and empty.
    pub fn serve(&self, mut deliver: impl FnMut(&[Event], u64)) {
        let can_wait = |state: &mut State| state.waiting.len() < self.plan.watermark && !state.closed;
        loop {
            let woken = self.filled.wait_timeout_while(lock(&self.state), LONGEST_WAIT, can_wait);
            let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
            let (batch, dropped) = (std::mem::take(&mut state.waiting), std::mem::take(&mut state.dropped));
            let closed = state.closed;
            drop(state);
            self.emptied.notify_all();
            if !batch.is_empty() {
                deliver(&batch, dropped);
            }
            if closed {
                return;
            }
        }
    }

    /// Takes no more events, and returns how many were offered.
    pub fn close(&self) -> u64 {
        let mut state = lock(&self.state);
        state.closed = true;
        self.filled.notify_one();
        self.emptied.notify_all();
        state.recorded
    }
}
