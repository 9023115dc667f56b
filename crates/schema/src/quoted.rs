//! Users' text inside a command line that someone may paste.

use std::fmt;

/// A word in the quotes that a shell needs, so that the line runs nothing that the text names.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.contains(['"', '$', '`', '\\', '!']) {
            write!(f, "'{}'", self.0.replace('\'', r"'\''"))
        } else {
            write!(f, "\"{}\"", self.0)
        }
    }
}
