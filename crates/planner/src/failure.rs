//! Why a job gave no result.

/// A job's failure, with a reason that names the joint, pair or file at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The input is wrong, and no amount of search would help.
    #[error("{}", with_exponents(.0))]
    Invalid(String),
    /// The input is sound, but nothing was found that could be certified.
    #[error("{}", with_exponents(.0))]
    NoSolution(String),
}

impl Failure {
    /// With where it is in front of its reason.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        self.reworded(|reason| format!("{place}: {reason}"))
    }

    pub(crate) fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Invalid(reason) => Self::Invalid(reword(reason)),
            Self::NoSolution(reason) => Self::NoSolution(reword(reason)),
        }
    }
}

/// The most characters of a number in a reason. Any `u64`, and any `f64` of an everyday size, has fewer.
const LONGEST_NUMBER: usize = 30;

/// Writes numbers such as 1e300 and 1e-300, which `{}` prints with all their digits, with an exponent.
fn with_exponents(reason: &str) -> String {
    let shorten = |word: &str| {
        let number = word.trim_matches([' ', '(', ')', '[', ']', ',', ';', ':', '.']);
        match number.parse::<f64>() {
            Ok(value) if number.len() > LONGEST_NUMBER => word.replace(number, &format!("{value:e}")),
            _ => word.into(),
        }
    };
    reason.split_inclusive(' ').map(shorten).collect()
}

pub(crate) fn invalid(reason: impl ToString) -> Failure {
    Failure::Invalid(reason.to_string())
}

pub(crate) fn unsolved(reason: impl ToString) -> Failure {
    Failure::NoSolution(reason.to_string())
}

impl From<hyperframes::Error> for Failure {
    fn from(error: hyperframes::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// As [`describe`], for a pair that is too near at `q`. It notes that place.
pub(crate) fn describe_at(checker: &hyperframes::Checker, near: hyperframes::Proximity, q: &[f64]) -> String {
    let words = describe(checker, near);
    crate::evidence::note(|evidence| evidence.add_site(words.clone(), q, Some(checker.names(near.pair))));
    words
}

/// Says how near a pair is, such as "`hand` and `table` overlap by about 3.1 mm".
pub(crate) fn describe(checker: &hyperframes::Checker, near: hyperframes::Proximity) -> String {
    let (first, second) = checker.names(near.pair);
    let (distance, margin) = (near.distance * 1e3, checker.margin(near.pair) * 1e3);
    if distance <= -0.005 {
        format!("`{first}` and `{second}` overlap by about {:.2} mm", -distance)
    } else if distance < 0.005 {
        format!("`{first}` and `{second}` touch")
    } else {
        format!("`{first}` and `{second}` are {distance:.2} mm apart, with a margin of {margin:.2} mm")
    }
}
