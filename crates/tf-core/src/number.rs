//! Numbers of any size and precision.

use std::fmt;
use std::hash::{Hash, Hasher};

/// The most zeros that are written out to place the decimal point. Past it, text has an exponent.
const MAX_PADDING: i64 = 40;

/// An exact number. Two are equal when their shortest decimal texts are, as in the CLI.
#[derive(Clone)]
pub struct Number(pub(crate) Repr);

/// The three forms on the wire. A number that fits `Int` has no other form.
#[derive(Clone)]
pub(crate) enum Repr {
    Int(i64),
    Float(f64),
    /// Canonical text.
    Decimal(Box<str>),
}

impl Number {
    /// Reads decimal text, with an optional sign, fraction and exponent.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(int) = text.parse() {
            return Some(Self(Repr::Int(int)));
        }
        let text = canonical(text)?;
        Some(Self(text.parse().map_or_else(|_| Repr::Decimal(text.into()), Repr::Int)))
    }

    /// The number that a float stands for, unless it is NaN.
    pub fn from_f64(float: f64) -> Option<Self> {
        let is_int = float.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&float);
        (!float.is_nan()).then_some(Self(if is_int { Repr::Int(float as i64) } else { Repr::Float(float) }))
    }

    /// The nearest float.
    pub fn as_f64(&self) -> f64 {
        match &self.0 {
            Repr::Int(int) => *int as f64,
            Repr::Float(float) => *float,
            Repr::Decimal(text) => text.parse().unwrap_or(f64::NAN),
        }
    }

    /// The number, if it is whole and fits.
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Int(int) => Some(int),
            _ => None,
        }
    }
}

fn canonical(text: &str) -> Option<String> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i32 = exponent.parse().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let written = [whole, fraction].concat();
    if written.is_empty() || !written.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = written.trim_start_matches('0');
    let digits = significant.trim_end_matches('0');
    if digits.is_empty() {
        return Some("0".into());
    }
    // How many of the digits stand before the decimal point.
    let point = significant.len() as i64 - fraction.len() as i64 + i64::from(exponent);
    let trailing = point - digits.len() as i64;
    Some(if trailing > MAX_PADDING || -point > MAX_PADDING {
        format!("{sign}{digits}e{}", i32::try_from(trailing).ok()?)
    } else if trailing >= 0 {
        format!("{sign}{digits}{}", "0".repeat(trailing as usize))
    } else if point > 0 {
        let (whole, fraction) = digits.split_at(point as usize);
        format!("{sign}{whole}.{fraction}")
    } else {
        format!("{sign}0.{}{digits}", "0".repeat(-point as usize))
    })
}

impl From<i64> for Number {
    fn from(int: i64) -> Self {
        Self(Repr::Int(int))
    }
}

/// Canonical decimal text, which is always valid JSON.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Int(int) => write!(f, "{int}"),
            Repr::Decimal(text) => f.write_str(text),
            Repr::Float(float) => match canonical(&format!("{float:e}")) {
                Some(text) => f.write_str(&text),
                // HCL's `1 / 0` is infinite. JSON has no word for that, but its readers round this to it.
                None => f.write_str(if *float < 0.0 { "-1e999" } else { "1e999" }),
            },
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (self.as_i64(), other.as_i64()) {
            (None, None) => self.to_string() == other.to_string(),
            (left, right) => left == right,
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.as_i64() {
            Some(int) => int.hash(state),
            None => self.to_string().hash(state),
        }
    }
}
