//! Shares out work, in its order, among several threads.

use std::{
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use crate::base::Result;

const TICK: Duration = Duration::from_millis(200);

/// `work` is told its lane. The results come as they are ready.
pub(super) fn share<T: Sync, R: Send>(
    items: &[T],
    lanes: usize,
    progress: &dyn Fn(&str, Duration, &str),
    work: impl Fn(&T, usize) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let began = Instant::now();
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for lane in 0..lanes {
            let sender = sender.clone();
            let next = &next;
            let work = &work;
            scope.spawn(move || {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send(work(item, lane)).is_ok()
                {}
            });
        }
        drop(sender);
        let mut done = Vec::new();
        loop {
            match results.recv_timeout(TICK) {
                Ok(result) => done.push(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return done.into_iter().collect(),
            }
            progress("probes", began.elapsed(), &format!("{} of {}", done.len(), items.len()));
        }
    })
}
