//! Seeded chance, and random commands of every kind.

use pixel_duet::color::{Blend, Color};
use pixel_duet::document::{Document, Place};
use pixel_duet::edit::{Actor, Arrangement, Command, Editor, Ink, LayerSettings, Mark, Request, Stencil};
use pixel_duet::geometry::{Mask, Rect};
use std::cell::Cell;

pub struct Dice(Cell<u64>);

pub const COLORS: [Color; 4] = [Color::EMPTY, Color::BLACK, Color::rgb(0xff0000), Color::rgb(0x0000ff)];

/// The seeds to try: `SEED` alone, or `SEEDS` of them from `FIRST_SEED`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("SEED").or(setting("FIRST_SEED")).unwrap_or(0);
    first..first + setting("SEED").map_or(setting("SEEDS").unwrap_or(usual), |_| 1)
}

/// Runs each seed, and names the one that fails.
pub fn for_seeds(usual: u64, run: impl Fn(Dice) + std::panic::RefUnwindSafe) {
    for seed in seeds(usual) {
        assert!(std::panic::catch_unwind(|| run(Dice::new(seed))).is_ok(), "failed with SEED={seed}");
    }
}

pub fn filling(place: Place, region: Rect, color: Color) -> Command {
    Command::paint(
        &[place],
        vec![Mark::Draw(Mask::from(region).into(), Ink::Solid(color))],
        Stencil::default(),
    )
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Cell::new(seed << 32))
    }

    pub fn next(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0.replace(self.0.get() + 1).to_le_bytes())
    }

    pub fn below(&self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    pub fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// Around the origin, and so across four tiles.
    pub fn region(&self) -> Rect {
        [(); 4].map(|()| self.below(9) as i32 - 4).into()
    }

    pub fn place(&self, document: &Document) -> Place {
        Place { frame: self.pick(&document.frames).id, layer: self.pick(&document.layers).id }
    }

    fn arrangement(&self, document: &Document) -> Arrangement {
        let (Place { frame, layer }, name) =
            (self.place(document), (*self.pick(&["Ink", "Sky", "Ink 2"])).to_owned());
        let (to, frames) = (self.below(4), document.frames.len());
        let settings = LayerSettings {
            name: self.one_in(2).then(|| name.clone()),
            visible: self.one_in(4).then(|| self.one_in(2)),
            locked: self.one_in(4).then(|| self.one_in(2)),
            opacity: self.one_in(3).then(|| self.next() as u8),
            blend: self.one_in(4).then(|| *self.pick(&Blend::ALL)),
        };
        match self.below(13) {
            0 => Arrangement::Rename(name),
            1 => Arrangement::Resize(self.region().union([0, 0, 1, 1].into())),
            2 => Arrangement::SetPalette(COLORS[self.below(4)..].to_vec()),
            3 => Arrangement::AddLayer { settings, copy_of: self.one_in(2).then_some(layer), to },
            4 => Arrangement::SetLayer(layer, settings),
            5 => Arrangement::MoveLayer(layer, to),
            6 => Arrangement::MergeLayer(layer),
            7 => Arrangement::RemoveLayer(layer),
            8 => Arrangement::AddFrames {
                like: vec![frame],
                copy: self.one_in(2),
                count: 1 + self.below(2),
                to,
                duration: None,
            },
            9 => Arrangement::SetDuration(vec![frame], 1 + self.below(500) as u16),
            10 => Arrangement::MoveFrames(vec![frame], to),
            11 => Arrangement::RemoveFrames(vec![frame]),
            _ => Arrangement::Tag(name, (!self.one_in(4)).then(|| (to.min(frames - 1), frames - 1))),
        }
    }

    /// It may well be refused. `earlier` is a document to restore.
    pub fn request(&self, editor: &Editor, earlier: &Document) -> Request {
        let (document, changes) = (editor.document(), editor.history().changes());
        let step = changes
            .get(self.below(changes.len() + 1))
            .filter(|step| !step.is_walk())
            .map(|step| step.change.id);
        let command = match (self.below(20), step) {
            (0..6, _) => Command::Arrange(self.arrangement(document)),
            (6..8, _) => Command::Undo(1 + self.below(3)),
            (8, _) => Command::Redo(1 + self.below(3)),
            (9 | 10, Some(step)) => Command::Revert(step),
            (11, Some(step)) => Command::BringBack(step),
            (12, _) if self.one_in(2) => Command::Restore(earlier.clone()),
            (12, _) => Command::paint(&[self.place(document)], vec![Mark::Clear], Stencil::default()),
            _ => filling(self.place(document), self.region(), *self.pick(&COLORS)),
        };
        Request::new(command, *self.pick(&[Actor::Person, Actor::Agent]), "step")
    }
}
