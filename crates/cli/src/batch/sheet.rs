//! `--sheet` and `--data`: all the sprites on one sheet, with Aseprite's names for frames.

use super::choice::{FrameSet, LayerSet};
use super::framing::Framing;
use super::json_text;
use super::sprite::{Sprite, grid_of};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::names::NameParts;
use pixel_duet_core::document::{DEFAULT_DURATION, Image, Place, Tag, Tileset};
use pixel_duet_core::ensure;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::paths::at;
use pixel_duet_core::format::sheet::{
    Arrangement, Flow, Margins, Sheet, SheetFrame, bounds_of_art, data, trimmed,
};
use pixel_duet_core::format::{Indexer, name_in_file};
use pixel_duet_core::geometry::Rect;
use serde_json::{Value, json};

/// A strip of frames is far longer than any canvas.
pub const MAX_SIDE: i32 = 65_535;

#[derive(Clone, Copy, Default)]
pub struct Lists {
    pub tags: bool,
    pub layers: bool,
    pub layer_hierarchy: bool,
    pub slices: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SheetType {
    Horizontal,
    Vertical,
    /// Each sprite, layer and tag starts a row, unless the width is fixed.
    Rows,
    Columns,
    Packed,
}

impl SheetType {
    pub const NAMED: [(&str, Self); 5] = [
        ("horizontal", Self::Horizontal),
        ("vertical", Self::Vertical),
        ("rows", Self::Rows),
        ("columns", Self::Columns),
        ("packed", Self::Packed),
    ];
}

#[derive(Default)]
pub struct SheetOptions {
    pub picture: Option<String>,
    /// It is printed if this is empty, or if there is only a picture.
    pub data: Option<String>,
    pub is_array: bool,
    pub kind: Option<SheetType>,
    /// In pixels.
    pub size: [Option<i32>; 2],
    /// In columns and in rows.
    pub counts: [Option<usize>; 2],
    pub margins: Margins,
    pub merges_duplicates: bool,
    pub tagname_format: Option<String>,
    pub lists: Lists,
}

pub struct MadeSheet {
    pub image: Image,
    pub indexer: Indexer,
    pub json: String,
}

struct Builder<'a> {
    options: &'a SheetOptions,
    framing: &'a Framing,
    sheet: Sheet,
    /// Whether all sprites are indexed with one palette, which the sheet then has too.
    is_indexed: bool,
    tags: Vec<Value>,
    layers: Vec<Value>,
    slices: Vec<Value>,
}

impl SheetOptions {
    fn kind(&self) -> SheetType {
        let has_only_rows = matches!(self.counts, [None, Some(_)]);
        self.kind.unwrap_or(if has_only_rows { SheetType::Columns } else { SheetType::Rows })
    }

    fn arrangement(&self) -> Arrangement {
        let (flow, per_line) = match self.kind() {
            SheetType::Horizontal => (Flow::Rows, None),
            SheetType::Vertical => (Flow::Columns, None),
            SheetType::Rows => (Flow::Rows, self.counts[0]),
            SheetType::Columns => (Flow::Columns, self.counts[1]),
            SheetType::Packed => (Flow::Packed, None),
        };
        Arrangement { flow, per_line, is_grid: false, size: self.size }
    }

