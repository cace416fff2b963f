//! Prints what each function of `base` returns, as Lean `#guard`s for `extraction/check-base`.

use kemtls_spec::base::bytes::Bytes;
use kemtls_spec::base::list::{self, Entry, Item, List};
use kemtls_spec::base::number::{self, Piece};
use kemtls_spec::base::{buffer, copied, copy};

/// Around each length at which `Bytes` changes how it is stored.
const LENGTHS: [usize; 14] = [0, 1, 2, 3, 15, 16, 17, 31, 32, 33, 38, 39, 64, 100];
const NUMBERS: [usize; 7] = [0, 1, 2, 7, 1 << 32, usize::MAX - 1, usize::MAX];

/// A value as a Lean term.
trait Lean {
    fn lean(&self) -> String;
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().map(|byte| format!("{byte:02x}"));
    format!("(hex \"{}\")", digits.collect::<String>())
}

macro_rules! terms {
    ($([$($generics:tt)*] $type:ty, |$value:ident| $term:expr;)*) => {$(
        impl<$($generics)*> Lean for $type {
            fn lean(&self) -> String {
                let $value = self;
                $term
            }
        }
    )*};
}

terms! {
    [] bool, |value| value.to_string();
    [] u8, |value| value.to_string();
    [] u16, |value| value.to_string();
    [] u64, |value| value.to_string();
    [] usize, |value| value.to_string();
    [] [u8], |bytes| format!("(slice {})", hex(bytes));
    [] Bytes, |bytes| hex(bytes.as_slice());
    [] Piece, |piece| (piece.start, piece.length).lean();
    [] Entry<u8>, |entry| (entry.code, entry.value).lean();
    [T: Lean + ?Sized] &T, |value| T::lean(value);
    [A: Lean, B: Lean] (A, B), |pair| format!("⟨{}, {}⟩", pair.0.lean(), pair.1.lean());
    [T: Lean] List<T>, |items| {
        format!("[{}]", items.0.iter().map(T::lean).collect::<Vec<_>>().join(", "))
    };
    [T: Lean] Option<T>, |option| match option {
        Some(value) => format!("(.Some {})", value.lean()),
        None => ".None".into(),
    };
    [T: Lean, E: Lean] Result<T, E>, |result| match result {
        Ok(value) => format!("(.Ok {})", value.lean()),
        Err(error) => format!("(.Err {})", error.lean()),
    };
}

/// The Lean call has a `{}` for each argument. They are printed first, since Rust may consume them.
macro_rules! guard {
    ($call:literal $(, $argument:expr)* => $result:expr) => {{
        let call = format!($call $(, $argument.lean())*);
        let result = $result;
        println!("#guard gives ({call}) {}", result.lean());
        result
    }};
}

/// xorshift64
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.below(256) as u8).collect()
    }

    /// Of few values, so that they repeat.
    fn codes(&mut self, length: usize) -> List<u16> {
        let values = [0, 1, 2, 3, 4, 0x100, u16::MAX];
        List((0..length).map(|_| values[self.below(7)]).collect())
    }
}

fn concat(left: &Bytes, right: &Bytes) -> Bytes {
    guard!("bytes.Impl.concat {} {}", left, right => left.concat(right))
}

fn append(left: Bytes, right: &Bytes) -> Bytes {
    guard!("bytes.Impl.append {} {}", left, right => left.append(right))
}

fn take(whole: &Bytes, length: usize) -> Option<(Bytes, Bytes)> {
    guard!("bytes.Impl.take {} {}", whole, length => whole.take(length))
}

