//! Aseprite's batch command line, which any line is that does not start with one of the program's own commands.
//!
//! The words act in their order, as Aseprite's `cli.md` says. Nothing is written until all of them have, so a wrong option or
//! a broken input leaves every file as it was.

mod choice;
mod framing;
mod json_text;
mod listing;
mod options;
mod save_as;
mod sheet;
mod sprite;

use crate::outputs::Claims;
use crate::{files, print};
use choice::Choice;
use framing::Framing;
use options::{OptionSpec, Reader, Value, Word};
use pixel_duet_core::document::exchange::{FileFormat, Imported};
use pixel_duet_core::document::names;
use pixel_duet_core::document::{ColorMode, MAX_SIDE};
use pixel_duet_core::error;
use pixel_duet_core::error::{Result, quoted};
use pixel_duet_core::format::paths::{self, Output, at};
use pixel_duet_core::format::{self, FrameReader};
use save_as::SaveAs;
use sheet::{SheetOptions, SheetType};
use sprite::Sprite;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const MAX_PADDING: i32 = 4096;

#[derive(Default)]
struct Run {
    has_sheet: bool,
    is_preview: bool,
    is_verbose: bool,
    choice: Choice,
    framing: Framing,
    sheet: SheetOptions,
    shows_hidden: bool,
    reads_one_frame: bool,
    plays_subtags: bool,
    dithers: bool,
    matrix_side: Option<u32>,
    sprites: Vec<Sprite>,
    /// The pictures that were read as further frames of an earlier one.
    in_sequences: Vec<String>,
    /// The files that no output may replace.
    inputs: Vec<PathBuf>,
    outputs: Vec<Output>,
    printed: String,
    /// The options that nothing has read yet.
    unread: Vec<&'static OptionSpec>,
    /// For each option that names a part of a sprite, with that name: whether any sprite had it, and those that did not.
    lookups: BTreeMap<(&'static str, String), (bool, Vec<String>)>,
}

fn warn(text: impl std::fmt::Display) {
    eprintln!("pixel-duet: {text}");
}

pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let words = options::parse(arguments);
    let has = |names: &[&str]| {
        words.iter().any(|word| matches!(word, Word::Option(spec, _) if names.contains(&spec.name)))
    };
    if let [Word::File(first), ..] = &words[..]
        && words.iter().all(|word| matches!(word, Word::File(_)))
    {
        options::refuse(format!(
            "{} is no command, and no option says what to do with it. pixel-duet open FILE edits a file",
            quoted(first)
        ));
    }
    let mut run = Run {
        has_sheet: has(&["sheet", "data"]),
        is_preview: has(&["preview"]),
        is_verbose: has(&["verbose", "debug"]),
        ..Run::default()
    };
    for word in &words {
        match word {
            Word::File(path) => run.open(path)?,
            Word::Option(spec, text) => {
                run.unread.extend((!spec.readers.is_empty()).then_some(*spec));
                run.apply(Value { option: spec.name, text })?;
            }
        }
    }
    run.finish()
}

impl Run {
    fn apply(&mut self, value: Value) -> Result<()> {
        let Self { choice, framing, sheet, .. } = self;
        let text = || value.text.to_owned();
        let length = || Some(value.number(0..=sheet::MAX_SIDE)).filter(|length| *length > 0);
        match value.option {
            "save-as" => self.save_as(value.text)?,
            "scale" => {
                let factor = value.factor();
                self.change_all(value, |sprite| sprite.scale(factor))?;
            }
            "palette" => self.set_palette(value)?,
            "color-mode" => {
                let [rgb, grey, indexed] = ColorMode::ALL;
                let mode = value.one_of(&[("rgb", rgb), ("grayscale", grey), ("indexed", indexed)]);
                let dither = self.dithers.then_some(self.matrix_side.unwrap_or(8));
                self.read_by(Reader::ColorMode);
                self.change_all(value, |sprite| sprite.set_mode(mode, dither))?;
            }
            "dithering-algorithm" => {
                self.dithers = value.one_of(&[("none", false), ("ordered", true), ("old", true)])
            }
            "dithering-matrix" => {
                self.matrix_side = Some(value.one_of(&[("bayer8x8", 8), ("bayer4x4", 4), ("bayer2x2", 2)]))
            }
            "oneframe" => self.reads_one_frame = true,
            "all-layers" => self.shows_hidden = true,
            "play-subtags" => self.plays_subtags = true,
            "layer" | "import-layer" => choice.layers.push(text()),
            "ignore-layer" => choice.ignored_layers.push(text()),
            "tag" | "frame-tag" => choice.tag = Some(text()),
            "frame-range" => choice.frames = Some(value.range()),
            "slice" => choice.slice = Some(text()),
            "split-layers" => choice.splits_layers = true,
            "split-tags" => choice.splits_tags = true,
            "split-slices" => choice.splits_slices = true,
            "split-grid" => choice.splits_grid = true,
            "export-tileset" => choice.is_of_tilesets = true,
            "crop" => framing.crop = Some(value.rectangle(MAX_SIDE)),
            "ignore-empty" => framing.ignores_empty = true,
            "trim" => framing.trims_frames = true,
            "trim-sprite" => framing.trims_sprite = true,
            "trim-by-grid" => (framing.trims_frames, framing.trims_by_grid) = (true, true),
            "filename-format" => framing.filename_format = Some(name_format(value)),
            "tagname-format" => sheet.tagname_format = Some(name_format(value)),
            "sheet" => sheet.picture = Some(text()),
            "data" => sheet.data = Some(text()),
            "format" => sheet.is_array = value.one_of(&[("json-hash", false), ("json-array", true)]),
            "sheet-type" => sheet.kind = Some(value.one_of(&SheetType::NAMED)),
            "sheet-pack" => sheet.kind = Some(SheetType::Packed),
            "sheet-width" => sheet.size[0] = length(),
            "sheet-height" => sheet.size[1] = length(),
            "sheet-columns" => sheet.counts[0] = length().map(|count| count as usize),
            "sheet-rows" => sheet.counts[1] = length().map(|count| count as usize),
            "merge-duplicates" => sheet.merges_duplicates = true,
            "border-padding" => sheet.margins.border = value.number(0..=MAX_PADDING),
            "shape-padding" => sheet.margins.spacing = value.number(0..=MAX_PADDING),
            "inner-padding" => sheet.margins.inset = value.number(0..=MAX_PADDING),
            "extrude" => sheet.margins.extrude = 1,
            "list-layers" => sheet.lists.layers = true,
            "list-layer-hierarchy" => sheet.lists.layer_hierarchy = true,
            "list-tags" => sheet.lists.tags = true,
            "list-slices" => sheet.lists.slices = true,
            // These say how the whole line is run.
            _ => {}
        }
        Ok(())
    }

