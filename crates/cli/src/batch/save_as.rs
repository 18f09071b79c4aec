//! `--save-as`: a sprite as one file, or as one for each of its frames, layers, tags or slices.

use super::choice::{Choice, FrameSet, LayerSet};
use super::framing::Framing;
use super::sprite::{Sprite, split_number};
use pixel_duet_core::document::exchange::{Export, FileFormat, FormatContent};
use pixel_duet_core::document::names::{self, NameParts};
use pixel_duet_core::document::{Document, Slice};
use pixel_duet_core::ensure;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::name_in_file;
use pixel_duet_core::format::paths::{self, Output};
use pixel_duet_core::format::sheet::bounds_of_art;
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::project::ExportPlan;
use std::path::Path;

pub struct SaveAs<'a> {
    /// As it was given. With placeholders, it is the format of the names.
    pub target: &'a str,
    pub choice: &'a Choice,
    pub framing: &'a Framing,
    pub plays_subtags: bool,
}

/// What is known of a saving once its sprite is.
struct Saving<'a> {
    request: &'a SaveAs<'a>,
    /// Of the paths. It has no number for frames unless the user wrote one.
    format: String,
    /// What `{title}` and the like are taken from.
    file: String,
    outputs: Vec<Output>,
    warnings: Vec<String>,
}

/// Whether the names tell sprites apart, so that every open one is saved and not only the last.
pub fn is_for_each_sprite(target: &str) -> bool {
    ["title", "name", "fullname"].iter().any(|placeholder| names::has(target, placeholder))
}

fn has_placeholders(text: &str) -> bool {
    names::placeholders(text).count() > usize::from(names::unknown_placeholder(text).is_some())
}

pub fn slice_named<'a>(sprite: &'a Document, name: &str) -> Option<&'a Slice> {
    sprite.slices.iter().find(|slice| name_in_file(&slice.name, &slice.kept) == name)
}

/// A name from inside a sprite may make folders, as `walk/left` does, but never leads out of the one that it is put in.
fn as_path(name: &mut String) {
    let harmless = |part: &str| match part.trim_matches('.') {
        "" => "_".repeat(part.len()),
        _ => part.replace(|character: char| character.is_control() || character == ':', "_"),
    };
    *name = Vec::from_iter(name.split(['/', '\\']).filter(|part| !part.is_empty()).map(harmless)).join("/");
}

impl SaveAs<'_> {
    /// The files, and what they could not keep.
    pub fn outputs(&self, sprite: &mut Sprite) -> Result<(Vec<Output>, Vec<String>)> {
        let outline = sprite.outline();
        let (given, file) = match has_placeholders(self.target) {
            true => (Some(self.target), sprite.path.as_str()),
            false => (self.framing.filename_format.as_deref(), self.target),
        };
        let names = |placeholder| given.is_some_and(|format| names::has(format, placeholder));
        let choice = Choice {
            splits_layers: self.choice.splits_layers || names("layer") || names("group"),
            splits_tags: self.choice.splits_tags || names("tag"),
            splits_slices: self.choice.splits_slices || names("slice"),
            ..self.choice.clone()
        };
        let slices: Vec<Option<&Slice>> = match &choice.slice {
            Some(name) => vec![slice_named(&outline, name)],
            None if choice.splits_slices && !outline.slices.is_empty() => {
                outline.slices.iter().map(Some).collect()
            }
            None => vec![None],
        };
        let format = given.map_or_else(|| usual_format(self.target, &choice, &outline), String::from);
        // Without a folder, `{path}/` would be the root.
        let file = if names::split_path(file).0.is_empty() && !file.starts_with('/') {
            format!("./{file}")
        } else {
            file.into()
        };
        let mut saving = Saving { request: self, format, file, outputs: Vec::new(), warnings: Vec::new() };
        let frame_sets = choice.frame_sets(&outline, sprite.frame_count);
        ensure!(!frame_sets.is_empty(), NotFound, "it has none of the frames asked for.");
        for layers in choice.layer_sets(&outline, sprite.shows_hidden) {
            let mut region = sprite.region(self.framing.crop);
            if self.framing.trims_frames || self.framing.trims_sprite {
                region = self.framing.trimmed_sprite(sprite, &layers, region)?;
            }
            for (frames, slice) in
                frame_sets.iter().flat_map(|frames| slices.iter().map(move |slice| (frames, *slice)))
            {
                saving.add(sprite, &layers, frames, slice, region)?;
            }
        }
        Ok((saving.outputs, saving.warnings))
    }
}