    /// The option for a count that the type of sheet has no use for.
    pub fn idle_count(&self) -> Option<&'static str> {
        let counts = [("sheet-columns", SheetType::Rows), ("sheet-rows", SheetType::Columns)]
            .into_iter()
            .zip(self.counts);
        counts
            .filter(|((_, kind), count)| count.is_some() && *kind != self.kind())
            .map(|((name, _), _)| name)
            .next()
    }

    pub fn make(&self, sprites: &mut [Sprite], framing: &Framing) -> Result<MadeSheet> {
        ensure!(!sprites.is_empty(), NotFound, "There is no sprite to put on the sheet.");
        let outline = sprites[0].outline();
        let first = sprites[0].choice.all_layers(&outline, sprites[0].shows_hidden).applied_to(&outline)?;
        let is_alike = |sprite: &Sprite| {
            let own = sprite.reader.document();
            (own.mode, &own.palette) == (first.mode, &first.palette)
        };
        let is_indexed = first.mode.transparent().is_some() && sprites.iter().all(is_alike);
        let sheet = Sheet::new(self.merges_duplicates || self.kind() == SheetType::Packed, MAX_SIDE);
        let (tags, layers, slices) = Default::default();
        let mut builder = Builder { options: self, framing, sheet, is_indexed, tags, layers, slices };
        for sprite in sprites {
            let path = sprite.path.clone();
            builder.add_sprite(sprite).map_err(at(path.as_ref()))?;
        }
        let sheet = builder.sheet.finish(&self.arrangement(), self.margins)?;

        let mut meta = json!({"app": "Pixel Duet", "version": env!("CARGO_PKG_VERSION")});
        if let Some(path) = &self.picture {
            meta["image"] = path.rsplit(['/', '\\']).next().into();
        }
        meta["format"] = if is_indexed { "I8" } else { "RGBA8888" }.into();
        meta["size"] = data::size(sheet.image.bounds);
        meta["scale"] = "1".into();
        let Lists { tags, layers, layer_hierarchy, slices } = self.lists;
        let lists = [
            ("frameTags", tags, builder.tags),
            ("layers", layers || layer_hierarchy, builder.layers),
            ("slices", slices, builder.slices),
        ];
        for (name, _, entries) in lists.into_iter().filter(|(_, is_listed, _)| *is_listed) {
            meta[name] = entries.into();
        }
        let frames = sheet.frames.iter().map(|(frame, rect)| (frame.name.clone(), data::frame(frame, *rect)));
        Ok(MadeSheet {
            json: json_text::write(frames, self.is_array, &meta),
            indexer: if is_indexed { Indexer::of(&first) } else { Indexer::default() },
            image: sheet.image,
        })
    }
}

