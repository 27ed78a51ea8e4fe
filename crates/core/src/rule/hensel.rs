//! Parses and prints Alan Hensel's notation for isotropic rules, such as `B2-a/S12`. An isotropic
//! rule is one that rotations and reflections do not change.
//!
//! Each letter names one arrangement of a given number of live neighbours. Letters after a count
//! keep only those arrangements, and letters after a minus leave them out. Start at [`SHAPES`],
//! which defines the letters.

use super::truth::{Truth, truth_of};
use std::sync::LazyLock;

/// The arrangement that each letter names, for one to four live neighbours.
///
/// Each picture is three rows of a 3x3 block, with `o` for a live cell. A letter also covers the
/// rotations and reflections of its picture. For five to seven live neighbours, the picture shows
/// where the dead neighbours are instead.
const SHAPES: [&[(char, &str)]; 4] = [
    &[('c', "o.. ... ..."), ('e', ".o. ... ...")],
    &[
        ('a', "oo. ... ..."),
        ('c', "o.o ... ..."),
        ('e', ".o. o.. ..."),
        ('i', "... o.o ..."),
        ('k', "o.. ..o ..."),
        ('n', "..o ... o.."),
    ],
    &[
        ('a', "oo. o.. ..."),
        ('c', "o.o ... o.."),
        ('e', ".o. o.o ..."),
        ('i', "ooo ... ..."),
        ('j', ".oo o.. ..."),
        ('k', ".o. ..o o.."),
        ('n', "o.o o.. ..."),
        ('q', ".oo ... o.."),
        ('r', "o.. o.o ..."),
        ('y', "o.. ..o o.."),
    ],
    &[
        ('a', "ooo o.. ..."),
        ('c', "o.o ... o.o"),
        ('e', ".o. o.o .o."),
        ('i', "o.o o.o ..."),
        ('j', ".o. o.o o.."),
        ('k', "oo. ..o o.."),
        ('n', "ooo ... o.."),
        ('q', ".oo ..o o.."),
        ('r', "oo. o.o ..."),
        ('t', "o.. o.o o.."),
        ('w', ".oo o.. o.."),
        ('y', "o.o ..o o.."),
        ('z', "..o o.o o.."),
    ],
];

/// The bit of a 3x3 block that holds its centre cell.
const CENTRE: usize = 1 << 4;

/// Returns the letters of Hensel's notation for `count` live neighbours, each with a picture of its
/// arrangement. The counts 0 and 8 have none.
fn shapes(count: usize) -> &'static [(char, &'static str)] {
    count.min(8 - count).checked_sub(1).map_or(&[], |index| SHAPES[index])
}

/// A table from each 3x3 block to the index of its letter in Hensel's notation, among the
/// [`shapes`] of its neighbour count.
static LETTER_OF_BLOCK: LazyLock<[usize; 512]> = LazyLock::new(|| {
    let transformed = |block: usize, to: fn(usize, usize) -> usize| {
        (0..9).map(|at| (block >> at & 1) << to(at % 3, at / 3)).sum::<usize>()
    };
    let mut letters = [0; 512];
    for (count, (letter, (_, picture))) in
        (1..8).flat_map(|count| shapes(count).iter().enumerate().map(move |it| (count, it)))
    {
        let block = picture
            .bytes()
            .filter(|&byte| byte != b' ')
            .rfold(0, |block, cell| block << 1 | usize::from(cell == b'o'));
        let mut block = if count > 4 { 511 ^ CENTRE ^ block } else { block };
        // Alternating a transposition and a mirror image visits all eight symmetries.
        for step in 0..8 {
            (letters[block], letters[block | CENTRE]) = (letter, letter);
            block = transformed(
                block,
                if step % 2 == 0 { |x, y| 3 * x + y } else { |x, y| 3 * y + 2 - x },
            );
        }
    }
    letters
});

/// An isotropic rule as sets of the letters of Hensel's notation, indexed by the centre's state (0
/// for birth, 1 for survival) and then by neighbour count. Bit i is set if that count's letter i
/// makes a live cell.
type LetterSets = [[u16; 9]; 2];

/// Returns the bit set of all letters that Hensel's notation has for `count` neighbours. The counts
/// 0 and 8 have a single arrangement with no letter, which takes bit 0.
fn every_letter(count: usize) -> u16 {
    (1 << shapes(count).len().max(1)) - 1
}

/// Returns the centre's state (0 or 1) and the number of live neighbours in a 3x3 block.
fn state_and_count(block: usize) -> (usize, usize) {
    (usize::from(block & CENTRE != 0), (block & !CENTRE).count_ones() as usize)
}

