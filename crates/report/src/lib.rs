//! One HTML page that works offline, and plays a planner's result in 3-D beside its plots.
//!
//! ```
//! use planner::Evidence;
//! use planner::files::{Example, Job, Overrides, Runner};
//! use report::Entry;
//!
//! let (runner, task) = (Runner::new(Job::Plan, Overrides::default()), Example::named("panda")?.unpack()?);
//! let (answer, evidence) = Evidence::gather(|| runner.answer(&task.record));
//! let page = Entry::of_answer(answer, evidence).html();
//! assert!(report::is_report(page.as_bytes()));
//! # Ok::<(), planner::Failure>(())
//! ```
//!
//! The page's own HTML, CSS and JavaScript are in this crate's `page` folder.

mod batch;
mod clip;
mod entry;
mod facts;
mod frames;
mod html;
mod moments;
mod simplify;
mod sticks;
mod task;
mod traces;
mod world;

pub use batch::Batch;
pub use entry::Entry;
pub use html::is_report;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reports.md")]
struct ReportsPage;
