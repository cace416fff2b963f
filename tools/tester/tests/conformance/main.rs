//! The tester, tested: on our implementation, on planted faults, and on peers that misbehave.

mod bench;
mod certificates;
mod departures;
mod diagnosis;
mod fairness;
mod faults;
mod hostile;
mod ours;
mod peers;
