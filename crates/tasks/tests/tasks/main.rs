//! The schema, its errors, and the reading of files.

mod files;
mod moveit;
mod refusals;
mod schema;

use tasks::{Error, Format, Record, Task};

fn parse(format: Format, text: &str) -> Result<Task, Error> {
    Record::new("cell/task", format, text).parse()
}
