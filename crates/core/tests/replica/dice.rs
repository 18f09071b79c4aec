//! Seeded chance, and random commands of every kind.

use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::{
    ColorMode, Direction, Document, Grid, Image, Note, Place, PlacedTile, SliceShape, TerrainInk,
    TerrainKind, TerrainMark,
};
use pixel_duet_core::edit::*;
use pixel_duet_core::geometry::{Mask, Rect};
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
        vec![PaintOp::Draw(Mask::from(region).into(), Ink::Solid(color))],
        Stencil::default(),
    )
}

/// Every cel is at a home that the document has.
pub fn assert_sound(document: &Document) {
    document.validate().unwrap();
    let homes = document.homes();
    assert!(document.cels().all(|(home, cel)| homes.holds(home) && !cel.is_empty()));
    assert!(document.cel_settings.keys().all(|place| homes.has_place(*place)));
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

    fn structure_edit(&self, document: &Document) -> StructureEdit {
        let (Place { frame, layer }, name) =
            (self.place(document), (*self.pick(&["Ink", "Sky", "Ink 2"])).to_owned());
        let (to, frames) = (self.below(4), document.frames.len());
        let settings = LayerSettings {
            name: self.one_in(2).then(|| name.clone()),
            visible: self.one_in(4).then(|| self.one_in(2)),
            locked: self.one_in(4).then(|| self.one_in(2)),
            opacity: self.one_in(3).then(|| self.next() as u8),
            blend: self.one_in(4).then(|| *self.pick(&Blend::ALL)),
            folded: self.one_in(4).then(|| self.one_in(2)),
            continuous: self.one_in(2).then(|| self.one_in(2)),
            clip: self.one_in(4).then(|| self.one_in(2)),
            color: self.one_in(4).then(|| *self.pick(&COLORS)),
        };
        let parent =
            self.maybe(document.layers.iter().filter(|layer| layer.is_group()).map(|layer| layer.id));
        let (tag, slice) = (
            self.maybe(document.tags.iter().map(|tag| tag.id)),
            self.maybe(document.slices.iter().map(|slice| slice.id)),
        );
        let tileset = self.maybe(document.tilesets.iter().map(|tileset| tileset.id)).unwrap_or_default();
        let several = Vec::from_iter(document.frame_ids().filter(|other| *other == frame || self.one_in(2)));
        let note = self.maybe(document.notes.iter().map(|note| note.id));
        match self.below(31) {
            27 => StructureEdit::Scale([2 + self.below(8) as i32, 2 + self.below(8) as i32]),
            28 => StructureEdit::Trim,
            29 => StructureEdit::ReverseFrames(several),
            30 => StructureEdit::PlaceReference(layer, self.region()),
            26 => note.map_or(
                StructureEdit::AddNote(Note {
                    conflict: None,
                    id: 0,
                    text: name,
                    region: self.region(),
                    frame,
                    by: String::new(),
                    done: false,
                }),
                |note| StructureEdit::MarkNote(note, self.one_in(2)),
            ),
            0 => StructureEdit::Rename(name),
            1 => StructureEdit::Resize(self.region().union([0, 0, 1, 1].into())),
            2 => StructureEdit::SetPalette(COLORS[self.below(4)..].to_vec()),
            3 | 4 => {
                let art = self.one_in(2).then(|| (document.stack(frame), Rect::from([-2, -2, 1, 1])));
                let kinds = [
                    NewLayer::Blank,
                    NewLayer::CopyOf(layer),
                    NewLayer::Reference(
                        Image::from_fn(self.region(), |_| *self.pick(&COLORS)).into(),
                        self.region(),
                    ),
                    NewLayer::Group(vec![layer]),
                    NewLayer::Tilemap { size: [2, 2], art },
                ];
                StructureEdit::AddLayer { settings, content: self.pick(&kinds).clone(), parent, to }
            }
            5 => StructureEdit::SetLayer(layer, settings),
            6 => StructureEdit::MoveLayer { layer, parent, to },
            7 => StructureEdit::MergeLayer(layer),
            8 => StructureEdit::RemoveLayer(layer),
            9 | 10 => StructureEdit::AddFrames {
                like: vec![frame],
                copy: self.one_in(2),
                count: 1 + self.below(2),
                to,
                duration: None,
                joins_tags: self.one_in(2),
            },
            11 => StructureEdit::SetDuration(vec![frame], 1 + self.below(500) as u16),
            12 => StructureEdit::MoveFrames(several, to),
            13 => StructureEdit::RemoveFrames(vec![frame]),
            14 => StructureEdit::SetTag(
                tag,
                TagSettings {
                    name: Some(name),
                    frames: Some((to.min(frames - 1), frames - 1)),
                    direction: Some(*self.pick(&Direction::ALL)),
                    repeat: Some(self.below(3) as u16),
                    text: None,
                    color: settings.color,
                },
            ),
            15 => tag.map_or(StructureEdit::RemoveSlice(slice.unwrap_or(0)), StructureEdit::RemoveTag),
            16 => {
                let shape = SliceShape {
                    bounds: self.region(),
                    center: self.one_in(2).then(|| self.region()),
                    pivot: Some(self.region().origin()),
                };
                let shapes =
                    several.into_iter().map(|frame| (frame, (!self.one_in(4)).then_some(shape))).collect();
                StructureEdit::SetSlice(slice, SliceSettings { name: Some(name), shapes, text: None })
            }
            17 => StructureEdit::SetGrid(self.one_in(2).then(|| Grid(self.region())), self.one_in(2)),
            18 => StructureEdit::SetMode(*self.pick(&ColorMode::ALL)),
            19 => StructureEdit::ReorderPalette(
                (0..document.palette.len()).rev().filter(|_| !self.one_in(8)).collect(),
            ),
            20 | 21 => StructureEdit::Cels(vec![layer], several, CelEdit::Link),
            22 => {
                let shift = if document.tilemap(Place { frame, layer }).is_some() {
                    CelEdit::Shift(self.region().origin())
                } else {
                    CelEdit::Unlink
                };
                let edits = [
                    CelEdit::Unlink,
                    CelEdit::Clear,
                    CelEdit::Opacity(self.next() as u8),
                    CelEdit::ZIndex(to as i16 - 2),
                    shift,
                ];
                StructureEdit::Cels(vec![layer], vec![frame], *self.pick(&edits))
            }
            23 => self.pick(&[StructureEdit::CopyTile, StructureEdit::RemoveTile])(tileset, to as u32),
            24 => StructureEdit::PaletteFromArt,
            _ => StructureEdit::Batch(vec![self.structure_edit(document), self.structure_edit(document)]),
        }
    }

    fn maybe<T: Copy>(&self, items: impl Iterator<Item = T>) -> Option<T> {
        let items = Vec::from_iter(items);
        items.get(self.below(items.len() + 1)).copied()
    }

    /// Pixels, which may be kept past the edge, or on a tilemap tiles.
    fn painting(&self, document: &Document) -> Command {
        let place = self.place(document);
        let in_cells = document.tilemap(place).is_some() && self.one_in(2);
        let tile = PlacedTile {
            number: self.below(4) as u32,
            flip_x: self.one_in(2),
            flip_y: self.one_in(2),
            flip_diagonal: self.one_in(2),
        };
        let ink = Ink::Solid(if in_cells { tile.value() } else { *self.pick(&COLORS) });
        let pass = Pass {
            overflows: self.one_in(3),
            ..Pass::new(place, vec![PaintOp::Draw(Mask::from(self.region()).into(), ink)])
        };
        Command::Paint(Paint { passes: vec![pass], stencil: Stencil { in_cells, ..Stencil::default() } })
    }

    /// About terrains, variants, in-betweens or user text, on a canvas that one template fills.
    pub fn craft(&self, document: &Document) -> Command {
        let place @ Place { layer, .. } = self.place(document);
        let name = *self.pick(&["grass", "sand"]);
        let tileset = self.maybe(document.tilesets.iter().map(|tileset| tileset.id)).unwrap_or_default();
        let map = self
            .maybe(document.layers.iter().filter(|layer| layer.tileset().is_some()).map(|layer| layer.id));
        let (kind, tile) = (*self.pick(&TerrainKind::ALL), self.below(4) as u32);
        Command::Arrange(match self.below(12) {
            0 | 1 => {
                return filling(
                    Place { frame: document.frames[0].id, layer },
                    document.bounds,
                    COLORS[1 + self.below(3)],
                );
            }
            2..5 => {
                let ink = Ink::Solid(TerrainInk::new(name, !self.one_in(3)).value());
                let marks = vec![PaintOp::Draw(Mask::from(self.region()).into(), ink)];
                let place = Place { layer: map.unwrap_or(layer), ..place };
                return Command::paint(&[place], marks, Stencil { in_cells: true, ..Stencil::default() });
            }
            5 | 6 => StructureEdit::MakeTerrain(NewTerrain {
                name: name.into(),
                kind,
                layer,
                region: document.bounds,
                map,
            }),
            7 => StructureEdit::MarkTile(
                tileset,
                tile,
                self.one_in(2).then(|| TerrainMark::new(name, kind, Some(self.next() as u8))),
            ),
            8 => StructureEdit::SetVariant(
                name.into(),
                (!self.one_in(3)).then(|| [(COLORS[2], *self.pick(&COLORS))].into()),
            ),
            9 => StructureEdit::InBetweens(InBetweens {
                layers: vec![layer],
                frames: document.frame_ids().collect(),
                angle: self.one_in(2).then_some(60.0),
                ..InBetweens::default()
            }),
            10 => StructureEdit::AddLayer {
                settings: LayerSettings::default(),
                content: NewLayer::SharingTiles(map.unwrap_or(layer)),
                parent: None,
                to: self.below(3),
            },
            _ => StructureEdit::SetText(
                *self.pick(&[TextOwner::Layer(layer), TextOwner::Cel(place), TextOwner::Tile(tileset, tile)]),
                name.into(),
            ),
        })
    }

    /// It may well be refused. `earlier` is a document to restore.
    pub fn request(&self, editor: &Editor, earlier: &Document) -> Request {
        let (document, changes) = (editor.document(), editor.history().changes());
        let step = changes
            .get(self.below(changes.len() + 1))
            .filter(|step| !step.is_history_move())
            .map(|step| step.change.id);
        let command = match (self.below(24), step) {
            (0..6 | 20.., _) => Command::Arrange(self.structure_edit(document)),
            (6..8, _) => Command::Undo(1 + self.below(3)),
            (8, _) => Command::Redo(1 + self.below(3)),
            (9 | 10, Some(step)) => Command::Revert(step),
            (11, Some(step)) => Command::BringBack(step),
            (12, _) if self.one_in(2) => Command::Restore(earlier.clone()),
            (12, _) => Command::paint(&[self.place(document)], vec![PaintOp::Clear], Stencil::default()),
            _ => self.painting(document),
        };
        Request::new(command, *self.pick(&[Actor::Person, Actor::Agent]), "step")
    }
}
