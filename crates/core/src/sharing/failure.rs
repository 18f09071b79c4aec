//! Why a room cannot be reached or changed, in words for the person.

use crate::error::{Code, Error};
use pixel_duet_protocol::Refusal;

#[derive(Clone, Debug, PartialEq)]
pub enum SyncError {
    Unreachable,
    Refused(Refusal),
    /// The room holds something from a later version.
    Newer,
    /// Its snapshot does not open.
    Damaged,
    /// This device's own storage has failed.
    Storage(Error),
}

pub type SyncResult<T> = Result<T, SyncError>;

impl SyncError {
    pub const NEWER: &str = "Someone here uses a newer Pixel Duet. Reload to update.";

    pub fn words(&self) -> &str {
        match self {
            Self::Unreachable => "The relay cannot be reached.",
            Self::Newer => Self::NEWER,
            Self::Damaged => "Either the link is mistyped, or the relay's copy of the document is damaged.",
            Self::Storage(error) => &error.message,
            Self::Refused(refusal) => match refusal {
                Refusal::Version | Refusal::Malformed => {
                    "The relay and this page are of different versions. Reload to update."
                }
                Refusal::Missing => {
                    "The relay has nothing for that link. Either it is wrong, or its owner must open the document to restore it."
                }
                Refusal::Stopped => "The owner has stopped sharing this document, or reset its links.",
                Refusal::Astray => "The relay's copy of the document keeps changing.",
                Refusal::NotAllowed => "The relay does not let this link make changes.",
                Refusal::NeedsToken => "This relay asks for a token before it takes a new document.",
                Refusal::TooLarge => "The relay takes no message of that size.",
                Refusal::TooFast => "The relay takes no more messages for the moment.",
                Refusal::RoomFull => "This document has used up its space on the relay.",
                Refusal::RelayFull => "The relay is full.",
                Refusal::TooManyConnections => "The relay has too many visitors for the moment.",
                Refusal::Failed => "The relay cannot store anything for the moment.",
            },
        }
    }

    /// Whether it is likely to go away by itself.
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Unreachable
                | Self::Refused(
                    Refusal::Astray | Refusal::TooFast | Refusal::TooManyConnections | Refusal::Failed
                )
        )
    }
}

impl From<Error> for SyncError {
    fn from(error: Error) -> Self {
        Self::Storage(error)
    }
}

impl From<SyncError> for Error {
    fn from(failure: SyncError) -> Self {
        match failure {
            SyncError::Storage(error) => error,
            SyncError::Newer | SyncError::Damaged => Self::new(Code::UnsupportedFile, failure.words()),
            _ => Self::new(Code::NotFound, failure.words()),
        }
    }
}
