//! What goes into a workspace, and what comes out of it.

use crate::edit::Dialog;
use crate::error::Error;
use crate::geometry::Rect;
use crate::gesture::UiRequest;
use crate::replica::ReplicaEvent;
use crate::sharing::library_sync::LibrarySyncEvent;
use crate::sharing::sync_client::SyncEvent;
use std::any::Any;

/// Something that has happened, other than the person's input and the agent's calls.
pub enum Event {
    /// The first frame is on screen, so there is time for the document's history.
    Shown,
    /// The canvas has been painted. Others are shown the stroke that it showed.
    Painted,
    /// The person has paused or is leaving, which is the time to remember their settings and their place.
    Idle,
    /// Someone else has written to the document with this id, or with none, perhaps to any.
    WrittenElsewhere(Option<String>),
    /// Likewise, but it may have been this workspace.
    Written(Option<String>),
    /// The device has gone online or offline.
    NetworkChanged,
    /// Another tab has changed a key of the [`super::KeyValueStore`].
    SettingsChanged,
    /// The rest come from the workspace's own tasks. This one is for the open document with that key.
    Replica(u64, ReplicaEvent),
    /// From the sync client with this number.
    Room(u64, SyncEvent),
    /// It is time to forget that client's silent peers.
    RollCall(u64),
    Devices(LibrarySyncEvent),
    /// It is time to tell the other devices which documents have changed.
    ChangesGathered,
}

/// Something for the screen to do.
pub enum Effect {
    Changed(Topic),
    Notice(Notice),
    /// The person has gone on to something that the latest notice is not about.
    DismissNotice,
    Request(UiRequest),
    Download(Download),
    /// An agent's call has run. Paint now, since its result says that it is on screen, and point out the area that it
    /// changed. With `follows`, bring that into view.
    ShowCall {
        area: Option<Rect>,
        follows: bool,
    },
    /// The note in Activity with this key is new, or has another text.
    Noted(u64),
    /// The person now has work in storage, so that is worth keeping from eviction.
    FirstStored,
    /// What the link in the address bar leads to is stored, or has been dismissed.
    LinkDone,
    /// The workspace handles this one itself: what this dialog lists has changed in storage.
    Outdated(Dialog),
}

/// Which part of the state is worth reading again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// What moves with the pointer.
    View,
    /// The rest of the active document's editor UI, and Activity.
    Editor,
    /// Saving, sharing, the library and work in the background.
    Status,
}

/// A brief message to the person.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// The name of a button that calls [`super::Workspace::accept_offer`].
    pub action: Option<&'static str>,
}

impl Notice {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: false, action: None }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::plain(text) }
    }

    pub fn of_error(error: Error) -> Self {
        Self::warning(error.in_persons_words())
    }
}

/// A file for the person.
pub struct Download {
    pub name: String,
    pub media_type: String,
    pub content: FileContent,
    pub warnings: Vec<String>,
    /// For an agent's export, the key of the note in Activity that gets its link.
    pub note: Option<u64>,
}

pub enum FileContent {
    Bytes(Vec<u8>),
    /// What the shell's own [`super::Codecs`] made. The page keeps large files out of wasm memory, which never shrinks.
    Handle(Box<dyn Any>),
}
