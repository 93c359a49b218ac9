//! Which candidate to try next, with how much work, and when to stop.

/// Batches of sixteen states that all searches together may judge.
const TOTAL_BUDGET: usize = 400_000;
/// A candidate's first search gets its share of half of that, within these.
const FIRST_BUDGETS: (usize, usize) = (500, 6_000);
/// Trees grow slow to search beyond this, and starting again is likelier to pay.
const LARGEST_BUDGET: usize = 50_000;
/// The least that an attempt which gave nothing is charged, so that refusals end too.
const FAILURE_CHARGE: usize = 1_000;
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
    /// How often each has failed.
    failures: Vec<i32>,
    pub(super) best: f64,
    spent: usize,
    /// How many more attempts may be made once there is a result.
    retries: usize,
}

impl Schedule {
    /// `floors` are the candidates' costs without obstacles.
    pub(super) fn new(floors: impl Iterator<Item = f64>, retries: usize) -> Self {
        let mut schedule =
            Self { hopes: Vec::new(), failures: Vec::new(), best: f64::INFINITY, spent: 0, retries };
        floors.for_each(|floor| schedule.add_candidate(floor));
        schedule
    }

    pub(super) fn add_candidate(&mut self, floor: f64) {
        self.hopes.push(floor * HOPED_DETOUR);
        self.failures.push(0);
    }

    /// Every candidate gets a turn before one that failed gets another.
    pub(super) fn next(&mut self) -> Option<Attempt> {
        let (hopes, failures) = (&self.hopes, &self.failures);
        let open = (0..hopes.len()).filter(|&index| hopes[index] < self.best && self.spent < TOTAL_BUDGET);
        let candidate =
            open.min_by(|&a, &b| failures[a].cmp(&failures[b]).then(hopes[a].total_cmp(&hopes[b])))?;
        if self.best.is_finite() {
            self.retries = self.retries.checked_sub(1)?;
            return Some(Attempt { candidate, budget: RETRY_BUDGET.min(self.spent * 2 + 200), tight: false });
        }
        let first = (TOTAL_BUDGET / 2 / hopes.len()).clamp(FIRST_BUDGETS.0, FIRST_BUDGETS.1);
        let budget = ((first as f64 * 1.5_f64.powi(failures[candidate])) as usize).min(LARGEST_BUDGET);
        Some(Attempt { candidate, budget, tight: failures[candidate] % 2 == 1 })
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
            self.failures[attempt.candidate] += 1;
            self.spent += FAILURE_CHARGE.saturating_sub(spent);
        }
    }

    pub(super) fn drop_candidate(&mut self, candidate: usize) {
        self.hopes[candidate] = f64::INFINITY;
    }
}
