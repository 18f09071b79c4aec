//! Takes the other cels of the timeline's range wherever the person moves, flips or transforms their own.

use super::{Clip, Command, FloatingPixels, Pass, Request, Selection, Session};
use crate::document::{Cel, Place};
use crate::error::Result;
use crate::geometry::Placement;
use std::collections::BTreeSet;

/// One cel's pixels on their way.
struct Follower {
    carried: FloatingPixels,
    clip: Clip,
    /// What they will lie on.
    under: Cel,
    shaped: Option<(Clip, Placement)>,
}

pub(super) struct Followers(Vec<Follower>);

impl Session {
    /// The cels besides the person's own that hold pixels. Linked ones count once.
    pub(super) fn other_cels(&self) -> Vec<Place> {
        let document = self.document();
        let holds_pixels = |place: &Place| {
            document.frame_index(place.frame).is_ok()
                && document
                    .layer(place.layer)
                    .is_ok_and(|layer| layer.tileset().is_none() && !layer.reference)
        };
        let mut homes = BTreeSet::from([document.home(self.place)]);
        let others = self.tool_state.range.iter().copied().filter(|_| holds_pixels(&self.place));
        others.filter(|place| holds_pixels(place) && homes.insert(document.home(*place))).collect()
    }

    /// What a move acts on in the person's cel, with the same of the others.
    pub(super) fn pick_up_range(&self, selection: &Selection) -> FloatingPixels {
        let pick_up = |place: Place| selection.pick_up(self.document(), place);
        FloatingPixels { others: self.other_cels().into_iter().map(pick_up).collect(), ..pick_up(self.place) }
    }

    /// Shows what moving some pixels would do, in the person's frame.
    pub fn sketch_move(
        &self,
        carried: &FloatingPixels,
        send: impl Fn(&FloatingPixels) -> Result<Clip>,
    ) -> Option<crate::document::Document> {
        let mut command = self.relocation(Some(carried), &send(carried).ok()?);
        let seen = carried.others.iter().filter(|other| other.place.frame == self.place.frame);
        Followers::of(self, seen, |other| Ok((send(other)?, None))).ok()?.add_passes(self, &mut command);
        self.drafted(self.document(), command)
    }
}

impl Followers {
    /// `send` gives what becomes of one cel's pixels, and what they were before they were first transformed.
    pub(super) fn of<'a>(
        session: &Session,
        others: impl IntoIterator<Item = &'a FloatingPixels>,
        send: impl Fn(&FloatingPixels) -> Result<(Clip, Option<(Clip, Placement)>)>,
    ) -> Result<Self> {
        let follower = |carried: &FloatingPixels| {
            let (clip, shaped) = send(carried)?;
            let clip = session.lap().map_or_else(|| Ok(clip.clone()), |lap| clip.wrapped(lap))?;
            let under = carried.under_landing(session.document(), carried.place);
            Ok(Follower { carried: carried.clone(), clip, under, shaped })
        };
        others.into_iter().map(follower).collect::<Result<_>>().map(Self)
    }

    fn add_passes(&self, session: &Session, command: &mut Command) {
        let Command::Paint(paint) = command else { return };
        for Follower { carried, clip, .. } in &self.0 {
            paint.passes.push(carried.leave(session.document()));
            paint.passes.push(Pass::new(carried.place, vec![clip.stamp()]).overflowing());
        }
    }

    pub(super) fn join(&self, session: &Session, request: &mut Request) {
        self.add_passes(session, &mut request.command);
        if let Some(transfer) = &mut request.transfer {
            transfer.take_along(self.0.iter().map(|follower| follower.carried.place));
        }
    }

    /// After the step, leaves them floating with the person's own pixels.
    pub(super) fn land(self, session: &mut Session) {
        let document = session.document().clone();
        let Some(own) = session.landed() else { return };
        for Follower { carried, clip, under, shaped } in self.0 {
            let landed = FloatingPixels::put_down(clip, under, &document, carried.place, None);
            own.hides_art |= landed.is_needed(&document);
            own.others.push(FloatingPixels { shaped, step: own.step, ..landed });
        }
    }
}