fn byte_strings(dice: &mut Dice) {
    guard!("bytes.Impl.empty ⟨⟩" => Bytes::empty());
    for value in [0, 1, 0x80, 0xff, 0x100, 0x1234, u16::MAX] {
        guard!("bytes.Impl.of_u8 {}", value as u8 => Bytes::of_u8(value as u8));
        guard!("bytes.Impl.of_u16 {}", value => Bytes::of_u16(value));
    }
    for width in [0, 1, 2, 3, 4, 8, usize::MAX] {
        let edges = [0xff, 0xffff, 0xff_ffff].map(|most| [most - 1, most, most + 1]);
        for value in [edges.as_flattened(), &[0, 1 << 32, usize::MAX]].concat() {
            guard!("bytes.Impl.of_length {} {}", width, value => Bytes::of_length(width, value));
        }
    }
    for length in LENGTHS {
        guard!("bytes.Impl.zeros {}", length => Bytes::zeros(length));
        let mut raw = dice.bytes(length);
        let bytes = guard!("bytes.Impl.of {}", raw[..] => Bytes::of(&raw));
        guard!("bytes.Impl.len {}", bytes => bytes.len());
        guard!("bytes.Impl.is_empty {}", bytes => bytes.is_empty());
        guard!("bytes.Impl.take_u8 {}", bytes => bytes.take_u8());
        guard!("bytes.Impl.take_u16 {}", bytes => bytes.take_u16());
        for width in [0, 1, 2, 3, 4, usize::MAX] {
            guard!("bytes.Impl.take_length {} {}", bytes, width => bytes.take_length(width));
        }
        for front in [length, length + 1, usize::MAX] {
            take(&bytes, front);
        }
        let (same, longer) = (Bytes::of(&raw), bytes.concat(&Bytes::of_u8(0)));
        raw.last_mut().into_iter().for_each(|last| *last ^= 1);
        for other in [same, longer, Bytes::of(&raw)] {
            guard!("bytes.Impl.equal {} {}", bytes, other => bytes.equal(&other));
        }
    }
    // The parts swap places, which shows anything that a cut leaves behind them.
    for length in [32, 33, 80] {
        let whole = Bytes::of(&dice.bytes(length));
        for at in 0..=length.min(41) {
            let (front, back) = take(&whole, at).expect("it is long enough");
            concat(&front, &Bytes::of_u8(0));
            concat(&back, &front);
        }
    }
}

/// Results become arguments, so that storage is shared, left over and written in place.
fn histories(dice: &mut Dice) {
    let mut current = Bytes::empty();
    let mut kept = Vec::new();
    for _ in 0..300 {
        let longest = [4, 20, 50][dice.below(3)];
        let length = dice.below(longest);
        let other = Bytes::of(&dice.bytes(length));
        current = match dice.below(8) {
            0..4 if current.len() < 150 => append(current, &other),
            4 => concat(&other, &current),
            5 => {
                kept.push((current.as_slice().to_vec(), copy(&current)));
                current
            }
            _ => {
                let parts = take(&current, dice.below(current.len() + 1));
                let (mut next, mut left) = parts.expect("it is long enough");
                if dice.below(2) == 0 {
                    std::mem::swap(&mut next, &mut left);
                }
                if dice.below(2) == 0 {
                    kept.push((left.as_slice().to_vec(), left));
                }
                next
            }
        };
    }
    for (then, now) in kept {
        guard!("copy _ {}", Bytes::of(&then) => now);
    }
}

fn buffers(dice: &mut Dice) {
    for length in LENGTHS {
        let mut raw = dice.bytes(length);
        guard!("buffer.length {}", raw[..] => buffer::length(&raw));
        for front in [0, length / 2, length, length + 1, usize::MAX] {
            guard!("buffer.prefix {} {}", raw[..], front => buffer::prefix(&raw, front));
        }
        for end in [length, length / 2, length.min(1), 0] {
            raw[end..].fill(0);
            raw[..end / 2].fill(0);
            guard!("buffer.last_nonzero {}", raw[..] => buffer::last_nonzero(&raw));
        }
    }
}

fn numbers(dice: &mut Dice) {
    for a in NUMBERS {
        let count = a as u64;
        guard!("number.successor {}", count => number::successor(count));
        for b in NUMBERS {
            guard!("number.plus {} {}", a, b => number::plus(a, b));
            guard!("number.minus {} {}", a, b => number::minus(a, b));
            guard!("number.least {} {}", a, b => number::least(a, b));
            guard!("number.short_of_multiple {} {}", a, b => number::short_of_multiple(a, b));
            guard!("number.below {} {}", a, b => number::below(count, b as u64));
            guard!("number.cut {} {} 3", a, b => number::cut(a, b, 3));
        }
    }
    for count in [0, 1, 2, 5, u64::MAX].repeat(8) {
        let (length, size) = (dice.below(20), dice.below(8));
        guard!("number.cut {} {} {}", length, size, count => number::cut(length, size, count));
    }
}

