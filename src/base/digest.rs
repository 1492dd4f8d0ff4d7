//! SHA-256 sums.

use std::{fmt, str::FromStr};

use sha2::{Digest as _, Sha256};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The same under either kind of line end, so that `core.autocrlf` changes no sum.
    pub fn ignoring_line_ends(bytes: &[u8]) -> Self {
        match bytes.contains(&b'\r').then(|| str::from_utf8(bytes)) {
            Some(Ok(text)) => Self::of(text.replace("\r\n", "\n")),
            _ => Self::of(bytes),
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
        let hex = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        f.write_str(str::from_utf8(hex.as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        const MALFORMED: &str = "not a SHA-256 sum";
        if hex.len() != 64 || !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(MALFORMED);
        }
        let mut bytes = [0; 32];
        for (half, digits) in bytes.as_chunks_mut().0.iter_mut().zip([&hex[..32], &hex[32..]]) {
            *half = u128::from_str_radix(digits, 16).map_err(|_| MALFORMED)?.to_be_bytes();
        }
        Ok(Self(bytes))
    }
}