    fn read_by(&mut self, reader: Reader) {
        self.unread.retain(|spec| !spec.readers.contains(&reader));
    }

    /// A file that this line has saved is read as it will be.
    fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        if let Some(saved) = self.outputs.iter().find(|output| output.path == Path::new(path)) {
            return Ok(saved.bytes.clone());
        }
        if self.is_verbose {
            warn(format!("reading {path}"));
        }
        self.inputs.push(path.into());
        files::read(path.as_ref())
    }

    fn open(&mut self, path: &str) -> Result<()> {
        if self.in_sequences.iter().any(|read| read == path) {
            return Ok(());
        }
        let bytes = self.read(path)?;
        let is_layered = format::recognise(&bytes).map_err(at(path.as_ref()))?.is_layered();
        let mut reader = files::frame_reader(bytes).map_err(at(path.as_ref()))?;
        reader.notices().iter().for_each(|notice| warn(format!("{path}: {notice}")));
        if !self.reads_one_frame && !is_layered && reader.document().frames.len() == 1 {
            reader = self.with_sequence(path, reader)?;
        }
        let mut sprite = Sprite::new(path, reader, is_layered);
        (sprite.choice, sprite.shows_hidden) = (self.choice.clone(), self.shows_hidden);
        if self.reads_one_frame {
            sprite.frame_count = 1;
        }
        self.read_by(Reader::Open);
        let lists = self.sheet.lists;
        if self.has_sheet {
            self.read_by(Reader::SheetInput);
            self.look_up_names(&sprite);
        } else {
            if lists.layers || lists.layer_hierarchy {
                self.read_by(Reader::LayerList);
            }
            self.printed.extend(listing::lines(&sprite, lists)?.into_iter().map(|line| line + "\n"));
        }
        self.sprites.push(sprite);
        Ok(())
    }

    /// The picture, with those of the next numbers as its further frames, as far as they have its size.
    fn with_sequence(&mut self, path: &str, first: FrameReader) -> Result<FrameReader> {
        let mut pictures = vec![first.document().clone()];
        let following =
            std::iter::successors(sprite::next_in_sequence(path), |last| sprite::next_in_sequence(last));
        for next in following.take_while(|next| Path::new(next).is_file()) {
            let picture =
                files::decode(&self.read(&next)?, &Default::default()).map_err(at(next.as_ref()))?.document;
            if picture.bounds != pictures[0].bounds {
                break;
            }
            sprite::check_sequence(picture.bounds, pictures.len() + 1).map_err(at(path.as_ref()))?;
            pictures.push(picture);
            self.in_sequences.push(next);
        }
        if pictures.len() == 1 {
            return Ok(first);
        }
        Ok(Imported::of(sprite::joined(&pictures).map_err(at(path.as_ref()))?).into())
    }

    /// Notes whether a sprite has the layers, the tag and the slice that the options name.
    fn look_up_names(&mut self, sprite: &Sprite) {
        let (outline, chosen) = (sprite.reader.document(), &self.choice);
        let has_layer = |name: &String| !choice::layers_named(outline, name).is_empty();
        let found = (chosen.layers.iter().map(|name| ("layer", name, has_layer(name))))
            .chain(chosen.ignored_layers.iter().map(|name| ("ignore-layer", name, has_layer(name))))
            .chain(chosen.tag.iter().map(|name| ("tag", name, choice::tag_named(outline, name).is_some())))
            .chain(
                chosen
                    .slice
                    .iter()
                    .map(|name| ("slice", name, save_as::slice_named(outline, name).is_some())),
            );
        for (option, name, is_there) in found {
            let (is_anywhere, lacking) = self.lookups.entry((option, name.clone())).or_default();
            *is_anywhere |= is_there;
            lacking.extend((!is_there).then(|| sprite.path.clone()));
        }
    }

    fn change_all(&mut self, value: Value, mut change: impl FnMut(&mut Sprite) -> Result<()>) -> Result<()> {
        if self.sprites.is_empty() {
            warn(format!("--{} had no effect: it applies to the files before it.", value.option));
        }
        self.sprites
            .iter_mut()
            .try_for_each(|sprite| change(sprite).map_err(|error| error.within(&sprite.path)))
    }

    fn set_palette(&mut self, value: Value) -> Result<()> {
        let colors = sprite::palette_in(&self.read(value.text)?).map_err(at(value.text.as_ref()))?;
        match self.sprites.last_mut() {
            Some(sprite) => sprite.set_palette(colors).map_err(|error| error.within(&sprite.path)),
            None => self.change_all(value, |_| Ok(())),
        }
    }

    fn save_as(&mut self, target: &str) -> Result<()> {
        if self.sprites.is_empty() {
            options::refuse("--save-as saves the sprite before it, and there is none");
        }
        self.read_by(Reader::SaveAs);
        let mut sprites = std::mem::take(&mut self.sprites);
        let first = if save_as::is_for_each_sprite(target) { 0 } else { sprites.len() - 1 };
        for sprite in &mut sprites[first..] {
            self.look_up_names(sprite);
            let request = SaveAs {
                target,
                choice: &self.choice,
                framing: &self.framing,
                plays_subtags: self.plays_subtags,
            };
            let (outputs, warnings) = request.outputs(sprite).map_err(|error| error.within(&sprite.path))?;
            warnings.iter().for_each(warn);
            self.outputs.extend(outputs);
            // To name a file twice is to ask for it to be changed. Any other way of hitting an input is a slip.
            if target == sprite.path && !sprite.has_lost_data {
                self.inputs.retain(|input| input != Path::new(target));
            }
        }
        self.sprites = sprites;
        Ok(())
    }

    fn make_sheet(&mut self) -> Result<()> {
        self.read_by(Reader::Sheet);
        if let Some(option) = self.sheet.idle_count() {
            warn(format!("--{option} had no effect on this type of sheet."));
        }
        let made = self.sheet.make(&mut self.sprites, &self.framing)?;
        if let Some(path) = self.sheet.picture.as_deref().map(Path::new) {
            let format = paths::format_for(path, None)?;
            let indexer = made.indexer.keeping_mode(format != FileFormat::Gif);
            let (bytes, warnings) = format::encode_picture(made.image, &indexer, format).map_err(at(path))?;
            warnings.iter().for_each(|warning| warn(format!("{}: {warning}", path.display())));
            self.outputs.push(Output::named(path, bytes));
        }
        match self.sheet.data.as_deref().unwrap_or_default() {
            "" if self.is_preview => {}
            "" => self.printed += &made.json,
            path => self.outputs.push(Output::named(path.as_ref(), made.json.into_bytes())),
        }
        Ok(())
    }

    /// A name that no sprite has is a mistake. One that only some have is usual where a line is run on many.
    fn check_names(&self) -> Result<()> {
        for ((option, name), (is_anywhere, lacking)) in &self.lookups {
            let cause = format!("{}: there is no {} for --{option}.", lacking.join(", "), quoted(name));
            match (*option, is_anywhere) {
                _ if lacking.is_empty() => {}
                ("ignore-layer", true) => {}
                ("ignore-layer", false) | (_, true) => warn(cause),
                (_, false) => return Err(error!(NotFound, "{cause}")),
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.check_names()?;
        if self.has_sheet {
            self.make_sheet()?;
        }
        for spec in &self.unread {
            warn(format!("--{} had no effect: it needs {}.", spec.name, spec.needs()));
        }
        let paths = || self.outputs.iter().map(|output| output.path.display());
        if self.is_preview {
            self.printed.extend(paths().map(|path| format!("would write {path}\n")));
        } else {
            Claims::of_inputs(&self.inputs).write(&self.outputs)?;
            paths().filter(|_| self.is_verbose).for_each(|path| warn(format!("wrote {path}")));
        }
        print(&self.printed);
        Ok(())
    }
}

fn name_format(value: Value) -> String {
    if let Some(unknown) = names::unknown_placeholder(value.text) {
        warn(format!("--{}: {} is no placeholder, and stays as it is.", value.option, quoted(unknown)));
    }
    value.text.into()
}
