//! The `[pareto]` table.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, de};

use crate::forms::deserialize_by_form;
use crate::numbers::{NonNegative, Numbers, Positive, Whole};
use crate::schema::describe;
use crate::table::{Table, at_most_one, deserialize_as_table, named_options};

/// The `[pareto]` table. Each field is the key of that name; one that is absent has the job's default.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct ParetoSpec {
    pub degree: Option<usize>,
    pub segment_seconds: Option<[f64; 2]>,
    pub population: Option<usize>,
    pub generations: Option<usize>,
    pub encoding: Option<EncodingSpec>,
    pub choose: ChoiceSpec,
}

named_options! {
    /// How genes give the segments' times.
    EncodingSpec, "encoding" {
        /// One gene for each segment.
        Segments = "segments",
        /// The coefficients of a polynomial.
        Polynomial = "polynomial",
    }
}

/// The value of `choose`. The caps are the keys of those names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct ChoiceSpec {
    pub prefer: Option<PreferenceSpec>,
    pub max_duration: Option<f64>,
    pub max_energy: Option<f64>,
    pub max_jerk: Option<f64>,
}

/// Which member of a front is best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PreferenceSpec {
    /// By a rule that has a name.
    Named(RuleSpec),
    /// Of duration, energy and jerk.
    Weights([f64; 3]),
}

named_options! {
    /// A preference that needs no numbers.
    RuleSpec, "choice" {
        /// The least duration.
        Fastest = "fastest",
        /// The least jerk.
        Smoothest = "smoothest",
        /// The least energy.
        LeastEnergy = "least-energy",
        /// The front's knee.
        Knee = "knee",
    }
}

impl ChoiceSpec {
    /// With `other`'s value for each key that this leaves out.
    pub fn or(self, other: Self) -> Self {
        Self {
            prefer: self.prefer.or(other.prefer),
            max_duration: self.max_duration.or(other.max_duration),
            max_energy: self.max_energy.or(other.max_energy),
            max_jerk: self.max_jerk.or(other.max_jerk),
        }
    }
}

/// A rule's name, or three weights parted by commas.
impl FromStr for PreferenceSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with(char::is_alphabetic) {
            return RuleSpec::try_from(text.to_owned()).map(Self::Named);
        }
        let weights: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
        let weights = weights.and_then(|weights| weights.try_into().ok());
        weights
            .map(Self::Weights)
            .ok_or_else(|| "expected three weights: of duration, energy and jerk".into())
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ParetoKeys {
    /// Of the splines: 3, 5 or 7, which is the default.
    degree: Option<Whole>,
    /// The least and the most time between two waypoints; by default, they follow from the limits.
    segment_seconds: Option<Numbers<2, NonNegative>>,
    /// How many individuals the search keeps; 200 by default.
    population: Option<Whole>,
    /// 100 by default.
    generations: Option<Whole>,
    /// One gene for each segment, which is the default, or a polynomial's coefficients.
    encoding: Option<EncodingSpec>,
    /// The member to run: a rule's name, or a table of `prefer` or `weights`, and caps.
    choose: Option<Choose>,
}

impl Table for ParetoSpec {
    type Keys = ParetoKeys;
    const EXPECTED: &str = "a table of settings, such as `degree` and `choose`";

    fn from_keys(keys: ParetoKeys) -> Result<Self, String> {
        let count = |whole: Option<Whole>| whole.map(|whole| usize::try_from(whole.0).unwrap_or(usize::MAX));
        Ok(Self {
            degree: count(keys.degree),
            segment_seconds: keys.segment_seconds.map(|range| range.0),
            population: count(keys.population),
            generations: count(keys.generations),
            encoding: keys.encoding,
            choose: keys.choose.map(|choose| choose.0).unwrap_or_default(),
        })
    }
}
deserialize_as_table!(ParetoSpec);

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ChoiceKeys {
    /// What decides among the members within the caps; the fastest by default.
    prefer: Option<RuleSpec>,
    /// In place of `prefer`: of duration, energy and jerk, each scaled to its range on the front.
    weights: Option<Numbers<3, NonNegative>>,
    /// In seconds.
    max_duration: Option<Positive>,
    /// The most for the integral of the squared torques.
    max_energy: Option<Positive>,
    /// The most for the integral of the squared jerks.
    max_jerk: Option<Positive>,
}

impl Table for ChoiceSpec {
    type Keys = ChoiceKeys;
    const EXPECTED: &str = "a table of `prefer` or `weights`, and caps such as `max_duration`";

    fn from_keys(keys: ChoiceKeys) -> Result<Self, String> {
        Ok(Self {
            prefer: at_most_one([
                ("prefer", keys.prefer.map(PreferenceSpec::Named)),
                ("weights", keys.weights.map(|weights| PreferenceSpec::Weights(weights.0))),
            ])?,
            max_duration: keys.max_duration.map(f64::from),
            max_energy: keys.max_energy.map(f64::from),
            max_jerk: keys.max_jerk.map(f64::from),
        })
    }
}
deserialize_as_table!(ChoiceSpec);

/// A [`ChoiceSpec`], or just a rule's name.
struct Choose(ChoiceSpec);

describe!([] Choose, |generator| {
    "anyOf": [generator.subschema_for::<RuleSpec>(), generator.subschema_for::<ChoiceSpec>()]
});

deserialize_by_form!(Choose, format_args!("a name such as \"fastest\", or {}", ChoiceSpec::EXPECTED), {
    text(name) => {
        let rule = RuleSpec::try_from(name.to_owned()).map_err(de::Error::custom)?;
        Ok(Choose(ChoiceSpec { prefer: Some(PreferenceSpec::Named(rule)), ..ChoiceSpec::default() }))
    },
    table(choice) => ChoiceSpec::deserialize(choice).map(Choose),
});
