//! Work on all cores. No thread outlives its call, as a pool's would: a hook forks at its end.

use std::{
    num::NonZero,
    panic::resume_unwind,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

const MOST_THREADS: usize = 8;

pub(crate) static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS));

/// What `work` gives for `items`, in their order. `batch` is how many are worth starting a thread for.
pub(crate) fn filter_map<'i, T: Sync, R: Send>(
    items: &'i [T],
    batch: usize,
    work: impl Fn(&'i T) -> Option<R> + Sync,
) -> Vec<R> {
    if items.len() <= batch {
        return items.iter().filter_map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_batches = || {
        let mut done = Vec::new();
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(items) = items.chunks(batch).nth(number) else { return done };
            done.push((number, items.iter().filter_map(&work).collect::<Vec<_>>()));
        }
    };
    let threads = items.len().div_ceil(batch).min(*THREADS);
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(take_batches)).collect();
        let mut done = take_batches();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(number, _)| *number);
    done.into_iter().flat_map(|(_, results)| results).collect()
}

/// Does both at once. `here` starts first, and `aside` has a thread of its own.
pub(crate) fn join<A: Send, B>(
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(aside);
        let own = here();
        (other.join().unwrap_or_else(|panic| resume_unwind(panic)), own)
    })
}