/// Expands sets of the letters of Hensel's notation to a rule's table of all 512 blocks of 3x3
/// cells.
fn rule_of(conditions: &LetterSets) -> Truth {
    truth_of(|block| {
        let (half, count) = state_and_count(block);
        conditions[half][count] >> LETTER_OF_BLOCK[block] & 1 == 1
    })
}

/// Parses a rule in Hensel's notation to its truth table, ignoring case and white space.
///
/// An error is the byte index in `text` of what is wrong, and an explanation.
pub(super) fn parse(text: &str) -> Result<Truth, (usize, String)> {
    let characters: Vec<_> = text
        .char_indices()
        .filter(|(_, it)| !it.is_whitespace())
        .map(|(at, it)| (at, it.to_ascii_lowercase()))
        .collect();
    let mut characters = characters.into_iter().peekable();
    // A rule has one or two halves. Each is an optional label, B or S, followed by counts.
    let mut halves = Vec::new();
    while halves.is_empty() || (halves.len() == 1 && characters.peek().is_some()) {
        characters.next_if(|(_, it)| halves.len() == 1 && "/_".contains(*it));
        let label = characters.next_if(|(_, it)| "bs".contains(*it));
        let mut counts = [0; 9];
        while let Some((_, digit)) = characters.next_if(|(_, it)| ('0'..='8').contains(it)) {
            let count = usize::from(digit as u8 - b'0');
            let minus = characters.next_if(|(_, it)| *it == '-');
            let mut letters = 0;
            while let Some((at, letter)) =
                characters.next_if(|(_, it)| SHAPES[3].iter().any(|shape| shape.0 == *it))
            {
                let known: String = shapes(count).iter().map(|shape| shape.0).collect();
                let reason = || {
                    if known.is_empty() {
                        format!("the count {count} takes no letters")
                    } else {
                        format!("the count {count} takes only the letters {known}")
                    }
                };
                letters |= 1 << known.find(letter).ok_or_else(|| (at, reason()))?;
            }
            counts[count] |= match (minus, letters) {
                (Some((at, _)), 0) => {
                    return Err((at, "expected letters after the minus".to_owned()));
                }
                (Some(_), _) | (None, 0) => every_letter(count) & !letters,
                (None, _) => letters,
            };
        }
        if let Some(&(at, next)) =
            characters.peek().filter(|(_, it)| !halves.is_empty() || !"bs/_".contains(*it))
        {
            let reason = match next {
                '9' => "a cell has 8 neighbours, so the count cannot be 9",
                'h' | 'v' => {
                    "with six or four neighbours a rule takes no letters; write it as a MAP"
                }
                _ => "expected a count from 0 to 8, perhaps with letters after it",
            };
            return Err((at, reason.to_owned()));
        }
        halves.push((label, counts));
    }
    let (first, second) = (halves[0], halves.get(1).copied().unwrap_or_default());
    let birth_is_first = match (first.0, second.0) {
        (Some((_, one)), Some((at, other))) if one == other => {
            return Err((at, "expected one B and one S".to_owned()));
        }
        (None, None) if halves.len() == 1 => return Err((0, "expected B or S".to_owned())),
        (Some((_, label)), _) => label == 'b',
        // Without the labels B and S, survival comes first.
        (None, label) => label.is_some_and(|(_, label)| label == 's'),
    };
    Ok(rule_of(&if birth_is_first { [first.1, second.1] } else { [second.1, first.1] }))
}

/// Returns `rule` in Hensel's notation, spelled as Golly spells it, or `None` if the rule is not
/// isotropic.
pub(super) fn name_of(rule: &Truth) -> Option<String> {
    let mut conditions = LetterSets::default();
    for block in (0..512).filter(|&block| rule[block / 64] >> (block % 64) & 1 == 1) {
        let (half, count) = state_and_count(block);
        conditions[half][count] |= 1 << LETTER_OF_BLOCK[block];
    }
    let spell = |(count, &letters): (usize, &u16)| {
        let listed = |set: u16| -> String {
            shapes(count)
                .iter()
                .enumerate()
                .filter(|(index, _)| set >> index & 1 == 1)
                .map(|(_, shape)| shape.0)
                .collect()
        };
        let (kept, left_out) = (listed(letters), listed(!letters));
        match letters {
            0 => String::new(),
            _ if left_out.is_empty() => count.to_string(),
            _ if left_out.len() + 1 < kept.len() => format!("{count}-{left_out}"),
            _ => format!("{count}{kept}"),
        }
    };
    let [birth, survival] =
        conditions.each_ref().map(|half| half.iter().enumerate().map(spell).collect::<String>());
    (rule_of(&conditions) == *rule).then(|| format!("B{birth}/S{survival}"))
}
