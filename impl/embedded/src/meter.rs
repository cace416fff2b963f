//! Counts instructions. With `-icount shift=0`, qemu's clock advances 1 ns for each.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::Peripherals;
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use semihosting::println;

/// The board's clock runs at 25 MHz.
const INSTRUCTIONS_PER_TICK: u32 = 40;
/// SysTick has 24 bits, which last for 671 million instructions.
const MAX_TICKS: u32 = (1 << 24) - 1;

const NAMES: [&str; 5] = [
    "everything",
    "key_generation",
    "encapsulation",
    "decapsulation",
    "signature_check",
];
static TICKS: [AtomicU32; NAMES.len()] = [const { AtomicU32::new(0) }; NAMES.len()];

#[derive(Clone, Copy)]
pub(crate) enum Work {
    Everything,
    KeyGeneration,
    Encapsulation,
    Decapsulation,
    SignatureCheck,
}

impl Work {
    pub(crate) fn count<T>(self, work: impl FnOnce() -> T) -> T {
        let start = SYST::get_current();
        let result = work();
        TICKS[self as usize]
            .fetch_add(start.wrapping_sub(SYST::get_current()) & MAX_TICKS, Relaxed);
        result
    }
}

pub(crate) fn start() {
    let mut timer = Peripherals::take().expect("taken only here").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(MAX_TICKS);
    timer.clear_current();
    timer.enable_counter();
}

pub(crate) fn reset() {
    TICKS.iter().for_each(|ticks| ticks.store(0, Relaxed));
}

pub(crate) fn print() {
    for (name, ticks) in NAMES.iter().zip(&TICKS) {
        println!("{name} {}", ticks.load(Relaxed) * INSTRUCTIONS_PER_TICK);
    }
}
