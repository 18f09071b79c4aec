//! A refusal: a stable code for programs, and a sentence that says how to mend the input.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidInput,
    LimitExceeded,
    NotFound,
    Locked,
    Busy,
    Conflict,
    /// A later step is in the way of taking one back.
    Blocked,
    HistoryUnavailable,
    StaleCursor,
    UnsupportedFile,
    Aborted,
    /// The disk or the browser's storage is full, or does not answer.
    StorageFailed,
    OutOfBounds,
    Overlap,
    StaleRevision,
    SessionRequired,
    SessionExpired,
    NothingToUndo,
    /// Only for the person: the message is a question, and the step is made if they agree.
    NeedsConsent,
    /// For whoever paces an operation: its slice is spent, and it goes on when it is run again.
    NeedsTime,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The same for the person, where the message speaks to an agent.
    #[serde(skip)]
    pub for_person: Option<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), for_person: None }
    }

    pub fn needs_time() -> Self {
        Self::new(Code::NeedsTime, "")
    }

    pub fn in_persons_words(self) -> String {
        self.for_person.unwrap_or(self.message)
    }

    pub fn telling_person(self, words: impl Into<String>) -> Self {
        Self { for_person: Some(words.into()), ..self }
    }

    /// Says where in the input the fault is.
    pub fn within(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// `error!(NotFound, "No layer {name}.")` makes an [`Error`].
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error!($($error)+));
        }
    };
}

/// Outside text without the characters that would change the direction of the text around it.
pub fn plain(text: &str) -> String {
    text.replace(|character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), "")
}

/// Outside text as it is quoted in a message: short, so that no input can bloat a result.
pub fn quoted(text: &str) -> String {
    let mut shown = shortened(text, 40);
    if text.chars().nth(40).is_some() {
        shown.push('…');
    }
    format!("\"{shown}\"")
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Outside text as one line of at most so many characters.
pub fn shortened(text: &str, most: usize) -> String {
    plain(&text.chars().take(most).collect::<String>()).replace(char::is_control, " ")
}

/// "1 pixel", "2 pixels".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
