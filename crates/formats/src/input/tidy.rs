//! Undoes what editors, old systems and web pages do to text, so that no parser need know of it.
//!
//! | this | becomes |
//! |---|---|
//! | CR, CR LF, or the CR CR LF of a file that was converted twice | LF |
//! | a no-break space | a space |
//! | Control-Z, with which DOS ends a file | nothing |

const CONTROL_Z: u8 = 0x1A;
const NO_BREAK_SPACE: [u8; 2] = [0xC2, 0xA0];

/// Returns how many bytes at the end of `text` cannot be normalised until the next bytes are known.
pub(super) fn unfinished(text: &[u8]) -> usize {
    match text {
        [.., b'\r', b'\r'] => 2,
        [.., last] => usize::from(*last == b'\r' || *last == NO_BREAK_SPACE[0]),
        [] => 0,
    }
}

/// Normalises `text` in place, and returns its new length. Line ends become LF, no-break spaces
/// become spaces, and Control-Z is dropped.
pub(super) fn tidy(text: &mut [u8]) -> usize {
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        let plain = memchr::memchr3(b'\r', CONTROL_Z, NO_BREAK_SPACE[0], &text[read..]);
        let plain = plain.unwrap_or(text.len() - read);
        if read != written {
            text.copy_within(read..read + plain, written);
        }
        read += plain;
        written += plain;
        let (length, replacement) = match text[read..] {
            [b'\r', b'\r', b'\n', ..] => (3, Some(b'\n')),
            [b'\r', b'\n', ..] => (2, Some(b'\n')),
            [b'\r', ..] => (1, Some(b'\n')),
            [first, second, ..] if [first, second] == NO_BREAK_SPACE => (2, Some(b' ')),
            [CONTROL_Z, ..] | [] => (1, None),
            [other, ..] => (1, Some(other)),
        };
        read += length;
        if let Some(byte) = replacement {
            text[written] = byte;
            written += 1;
        }
    }
    written
}
