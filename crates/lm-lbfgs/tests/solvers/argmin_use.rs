use std::sync::mpsc::{Sender, channel};

use argmin::core::observers::{Observe, ObserverMode};
use argmin::core::{Error, Executor, KV, State, TerminationReason};
use argmin::solver::gradientdescent::SteepestDescent;
use argmin::solver::linesearch::MoreThuenteLineSearch;
use lm_lbfgs::problem::{Iterate, SumOfSquares, ToArgmin, from_argmin};
use lm_lbfgs::{Lbfgs, Lm};

#[test]
fn argmins_own_descent_runs_on_our_problems() {
    let case = testbed::case("broyden-tridiagonal").unwrap();
    let start = case.start.clone();
    let result = Executor::new(
        ToArgmin::new(SumOfSquares::new(case)),
        SteepestDescent::new(MoreThuenteLineSearch::new()),
    )
    .configure(|state| state.param(start).max_iters(500).target_cost(1e-12))
    .run();
    assert!(result.unwrap().state.get_best_cost() <= 1e-12);
}

#[test]
fn argmins_problems_run_on_our_solvers() {
    let mut problem = from_argmin(2, ToArgmin::new(testbed::case("rosenbrock").unwrap()));
    assert!(Lbfgs::default().minimize(&mut problem, &mut [-1.2, 1.0], 100).unwrap().cost < 1e-14);
}

#[test]
fn observers_see_each_iteration() {
    struct Costs(Sender<f64>);
    impl Observe<Iterate> for Costs {
        fn observe_iter(&mut self, state: &Iterate, _: &KV) -> Result<(), Error> {
            Ok(self.0.send(state.get_best_cost())?)
        }
    }
    let (sender, receiver) = channel();
    let state = Executor::new(testbed::case("rosenbrock").unwrap(), Lm::default())
        .configure(|state| state.start(vec![-1.2, 1.0], 100))
        .add_observer(Costs(sender), ObserverMode::Always)
        .run()
        .unwrap()
        .state;
    let costs: Vec<f64> = receiver.try_iter().collect();
    assert_eq!(costs.len() as u64, state.outcome.iterations);
    assert!(costs.is_sorted_by(|a, b| a >= b) && costs.last() == Some(&state.outcome.cost));
    assert_eq!(state.get_termination_reason(), Some(&TerminationReason::SolverConverged));
}
