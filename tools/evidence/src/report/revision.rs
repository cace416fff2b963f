//! The commit that a report or a reference is pinned to.

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revision {
    pub commit: String,
    /// The commit's date, as YYYY-MM-DD.
    pub date: Option<String>,
    /// The evidence differs from the commit.
    pub modified: bool,
}

impl Revision {
    pub fn new(commit: &str, date: Option<&str>, modified: bool) -> Self {
        Self {
            commit: commit.to_owned(),
            date: date.map(String::from),
            modified,
        }
    }
}
