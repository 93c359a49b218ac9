//! Which candidate to try next, with how much work, and when to stop.

/// Batches of sixteen states that the first search may judge, and that all searches together may.
const FIRST_BUDGET: usize = 6_000;
const TOTAL_BUDGET: usize = 400_000;
/// Trees grow slow to search beyond this, and starting again is likelier to pay.
const LARGEST_BUDGET: usize = 50_000;
/// What an attempt that gave nothing is charged, besides its search, so that refusals end too.
const FAILURE_CHARGE: usize = 2_000;
/// The most batches for a search that could only improve on a result.
const RETRY_BUDGET: usize = 2_000;
/// What obstacles are hoped to multiply a cost by. A result within this of its floor is not tried again.
const HOPED_DETOUR: f64 = 1.05;
/// How far a hope moves toward each cost that an attempt really reaches.
const DISAPPOINTMENT: f64 = 0.4;

/// One search for a route.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attempt {
    pub(super) candidate: usize,
    pub(super) budget: usize,
    /// Whether to look into passages that only the exact solids leave open.
    pub(super) tight: bool,
}

/// What is known of each candidate, in terms of the cost to be minimised.
pub(super) struct Schedule {
    /// The cost that another attempt at each may be hoped to reach; infinite once it is dropped.
    hopes: Vec<f64>,
    pub(super) best: f64,
    failures: usize,
    spent: usize,
    /// How many more attempts may be made once there is a result.
    retries: usize,
}

impl Schedule {
    /// `floors` are the candidates' costs without obstacles.
    pub(super) fn new(floors: impl Iterator<Item = f64>, retries: usize) -> Self {
        let hopes = floors.map(|floor| floor * HOPED_DETOUR).collect();
        Self { hopes, best: f64::INFINITY, failures: 0, spent: 0, retries }
    }

    pub(super) fn next(&mut self) -> Option<Attempt> {
        let (candidate, &hope) = self.hopes.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
        if hope >= self.best || self.spent >= TOTAL_BUDGET {
            return None;
        }
        if self.best.is_finite() {
            self.retries = self.retries.checked_sub(1)?;
            return Some(Attempt { candidate, budget: RETRY_BUDGET.min(self.spent * 2 + 200), tight: false });
        }
        let budget =
            ((FIRST_BUDGET as f64 * 1.5_f64.powi(self.failures.min(30) as i32)) as usize).min(LARGEST_BUDGET);
        Some(Attempt { candidate, budget, tight: !self.failures.is_multiple_of(2) })
    }

    /// Records an attempt that judged `spent` batches, and reached `cost` or failed.
    pub(super) fn record(&mut self, attempt: Attempt, spent: usize, cost: Option<f64>) {
        let hope = &mut self.hopes[attempt.candidate];
        self.spent += spent;
        if let Some(cost) = cost {
            self.best = self.best.min(cost);
            // A straight line that was free at once would only be found again.
            *hope = hope.max(if spent <= 1 {
                cost
            } else {
                hope.min(cost) + (cost - *hope).max(0.0) * DISAPPOINTMENT
            });
        } else {
            self.failures += 1;
            self.spent += FAILURE_CHARGE;
            *hope *= 1.2;
        }
    }

    pub(super) fn drop_candidate(&mut self, candidate: usize) {
        self.hopes[candidate] = f64::INFINITY;
    }
}
