//! Why a solve could not run.

/// Bad input to a solver. Failing to converge is not an error, but a [`Stop`](crate::Stop).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("the {what} has {found} numbers, but the problem has {expected} variables")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("there are no {what}")]
    Empty { what: &'static str },
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge { what: &'static str, found: usize, limit: usize },
    #[error("variable {index} has bounds [{lower}, {upper}], which hold no finite number")]
    EmptyRange { index: usize, lower: f64, upper: f64 },
    #[error("variable {index} has bounds [{lower}, {upper}], but this solver needs a range of finite width")]
    Unbounded { index: usize, lower: f64, upper: f64 },
    #[error("the {what} have {found} numbers, which do not make whole rows of {width}")]
    Ragged { what: &'static str, found: usize, width: usize },
    #[error("variable {index} starts at {value}, which is not finite")]
    StartNotFinite { index: usize, value: f64 },
    #[error("the problem's values or derivatives are not finite at the starting point")]
    UndefinedAtStart,
    #[error("the setting `{name}` is {value}, but must be {rule}")]
    Setting { name: &'static str, value: f64, rule: &'static str },
    #[error("the {what} has an entry at ({row}, {column}), outside its {rows} rows and {columns} columns")]
    EntryOutside { what: &'static str, row: usize, column: usize, rows: usize, columns: usize },
    #[error(
        "the Hessian has {value} at ({row}, {column}), but its entries must be finite and not below the diagonal"
    )]
    HessianEntry { row: usize, column: usize, value: f64 },
    /// A failure inside argmin or another library, in its words.
    #[error("{0}")]
    Library(String),
}

impl Error {
    /// Refuses a vector whose length is not the problem's dimension.
    pub fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { what, found, expected }) }
    }

    /// Refuses `found` numbers that do not make whole rows of `width`, and returns how many rows they make.
    pub fn check_rows(what: &'static str, found: usize, width: usize) -> Result<usize, Self> {
        match found.checked_rem(width) {
            Some(0) => Ok(found / width),
            _ => Err(Self::Ragged { what, found, width }),
        }
    }

    /// Refuses a count of zero, or above `limit`.
    pub fn check_size(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        match found {
            0 => Err(Self::Empty { what }),
            _ if found > limit => Err(Self::TooLarge { what, found, limit }),
            _ => Ok(()),
        }
    }

    /// Refuses a setting unless it `holds` to its `rule`.
    pub fn check_setting(
        name: &'static str,
        value: f64,
        rule: &'static str,
        holds: bool,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, value, rule }) }
    }

    /// Refuses a setting that is not positive and finite.
    pub fn check_positive(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check_setting(name, value, "positive and finite", value > 0.0 && value.is_finite())
    }

    /// Refuses a `cost_threshold` that is NaN.
    pub fn check_threshold(value: f64) -> Result<(), Self> {
        Self::check_setting("cost_threshold", value, "a number", !value.is_nan())
    }

    /// Refuses a tolerance that is negative or NaN.
    pub fn check_tolerance(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check_setting(name, value, "zero or more", value >= 0.0)
    }
}
