//! The specification's byte strings, which have three kinds of storage, against plain slices.

use kemtls_spec::base::bytes::Bytes;

fn each_kind(bytes: &[u8]) -> [Bytes; 3] {
    let (front, back) = bytes.split_at(bytes.len() / 2);
    let padded = Bytes::of(&[bytes, &[0xff; 40]].concat());
    [
        Bytes::of(bytes),
        Bytes::of(front).concat(&Bytes::of(back)),
        padded.take(bytes.len()).unwrap().0,
    ]
}

#[test]
fn cutting_and_joining_are_right_at_every_place() {
    let all: Vec<u8> = (129..200).collect();
    for whole in (0..=all.len()).map(|length| &all[..length]) {
        for bytes in each_kind(whole) {
            assert!(bytes.take(whole.len() + 1).is_none());
            for place in 0..=whole.len() {
                let (front, back) = bytes.take(place).unwrap();
                assert_eq!((&*front, &*back), whole.split_at(place));
                assert_eq!(*back.concat(&front), [&*back, &*front].concat());
                assert_eq!(*front.append(&back).append(&bytes), whole.repeat(2));
            }
        }
    }
}
