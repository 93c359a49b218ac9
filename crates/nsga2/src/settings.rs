//! What may be chosen, and what is refused.

use problem::Error;

/// The choices of [`Nsga2`](crate::Nsga2).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nsga2Settings {
    /// How many individuals a generation has, and how many children they make; at least 2.
    pub population: usize,
    /// The chance that a pair of parents is crossed.
    pub crossover_probability: f64,
    /// The distribution index η of simulated binary crossover. Higher keeps children nearer their parents.
    pub crossover_index: f64,
    /// The chance that a variable is mutated. `None` is 1 / (n + 1) for n variables, which leaves over a
    /// third of the children as crossover made them, however few the variables are.
    pub mutation_probability: Option<f64>,
    /// The distribution index η of polynomial mutation. Higher makes smaller changes.
    pub mutation_index: f64,
    /// Each solve draws the same numbers for the same seed.
    pub seed: u64,
}

impl Default for Nsga2Settings {
    fn default() -> Self {
        Self {
            population: 100,
            crossover_probability: 0.9,
            crossover_index: 20.0,
            mutation_probability: None,
            mutation_index: 20.0,
            seed: 0,
        }
    }
}

impl Nsga2Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let chance =
            |name, value| Error::check_setting(name, value, "from 0 to 1", (0.0..=1.0).contains(&value));
        let index = |name, value| {
            Error::check_setting(
                name,
                value,
                "zero or more, and finite",
                (0.0..f64::INFINITY).contains(&value),
            )
        };
        Error::check_setting("population", self.population as f64, "at least 2", self.population >= 2)?;
        chance("crossover_probability", self.crossover_probability)?;
        chance("mutation_probability", self.mutation_probability.unwrap_or(0.0))?;
        index("crossover_index", self.crossover_index)?;
        index("mutation_index", self.mutation_index)
    }
}
