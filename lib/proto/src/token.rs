use subtle::ConstantTimeEq;

use crate::TransportError;

/// A random text by which two local processes know each other.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// Makes one of 128 bits from the operating system's generator.
    pub fn random() -> Result<Token, TransportError> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(TransportError::Random)?;
        Ok(Token(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Compares in a time that does not tell how much of a guess is right.
    pub fn matches(&self, guess: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(guess).into()
    }
}
