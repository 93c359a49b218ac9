//! Streaming a batch in order.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use planner::files::map_in_order;
use rayon::prelude::*;

fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn results_keep_their_order_even_if_the_work_uses_rayon() {
    for threads in [1, 2, 7] {
        let mut results = Vec::new();
        let work = |item: usize| (0..4).into_par_iter().map(|_| item).sum::<usize>();
        let sink = |result| -> Result<(), ()> {
            results.push(result);
            Ok(())
        };
        on_threads(threads, || map_in_order(0..30_000, work, sink)).unwrap();
        assert!(results.into_iter().eq((0..30_000).map(|item| 4 * item)));
    }
}

#[test]
fn others_work_on_past_a_slow_item_but_only_so_far() {
    let (done, ahead, delivered) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |item: usize| {
        if item == 0 {
            while done.load(SeqCst) < 5000 {
                thread::yield_now();
            }
            thread::sleep(Duration::from_millis(50));
            ahead.store(done.load(SeqCst), SeqCst);
        }
        done.fetch_add(1, SeqCst);
    };
    let sink = |()| -> Result<(), ()> {
        delivered.fetch_add(1, SeqCst);
        Ok(())
    };
    on_threads(3, || map_in_order(0..100_000, work, sink)).unwrap();
    assert!(ahead.into_inner() < 10_000);
    assert_eq!(delivered.into_inner(), 100_000);
}

#[test]
fn the_sinks_error_ends_an_endless_stream() {
    let sink = |item| if item < 100 { Ok(()) } else { Err(item) };
    assert_eq!(on_threads(3, || map_in_order(0u64.., |item| item, sink)), Err(100));
}
