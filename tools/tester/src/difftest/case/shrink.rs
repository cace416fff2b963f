//! Making a failing case as plain as it can be while it still fails.

use serde_json::Value;

use super::Case;

/// Bounds the time spent on a slow implementation.
const MOST_ATTEMPTS: usize = 400;

impl Case {
    /// Moves one part after another towards [`Case::default`], as long as `still_fails`.
    pub fn shrunk(self, mut still_fails: impl FnMut(&Self) -> bool) -> Self {
        let json = |case: &Self| serde_json::to_value(case).expect("a case is plain data");
        let plainest = json(&Self::default());
        let mut best = self;
        let mut attempts = 0..MOST_ATTEMPTS;
        loop {
            let smaller = simplifications(&json(&best), &plainest)
                .into_iter()
                .filter_map(|value| serde_json::from_value::<Self>(value).ok())
                .filter(|case| case.check().is_ok())
                .zip(&mut attempts)
                .find(|(case, _)| still_fails(case));
            match smaller {
                Some((case, _)) => best = case,
                None => return best,
            }
        }
    }
}

/// Values that are one step nearer to `plainest`, the boldest first.
fn simplifications(value: &Value, plainest: &Value) -> Vec<Value> {
    if value == plainest {
        return Vec::new();
    }
    let mut steps = vec![plainest.clone()];
    match (value, plainest) {
        (Value::Object(fields), Value::Object(plain_fields)) => {
            for (name, plain) in plain_fields
                .iter()
                .filter(|(name, _)| fields.contains_key(*name))
            {
                steps.extend(
                    simplifications(&fields[name], plain)
                        .into_iter()
                        .map(|simpler| {
                            let mut copy = value.clone();
                            copy[name] = simpler;
                            copy
                        }),
                );
            }
        }
        (Value::Array(items), _) => {
            steps.extend(
                (0..items.len())
                    .map(|index| Value::Array([&items[..index], &items[index + 1..]].concat())),
            );
        }
        _ => {}
    }
    steps
}
