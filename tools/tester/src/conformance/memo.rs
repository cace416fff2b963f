//! The results of public-key operations, which a search repeats on the same inputs in every replay.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub(crate) struct Memo(Mutex<HashMap<Vec<u8>, Box<dyn Any + Send>>>);

impl Memo {
    pub fn once<T: Any + Clone + Send>(&self, key: Vec<u8>, operation: impl FnOnce() -> T) -> T {
        let mut memo = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = memo.get(&key).and_then(|it| it.downcast_ref::<T>()) {
            return known.clone();
        }
        let result = operation();
        memo.insert(key, Box::new(result.clone()));
        result
    }
}
