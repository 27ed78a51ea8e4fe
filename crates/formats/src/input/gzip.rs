//! Gzip decompression. A file may have any number of members (concatenated gzip streams), and the
//! zeros that tapes and `tar` pad it with.

use super::scanner::Scanner;
use flate2::bufread::GzDecoder;
use std::io::{self, Read};

/// A reader that decompresses each member of a gzip file in turn.
pub(super) struct Unzipper<'a> {
    /// The decoder of the current member. `None` after the last member.
    member: Option<GzDecoder<Scanner<'a>>>,
}

impl<'a> Unzipper<'a> {
    pub fn new(zipped: Scanner<'a>) -> Self {
        Self { member: Some(GzDecoder::new(zipped)) }
    }
}

impl Read for Unzipper<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while !output.is_empty()
            && let Some(member) = &mut self.member
        {
            let count = member.read(output)?;
            if count > 0 {
                return Ok(count);
            }
            let rest = member.get_mut();
            let next = rest.skip_while(|byte| byte == 0).and_then(|()| rest.peek_byte());
            let has_more = next.map_err(io::Error::other)?.is_some();
            self.member = match self.member.take() {
                Some(ended) if has_more => Some(GzDecoder::new(ended.into_inner())),
                _ => None,
            };
        }
        Ok(0)
    }
}
