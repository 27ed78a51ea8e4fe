//! Checks each word type's operations against plain integers.

use super::{Isa, Portable, Word, WordJob};
use crate::cells::soup::mix;

/// Runs `job` on each SIMD type that this processor has, and on stand-ins for the wider ones.
pub(crate) fn on_every_word<J: WordJob<Output = ()> + Clone>(job: J) {
    Isa::available().for_each(|isa| isa.run(job.clone()));
    job.clone().run::<Portable<4>>();
    job.run::<Portable<8, true>>();
}

#[derive(Clone)]
struct CheckOperations;

impl WordJob for CheckOperations {
    type Output = ();

    fn run<W: Word>(self) {
        let words: [W; 8] =
            std::array::from_fn(|row| W::from_fn(|part| mix((1 + 8 * row + part) as u64)));
        let [a, b, c, ..] = words;
        let order = W::from_fn(|part| W::part_name((part + 1) % W::PARTS));
        let transposed = W::transpose_bytes(words);
        for part in 0..W::PARTS {
            let of = |word: W| word.parts()[part];
            let (x, y, z) = (of(a), of(b), of(c));
            assert_eq!(
                [of(a & b), of(a | b), of(a ^ b), of(a.and_not(b))],
                [x & y, x | y, x ^ y, x & !y]
            );
            assert!(
                (0..64).all(|bits| of(a.shift_left(bits)) == x << bits
                    && of(a.shift_right(bits)) == x >> bits)
            );
            assert_eq!(of(a.multiply_low_halves(b)), (x % (1 << 32)) * (y % (1 << 32)));
            assert_eq!(W::from_fn(|it| if it == part { x } else { 0 }).nonzero_parts(), 1 << part);
            assert_eq!(of(W::ternary::<0xCA>(a, b, c)), x & y | !x & z);
            assert_eq!(of(a.permute(order)), a.parts()[(part + 1) % W::PARTS]);
            for (row, word) in transposed.into_iter().enumerate() {
                assert_eq!(of(word).to_le_bytes(), words.map(|word| of(word).to_le_bytes()[row]));
            }
        }
    }
}

#[test]
fn every_word_agrees_with_plain_integers() {
    for isa in Isa::ALL.iter().filter(|isa| !isa.is_available()) {
        // Written directly, because the test harness hides what `eprintln!` prints.
        let notice =
            format!("SKIPPED: this processor lacks {isa}, so no test runs those instructions\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    on_every_word(CheckOperations);
}
