//! Gzip, with any number of members, and with the zeros that tapes and `tar` pad a file with.

use super::scanner::Scanner;
use flate2::bufread::GzDecoder;
use std::io::{self, Read};

pub(super) struct Unzipper<'a> {
    /// None after the last member.
    member: Option<GzDecoder<Scanner<'a>>>,
}

impl<'a> Unzipper<'a> {
    pub fn new(zipped: Scanner<'a>) -> Self {
        Self { member: Some(GzDecoder::new(zipped)) }
    }
}

impl Read for Unzipper<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !output.is_empty()) {
            let count = member.read(output)?;
            if count > 0 {
                return Ok(count);
            }
            let rest = member.get_mut();
            let next = rest.skip_while(|byte| byte == 0).and_then(|()| rest.peek_byte());
            let has_more = next.map_err(io::Error::other)?.is_some();
            let ended = self.member.take().filter(|_| has_more);
            self.member = ended.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}