fn lists(dice: &mut Dice) {
    guard!("list.Impl.empty u16 ⟨⟩" => List::<u16>::empty());
    for length in [0, 1, 2, 3, 4, 7, 8].repeat(3) {
        let other_length = dice.below(6);
        let (a, b) = (dice.codes(length), dice.codes(other_length));
        let (code, add) = (dice.codes(1).0[0], dice.below(2) == 0);
        let above = |item: &u16| *item > code;
        guard!("copied u16 {}", a.0.first() => copied(a.0.first()));
        guard!("list.Impl.of u16 {}", code => List::of(code));
        guard!("list.Impl.push u16 {} {}", a, code => a.clone().push(code));
        guard!("list.Impl.push_if u16 {} {} {}", a, add, code => a.clone().push_if(add, code));
        guard!("list.Impl.concat u16 {} {}", a, b => a.clone().concat(b.clone()));
        guard!("list.Impl.len u16 {}", a => a.len());
        guard!("list.Impl.is_empty u16 {}", a => a.is_empty());
        guard!("list.first u16 {}", a => list::first(&a));
        guard!("list.borrow_each u16 {}", a => list::borrow_each(&a));
        guard!("list.all u16 Unit {} (above {})", a, code => list::all(&a, above));
        guard!("list.find u16 Unit {} (above {})", a, code => list::find(&a, above));
        guard!("list.keep u16 Unit {} (above {})", a, code => list::keep(a.clone(), above));
        guard!("list.contains {} {}", a, code => list::contains(&a, code));
        guard!("list.is_subset {} {}", b, a => list::is_subset(&b, &a));
        guard!("list.all_distinct {}", a => list::all_distinct(a.clone()));

        let mix = |sum: u16, item| match sum.wrapping_mul(31).wrapping_add(item) {
            sum if item == code => Err(sum),
            sum => Ok(sum),
        };
        _ = guard!("list.try_fold u16 u16 u16 Unit {} 1 (mix {})", a, code =>
            list::try_fold(a.clone(), 1, mix));

        let entries = a.0.iter().zip(0u8..);
        let entries = entries.map(|(&code, value)| Entry { code, value });
        let entries = List(entries.collect());
        guard!("list.codes u8 {}", entries => list::codes(&entries));
        guard!("list.lookup u8 {} {}", entries, code => list::lookup(&entries, code));
    }
}

/// Items of so many bytes. With none, `take` consumes nothing.
struct Width(usize);

impl Item<Bytes> for Width {
    fn put(&self, item: &Bytes) -> Option<Bytes> {
        (item.len() == self.0).then(|| item.clone())
    }

    fn take(&self, input: &Bytes) -> Option<(Bytes, Bytes)> {
        input.take(self.0)
    }
}

fn items(dice: &mut Dice) {
    for width in [0, 1, 11, 16, 40] {
        for (count, stray) in [(0, 0), (0, 1), (1, 0), (2, 0), (2, 1), (5, 0)] {
            let mut items = Vec::from_iter((0..count).map(|_| Bytes::of(&dice.bytes(width))));
            items.splice(..0, (0..stray).map(|_| Bytes::zeros(width + 1)));
            let input = Bytes::from(Vec::from_iter(items.iter().flat_map(|it| it.to_vec())));
            let (format, items) = (Width(width), List(items));
            guard!("list.put_all bytes.Bytes Nat {} {}", width, items =>
                list::put_all(&format, &items));
            guard!("list.take_all bytes.Bytes Nat {} {}", width, input =>
                list::take_all(&format, &input));
        }
    }
}

fn main() {
    let mut dice = Dice(0x6b65_6d74_6c73);
    for group in [byte_strings, histories, buffers, numbers, lists, items] {
        group(&mut dice);
    }
}
