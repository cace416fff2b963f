//! Thread CPU time, and the statistics of repeated measurements.

use std::time::Duration;

use nix::time::{ClockId, clock_gettime};

/// The CPU time of this thread in µs. It stands still while other programs run.
pub fn cpu_micros() -> f64 {
    let time = clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).expect("POSIX has a thread clock");
    Duration::from(time).as_secs_f64() * 1e6
}

/// Times short pieces of work. Reading the clock is a system call, whose cost it takes off.
#[derive(Clone, Copy)]
pub struct Meter {
    overhead: f64,
}

impl Meter {
    pub fn calibrated() -> Self {
        let raw = Self { overhead: 0.0 };
        Self {
            overhead: (0..1000)
                .map(|_| raw.time(|| ()).1)
                .collect::<Samples>()
                .median(),
        }
    }

    /// Returns the result of `work`, and its CPU time in µs.
    pub fn time<T>(self, work: impl FnOnce() -> T) -> (T, f64) {
        let start = cpu_micros();
        let result = work();
        (result, cpu_micros() - start - self.overhead)
    }
}

/// One value for each round, in the order of the rounds.
#[derive(Clone, Debug, Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    /// By nearest rank, so it is always a value that was measured.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// Divides round by round, so that a slow spell of the machine cancels.
    pub fn over(&self, baseline: &Self) -> Self {
        self.0
            .iter()
            .zip(&baseline.0)
            .map(|(own, base)| own / base)
            .collect()
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::Samples;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let samples: Samples = (1..=20).rev().map(f64::from).collect();
        assert_eq!(
            [0, 50, 95, 100].map(|percent| samples.percentile(percent)),
            [1.0, 10.0, 19.0, 20.0]
        );
    }

    #[test]
    fn ratios_pair_up_the_rounds() {
        let ratio = Samples(vec![1.0, 30.0, 2.0]).over(&Samples(vec![2.0, 60.0, 1.0]));
        assert_eq!(ratio.0, [0.5, 0.5, 2.0]);
    }
}