impl Builder<'_> {
    fn start_run(&mut self) {
        if matches!(self.options.kind(), SheetType::Rows | SheetType::Columns) {
            self.sheet.start_run();
        }
    }

    fn add_sprite(&mut self, sprite: &mut Sprite) -> Result<()> {
        let (outline, choice) = (sprite.outline(), sprite.choice.clone());
        let all_layers = choice.all_layers(&outline, sprite.shows_hidden);
        let shown = all_layers.applied_to(&outline)?;
        if choice.is_of_tilesets {
            self.layers.extend(data::layers(&shown, &[]));
            return self.add_tilesets(sprite, &all_layers);
        }
        let region = sprite.region(self.framing.crop);
        let within = match self.framing.trims_sprite {
            true => self.framing.trimmed_sprite(sprite, &all_layers, region)?,
            false => region,
        };
        let mut frame_sets = choice.frame_sets(&outline, sprite.frame_count);
        ensure!(!frame_sets.is_empty(), NotFound, "it has none of the frames asked for.");
        for layers in choice.layer_sets(&outline, sprite.shows_hidden) {
            for frames in &mut frame_sets {
                let added = self.add_frames(sprite, &layers, frames, region, within)?;
                // Where layers are apart, each lacks other frames, so numbers go by the frames that were chosen.
                if !choice.splits_layers {
                    frames.positions = added;
                }
            }
        }
        let order = Vec::from_iter(frame_sets.iter().flat_map(|frames| frames.positions.iter().copied()));
        self.add_tags(sprite, &frame_sets);
        self.layers.extend(data::layers(&shown, &order));
        self.slices.extend(data::slices(&outline, &order, region, [region.width(), region.height()]));
        Ok(())
    }

    /// A tag that has frames of its own is those. Any other is where its frames first come.
    fn add_tags(&mut self, sprite: &Sprite, frame_sets: &[FrameSet]) {
        let starts = frame_sets
            .iter()
            .scan(0, |next, frames| Some(std::mem::replace(next, *next + frames.positions.len())));
        let sets = Vec::from_iter(frame_sets.iter().zip(starts));
        for tag in &sprite.reader.document().tags {
            let range = |(frames, start): &(&FrameSet, usize)| {
                Some(data::range_of(tag, &frames.positions)?.map(|end| start + end))
            };
            let own = sets.iter().find(|(frames, _)| frames.tag.as_ref().is_some_and(|own| own.id == tag.id));
            let Some(range) = own.into_iter().chain(&sets).find_map(range) else { continue };
            let name = name_in_file(&tag.name, &tag.kept);
            let parts = NameParts { file: sprite.path.clone(), tag: name, ..NameParts::default() };
            // Aseprite gives every tag a colour.
            let tag = &Tag { color: tag.color.or(Some(Color::BLACK)), ..tag.clone() };
            self.tags.push(data::tag(
                tag,
                parts.fill(self.options.tagname_format.as_deref().unwrap_or("{tag}")),
                range,
            ));
        }
    }

    fn name_format(&self, has_layer: bool, has_tag: bool, count: usize) -> String {
        let parts = [
            (true, "{title}"),
            (has_layer, " ({layer})"),
            (has_tag, " #{tag}"),
            (count > 1, " {frame}"),
            (true, ".{extension}"),
        ];
        let usual = || parts.iter().filter(|(applies, _)| *applies).map(|(_, part)| *part).collect();
        self.framing.filename_format.clone().unwrap_or_else(usual)
    }

    /// Returns the positions of the frames that were not left out. `within` is what trimming the sprite left of `region`.
    fn add_frames(
        &mut self,
        sprite: &mut Sprite,
        layers: &LayerSet,
        frames: &FrameSet,
        region: Rect,
        within: Rect,
    ) -> Result<Vec<usize>> {
        let outline = sprite.outline();
        let grid = grid_of(&outline);
        let sources = match sprite.choice.splits_grid {
            true => Vec::from_iter(
                grid.cells_of(region)
                    .points()
                    .map(|cell| grid.pixels_of(Rect::between(cell, cell)))
                    .filter(|cell| region.encloses(*cell)),
            ),
            false => vec![region],
        };
        let format = self.name_format(
            layers.single.is_some(),
            frames.tag.is_some(),
            frames.positions.len() * sources.len(),
        );
        let parts = layers.name_parts(&outline, &sprite.path);
        let mut added = Vec::new();
        self.start_run();
        for (number, &position) in frames.positions.iter().enumerate() {
            let (picture, blank) = sprite.picture(layers, position, region)?;
            for (cell, &source) in sources.iter().enumerate() {
                let frame = SheetFrame {
                    name: parts
                        .at_frame(&outline, position, number * sources.len() + cell, frames.tag.as_ref())
                        .fill(&format),
                    duration: outline.frames[position].duration,
                    source,
                    part: source.intersect(within).unwrap_or(source),
                };
                if self.add(sprite, frame, picture.cropped(source), blank)? {
                    added.push(position);
                }
            }
        }
        Ok(added)
    }

    /// Each once, with the empty tile first so that a tile's number is its place on the sheet.
    fn add_tilesets(&mut self, sprite: &mut Sprite, layers: &LayerSet) -> Result<()> {
        let document = sprite.document(layers, &[0])?;
        let is_shown = |tileset: &&Tileset| {
            document.layers.iter().any(|layer| layer.visible && layer.tileset() == Some(tileset.id))
        };
        let tilesets = Vec::from_iter(document.tilesets.iter().filter(is_shown));
        ensure!(
            !tilesets.is_empty(),
            NotFound,
            "no tilemap layer is shown, so --export-tileset has nothing to export."
        );
        let format =
            self.name_format(false, false, tilesets.iter().map(|tileset| tileset.count as usize).sum());
        let mut parts = layers.name_parts(&document, &sprite.path);
        for tileset in tilesets {
            self.start_run();
            let tiles = document.held(Place::of_sheet(tileset.id));
            for source in (0..tileset.count).map(|number| Tileset::slot(tileset.size, number)) {
                let frame = SheetFrame {
                    name: parts.fill(&format),
                    duration: DEFAULT_DURATION,
                    source,
                    part: source,
                };
                self.add(sprite, frame, tiles.image(source), Color::EMPTY)?;
                parts.frame += 1;
                parts.tag_frame += 1;
            }
        }
        Ok(())
    }

    /// Says whether the frame went on the sheet.
    fn add(&mut self, sprite: &Sprite, mut frame: SheetFrame, picture: Image, blank: Color) -> Result<bool> {
        let outline = sprite.reader.document();
        let art = bounds_of_art(&picture, blank);
        if art.is_none() && self.framing.ignores_empty {
            return Ok(false);
        }
        if self.framing.trims_frames {
            frame.part = trimmed(frame.source, art.map(|art| self.framing.around(outline, art)));
        }
        let picture = if self.is_indexed { picture } else { Indexer::of(outline).colors_of(picture) };
        self.sheet.add(frame, &picture).map(|()| true)
    }
}