/// `out1.png`, split by layer, becomes `out ({layer}) 1.png`.
fn usual_format(target: &str, choice: &Choice, sprite: &Document) -> String {
    let parts = [
        (choice.splits_layers, " ({layer})"),
        (choice.splits_tags && !sprite.tags.is_empty(), " #{tag}"),
        (choice.splits_slices && !sprite.slices.is_empty(), " [{slice}]"),
    ];
    let added = String::from_iter(parts.into_iter().filter(|(applies, _)| *applies).map(|(_, part)| part));
    let (stem, ending) = target.rsplit_once('.').unwrap_or((target, ""));
    match split_number(stem) {
        _ if added.is_empty() => target.into(),
        (_, "") => format!("{stem}{added}.{ending}"),
        (start, digits) => format!("{start}{added} {digits}.{ending}"),
    }
}

/// The format with a number for each frame. That goes on from the number at the end of the name, or else starts at 1.
fn with_frame_number(format: &str) -> String {
    let (stem, ending) = format.rsplit_once('.').unwrap_or((format, ""));
    let (start, digits) = split_number(stem);
    let gap = if digits.is_empty()
        && [" ({layer})", " #{tag}", " [{slice}]"].iter().any(|part| start.ends_with(part))
    {
        " "
    } else {
        ""
    };
    format!("{start}{gap}{{frame{}}}.{ending}", if digits.is_empty() { "1" } else { digits })
}

impl Saving<'_> {
    fn add(
        &mut self,
        sprite: &mut Sprite,
        layers: &LayerSet,
        frames: &FrameSet,
        slice: Option<&Slice>,
        region: Rect,
    ) -> Result<()> {
        let outline = sprite.outline();
        let slice_name = slice.map(|slice| name_in_file(&slice.name, &slice.kept)).unwrap_or_default();
        let parts = NameParts { slice: slice_name, ..layers.name_parts(&outline, &self.file) };
        let path_at = |format: &str, number: usize| {
            let mut parts = parts.at_frame(&outline, frames.positions[number], number, frames.tag.as_ref());
            let NameParts { layer, group, tag, inner_tag, outer_tag, slice, .. } = &mut parts;
            [layer, group, tag, inner_tag, outer_tag, slice].into_iter().for_each(as_path);
            parts.fill(format)
        };
        let first_path = path_at(&self.format, 0);
        if ExportPlan::is_palette_path(first_path.as_ref()) {
            self.outputs.push(ExportPlan::palette_file(
                first_path.as_ref(),
                sprite.path.as_ref(),
                &outline.palette,
            ));
            return Ok(());
        }
        let file_format = paths::format_for(first_path.as_ref(), None)?;
        let is_numbered = names::has(&self.format, "frame") || names::has(&self.format, "tagframe");
        let needs_number = file_format.is_of_one_frame() && frames.positions.len() > 1 && !is_numbered;
        let format = if needs_number { with_frame_number(&self.format) } else { self.format.clone() };
        let per_file = if is_numbered || needs_number { 1 } else { frames.positions.len() };
        let shapes = slice.map(|slice| slice.shapes(&outline.frames));
        for (number, positions) in frames.positions.chunks(per_file).enumerate() {
            let region = match &shapes {
                Some(shapes) => positions.iter().find_map(|position| Some(shapes[*position]?.bounds)),
                None => Some(region),
            };
            let Some(region) = region else { continue };
            let path = path_at(&format, number);
            self.add_file(sprite, layers, (positions, frames), region, (path.as_ref(), file_format))?;
        }
        Ok(())
    }

    fn add_file(
        &mut self,
        sprite: &mut Sprite,
        layers: &LayerSet,
        (positions, frames): (&[usize], &FrameSet),
        region: Rect,
        (path, format): (&Path, FileFormat),
    ) -> Result<()> {
        let mut document = sprite.document(layers, positions)?;
        let export = Export {
            format,
            region,
            size: [region.width(), region.height()],
            frames: positions.iter().map(|position| document.frames[*position].id).collect(),
            tag: frames.tag.as_ref().map(|tag| tag.id),
            keeps_mode: true,
            ..Export::whole(&document)
        };
        export.validate()?;
        if self.request.framing.ignores_empty {
            let mut has_art = |position: &usize| {
                sprite
                    .picture(layers, *position, region)
                    .map(|(picture, blank)| bounds_of_art(&picture, blank).is_some())
            };
            if !positions.iter().map(&mut has_art).collect::<Result<Vec<bool>>>()?.contains(&true) {
                return Ok(());
            }
        }
        if format.spec().content == FormatContent::Animation && !self.request.plays_subtags {
            document.restructure(|structure| structure.tags.clear())?;
        }
        let (outputs, warnings) = paths::encode(&document, export, path)?;
        self.outputs.extend(outputs);
        self.warnings.extend(warnings.into_iter().map(|warning| format!("{}: {warning}", path.display())));
        Ok(())
    }
}
