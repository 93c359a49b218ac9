//! Ending a job early, at its caller's wish.

use std::cell::RefCell;
use std::rc::Rc;

type Condition = Option<Rc<dyn Fn() -> bool>>;

thread_local! {
    static CONDITION: RefCell<Condition> = const { RefCell::new(None) };
}

/// Runs `work`. Once `should_stop` returns true, each job that `work` runs on this thread ends as if its
/// timeout had passed: with the best certified result so far, marked as cut short, or with a failure.
///
/// `should_stop` is asked often, so it must be quick.
pub fn interruptible<T>(should_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    struct Restore(Condition);
    impl Drop for Restore {
        fn drop(&mut self) {
            CONDITION.set(self.0.take());
        }
    }
    let _outer = Restore(CONDITION.replace(Some(Rc::new(should_stop))));
    work()
}

pub(crate) fn is_interrupted() -> bool {
    // The condition may itself run a job, so it is not called while it is borrowed.
    CONDITION.with_borrow(Clone::clone).is_some_and(|should_stop| should_stop())
}
