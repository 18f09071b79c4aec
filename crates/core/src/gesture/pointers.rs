//! Decides what mice, pens and fingers mean: one draws, two fingers move the view.

use super::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerKind {
    Mouse,
    Pen,
    Touch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub id: i32,
    pub device: PointerKind,
    pub at: Position,
    /// From 0 to 1. Only a pen's counts.
    pub pressure: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    None,
    Hover,
    Begin,
    Drag,
    Finish,
    Cancel,
    /// Pan, then zoom about a position.
    View {
        by: Position,
        about: Position,
        factor: f64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pointers {
    #[default]
    Idle,
    Drawing(Contact),
    Panning(Contact),
    Pinching(Contact, Contact),
}

impl Pointers {
    /// `pans` is set for the middle button, the pan tool and a held Space.
    pub fn down(&mut self, contact: Contact, pans: bool) -> Intent {
        let start = if pans {
            (Self::Panning(contact), Intent::None)
        } else {
            (Self::Drawing(contact), Intent::Begin)
        };
        let intent;
        (*self, intent) = match (*self, contact.device) {
            (Self::Idle, _) => start,
            (Self::Drawing(first) | Self::Panning(first), PointerKind::Touch)
                if first.device == PointerKind::Touch =>
            {
                (Self::Pinching(first, contact), Intent::Cancel)
            }
            // What touched first was the hand that holds the pen.
            (Self::Drawing(first) | Self::Panning(first) | Self::Pinching(first, _), PointerKind::Pen)
                if first.device == PointerKind::Touch =>
            {
                start
            }
            (state, _) => (state, Intent::None),
        };
        intent
    }

    pub fn moved(&mut self, contact: Contact) -> Intent {
        let middle =
            |first: Contact, second: Contact| [0, 1].map(|axis| (first.at[axis] + second.at[axis]) / 2.0);
        let spread = |first: Contact, second: Contact| {
            (first.at[0] - second.at[0]).hypot(first.at[1] - second.at[1]).max(1.0)
        };
        let travel = |from: Position, to: Position| [to[0] - from[0], to[1] - from[1]];
        let intent;
        (*self, intent) = match *self {
            Self::Idle => (Self::Idle, Intent::Hover),
            Self::Drawing(own) if own.id == contact.id => (Self::Drawing(contact), Intent::Drag),
            Self::Panning(own) if own.id == contact.id => (
                Self::Panning(contact),
                Intent::View { by: travel(own.at, contact.at), about: contact.at, factor: 1.0 },
            ),
            Self::Pinching(own, other) | Self::Pinching(other, own) if own.id == contact.id => {
                let about = middle(contact, other);
                let factor = spread(contact, other) / spread(own, other);
                (
                    Self::Pinching(contact, other),
                    Intent::View { by: travel(middle(own, other), about), about, factor },
                )
            }
            state => (state, Intent::None),
        };
        intent
    }

    pub fn up(&mut self, id: i32) -> Intent {
        let intent;
        (*self, intent) = match *self {
            Self::Drawing(own) if own.id == id => (Self::Idle, Intent::Finish),
            Self::Panning(own) if own.id == id => (Self::Idle, Intent::None),
            // The finger that is left goes on panning, so lifting them one by one leaves no mark.
            Self::Pinching(own, other) | Self::Pinching(other, own) if own.id == id => {
                (Self::Panning(other), Intent::None)
            }
            state => (state, Intent::None),
        };
        intent
    }
}
