//! Many seeds on several threads, with panics caught and a watch for hangs.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::generate::BLOCK;
use crate::json::Finding;
use crate::trial::{Bench, Outcome};

/// How a run is made.
#[derive(Clone, Debug)]
pub struct Options {
    /// Each answers one task at a time.
    pub threads: usize,
    /// A task that takes longer has hung, and ends the run.
    pub patience: Duration,
    /// The share of tasks that are spoiled. With a seed, it fixes the task.
    pub bad_share: f64,
    /// Where to keep the files of each block, with its tasks and their results, in a folder of its number.
    pub keep: Option<PathBuf>,
}

/// What a thread tells the watch.
enum News {
    Began(u64),
    Ended(Box<Outcome>),
}

/// Runs the task of each seed, and hands `each` its outcome. A thread that hangs is left running.
pub fn run(seeds: &[u64], options: &Options, mut each: impl FnMut(Outcome)) {
    let blocks: Vec<_> =
        seeds.chunk_by(|a, b| a < b && a / BLOCK == b / BLOCK).map(<[u64]>::to_vec).collect();
    let (blocks, (sender, receiver)) = (Arc::new(Mutex::new(blocks.into_iter())), channel());
    for _ in 0..options.threads {
        let (blocks, sender, options) = (blocks.clone(), sender.clone(), options.clone());
        thread::spawn(move || {
            // The planner's own parallel work stays on one thread too.
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
            while let Some(seeds) = blocks.lock().ok().and_then(|mut blocks| blocks.next()) {
                let _ = sender.send(News::Began(seeds[0]));
                if let Err(fault) = pool.install(|| caught(|| run_block(&seeds, &options, &sender))) {
                    let outcome = Outcome::failed(seeds[0], format!("its block cannot be set up: {fault}"));
                    let _ = sender.send(News::Ended(outcome.into()));
                }
            }
        });
    }
    drop(sender);
    let mut running = BTreeMap::new();
    loop {
        match receiver.recv_timeout(options.patience / 10) {
            Ok(News::Began(seed)) => drop(running.insert(seed, Instant::now())),
            Ok(News::Ended(outcome)) => {
                running.remove(&outcome.seed);
                each(*outcome);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if let Some((&seed, _)) = running.iter().find(|(_, began)| began.elapsed() > options.patience) {
            return each(Outcome::failed(
                seed,
                format!("it hangs: there is no answer in {:?}", options.patience),
            ));
        }
    }
}

/// Turns a panic into a complaint.
fn caught<T>(work: impl FnOnce() -> Finding<T>) -> Finding<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("it panics: {}", message.unwrap_or_default()))
    })
}

fn run_block(seeds: &[u64], options: &Options, news: &Sender<News>) -> Finding {
    let keep = options.keep.as_deref();
    let (number, scratch) = (seeds[0] / BLOCK, tempfile::tempdir().map_err(|error| error.to_string())?);
    let folder = keep.map_or(scratch.path().into(), |keep| keep.join(number.to_string()));
    fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut bench = Bench::new(number, &folder)?;
    for &seed in seeds {
        news.send(News::Began(seed)).map_err(|_| "the run has ended")?;
        let outcome = caught(|| {
            let case = bench.block.case(seed, options.bad_share)?;
            keep.map_or(Ok(()), |_| case.save(&folder))?;
            let outcome = bench.run(&case);
            let save = |_| fs::write(folder.join(format!("result-{seed}.json")), outcome.result.to_string());
            keep.map_or(Ok(()), save).map_err(|error| error.to_string())?;
            Ok(outcome)
        });
        let _ = news.send(News::Ended(outcome.unwrap_or_else(|fault| Outcome::failed(seed, fault)).into()));
    }
    Ok(())
}
