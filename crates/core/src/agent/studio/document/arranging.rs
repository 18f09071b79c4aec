//! The ops that change a document's structure. Each is read against the document as the steps before it left it.

use super::{Answer, Call, DEFINITION, Op, new_name, request, target};
use crate::agent::Fields;
use crate::agent::definition::Op as _;
use crate::agent::input::{Input, color, expected, needed};
use crate::color::Blend;
use crate::document::*;
use crate::edit::{
    CelEdit, Command, IdAllocator, LayerSettings, NewLayer, SliceSettings, StructureEdit, TagSettings,
    TextOwner,
};
use crate::error::{Result, counted, quoted};
use crate::geometry::{Point, Rect};
use crate::{ensure, error};

const MAX_STEPS: usize = 100;
const KINDS: [&str; 2] = ["group", "tilemap"];

/// One op's input, with what it refers to.
pub(super) struct EditCall<'a> {
    pub input: Input<'a>,
    pub document: &'a Document,
    /// The person's, unless an earlier step has removed it.
    place: Place,
}

/// An edit, and how the feed tells of it.
pub(super) type DescribedEdit = (StructureEdit, String);

pub fn run(call: &mut Call, input: Input, op: Op) -> Result<Answer> {
    let mut fields = Fields::default();
    let (structure_edit, summary, ops) = match op {
        Op::Batch => batch(call, input)?,
        _ => {
            let step = EditCall { input, document: call.document(), place: call.session.place };
            step.read(call, op, &mut fields)
                .map(|(structure_edit, summary)| (structure_edit, summary, vec![op]))?
        }
    };
    let what = structure_edit.what();
    let tilesets = call.document().tilesets.len();
    let outcome = call.session.apply(request(input, Command::Arrange(structure_edit), what)?)?;
    let document = call.document();
    fields.set(
        "canvas",
        ops.iter().any(|op| matches!(op, Op::Resize | Op::Scale | Op::Trim)).then_some(document.bounds),
    );
    fields.set("erased", (op == Op::Resize).then(|| outcome.patch.tally().erased));
    fields.set("frames", ops.iter().any(|op| op.is_on_frames()).then_some(document.frames.len()));
    if ops.iter().any(|op| op.is_on_layers()) {
        fields.list("layers", target::layer_labels(document), 3000);
    }
    let made = document.tilesets.last().filter(|made| made.count > 1 && document.tilesets.len() > tilesets);
    fields.set("tiles", made.map(|tileset| tileset.count - 1));
    Ok(Answer { fields, summary, ..Answer::default() })
}

fn batch(call: &Call, input: Input) -> Result<(StructureEdit, String, Vec<Op>)> {
    let steps = needed(
        input.items("steps", "this tool's inputs", MAX_STEPS)?,
        "steps",
        "a list of this tool's inputs",
    )?;
    let mut document = call.document().clone();
    let mut ids = IdAllocator(call.session.editor.fresh_id());
    let (mut arrangements, mut ops) = (Vec::new(), Vec::new());
    for (value, number) in steps.iter().zip(1..) {
        let mut read = || {
            let input = Input::new(value, &DEFINITION, &[])?;
            let own = call.session.place;
            let op = input.op()?;
            let first = document.first_place();
            let is_heavy = matches!(op, Op::Scale | Op::Trim);
            ensure!(!(is_heavy && ops.contains(&op)), LimitExceeded, "a batch takes one {}.", op.name());
            let frame = document.frame_index(own.frame).map_or(first.frame, |_| own.frame);
            let place =
                Place { frame, layer: document.layer(own.layer).map_or(first.layer, |layer| layer.id) };
            let (structure_edit, _) =
                EditCall { input, document: &document, place }.read(call, op, &mut Fields::default())?;
            (document, ids, _) = call.session.editor.arranged(&document, ids, &structure_edit)?;
            Result::Ok((structure_edit, op))
        };
        let (structure_edit, op) = read().map_err(|error| error.within(&format!("step {number}")))?;
        arrangements.push(structure_edit);
        ops.push(op);
    }
    Ok((
        StructureEdit::Batch(arrangements),
        format!("Made {} to the document", counted(ops.len(), "change")),
        ops,
    ))
}

impl<'a> EditCall<'a> {
    pub fn name(&self, form: &str) -> Result<&'a str> {
        needed(self.input.text("name")?, "name", form)
    }

    pub fn layer(&self) -> Result<&'a Layer> {
        self.document.layer(target::layer(self.document, self.input, "layer")?.unwrap_or(self.place.layer))
    }

    pub fn frames(&self) -> Result<Vec<FrameId>> {
        Ok(target::frames(self.document, self.input, "frame")?.unwrap_or_else(|| vec![self.place.frame]))
    }

    pub fn cel_layers(&self) -> Result<Vec<LayerId>> {
        match self.input.text("layer")? {
            Some("*") => target::unlocked_layers(self.document),
            _ => Ok(target::opened(self.document, &[self.layer()?.id])),
        }
    }

    fn position(&self, last: usize) -> Result<Option<usize>> {
        Ok(self.input.integer("to", 1..=last as i64)?.map(|to| to as usize - 1))
    }

    fn opacity(&self) -> Result<Option<u8>> {
        Ok(self.input.integer("opacity", 0..=100)?.map(|percent| Layer::opacity_of(percent as u8)))
    }

    fn read(&self, call: &Call, op: Op, fields: &mut Fields) -> Result<DescribedEdit> {
        let (input, document) = (self.input, self.document);
        Ok(match op {
            Op::Rename => {
                let name = self.name("the new name")?;
                let name =
                    if name == call.document().name { name.into() } else { new_name(call, Some(name))? };
                fields.always("name", &name);
                (StructureEdit::Rename(name.clone()), format!("Renamed the document to {}", quoted(&name)))
            }
            Op::Resize => {
                let region = needed(input.region("region")?, "region", "the new canvas as [x0,y0,x1,y1]")?;
                (
                    StructureEdit::Resize(region),
                    format!("Resized the canvas to {}×{}", region.width(), region.height()),
                )
            }
            Op::Scale => {
                ensure!(
                    !(input.has("size") && input.has("factor")),
                    InvalidInput,
                    "size and factor cannot go together. Leave one out."
                );
                let old = document.bounds;
                let factor = input.integer("factor", 1..=MAX_SIDE.into())?;
                let multiple =
                    factor.map(|factor| [old.width(), old.height()].map(|side| side * factor as i32));
                let size = input.size("size", 1..=MAX_SIDE)?.or(multiple);
                let [width, height] = needed(size, "size", "the new [width,height], or a whole factor")?;
                (StructureEdit::Scale([width, height]), format!("Scaled the sprite to {width}×{height}"))
            }
            Op::Trim => (StructureEdit::Trim, "Trimmed the canvas to the art".into()),
            Op::AddLayer => self.add_layer(fields)?,
            Op::SetLayer | Op::MoveLayer | Op::MergeLayer | Op::RemoveLayer | Op::RemoveTile => {
                self.of_layer(op)?
            }
            Op::AddFrame | Op::SetFrame | Op::MoveFrame | Op::RemoveFrame => self.of_frames(op, fields)?,
            Op::Link | Op::Unlink | Op::SetCel => self.of_cels(op)?,
            Op::Tag => self.tag()?,
            Op::Slice => self.slice()?,
            Op::SetTile => self.set_tile()?,
            Op::Terrain => self.terrain(fields)?,
            Op::Variant => self.variant()?,
            Op::InBetweens => self.in_betweens()?,
            Op::SetPalette if input.flag("fromArt")? => {
                ensure!(
                    !input.has("colors"),
                    InvalidInput,
                    "colors and fromArt cannot go together. Leave one out."
                );
                (StructureEdit::PaletteFromArt, "Took the palette from the art".into())
            }
            Op::SetPalette => {
                let colors = input.read("colors", |value| {
                    value
                        .as_array()
                        .ok_or_else(|| expected("a list of colours", value))?
                        .iter()
                        .map(color)
                        .collect()
                })?;
                (
                    StructureEdit::SetPalette(needed(colors, "colors", "a list of colours")?),
                    "Set the palette".into(),
                )
            }
            Op::SetMode => {
                let mode = needed(
                    input.named("mode", &ColorMode::NAMES, &ColorMode::ALL)?,
                    "mode",
                    "rgb, grey or indexed",
                )?;
                (StructureEdit::SetMode(mode), format!("Made the document {}", mode.name()))
            }
            Op::SetGrid => {
                let size = input.size("cell", 1..=MAX_SIDE)?.or(input.size("size", 1..=MAX_SIDE)?);
                let corner = if document.open { Point::default() } else { document.bounds.origin() };
                let region = input.region("region")?;
                let cell = size
                    .map(|[width, height]| Rect::sized(region.map_or(corner, Rect::origin), width, height))
                    .or(region);
                (
                    StructureEdit::SetGrid(cell.map(Grid), input.flag("isometric")?),
                    if cell.is_some() { "Set the grid" } else { "Removed the grid" }.into(),
                )
            }
            _ => {
                return Err(error!(
                    InvalidInput,
                    "op: {} is no edit of this document, so it cannot be in a batch. Call it by itself.",
                    op.name()
                ));
            }
        })
    }

    /// The outer `None` is no field, and the inner one the top level.
    fn parent(&self) -> Result<Option<Option<LayerId>>> {
        match self.input.text("parent")? {
            Some("" | "/") => Ok(Some(None)),
            _ => Ok(target::layer(self.document, self.input, "parent")?.map(Some)),
        }
    }

    fn layer_settings(&self, name: Option<&str>) -> Result<LayerSettings> {
        let input = self.input;
        Ok(LayerSettings {
            name: name.map(String::from),
            visible: input.optional_flag("visible")?,
            locked: input.optional_flag("locked")?,
            opacity: self.opacity()?,
            blend: input.named("blend", &Blend::NAMES, &Blend::ALL)?,
            folded: input.optional_flag("folded")?,
            continuous: input.optional_flag("continuous")?,
            clip: input.optional_flag("clip")?,
            color: input.read("color", color)?,
        })
    }

    fn add_layer(&self, fields: &mut Fields) -> Result<DescribedEdit> {
        let input = self.input;
        let document = self.document;
        let source = self.layer()?;
        let name = input.text("name")?.map_or_else(|| document.unused_layer_name(None), String::from);
        let kind = input.named("kind", &KINDS, &KINDS)?.or(input.has("tileset").then_some("tilemap"));
        let stray = ["cell", "region", "tileset"]
            .into_iter()
            .find(|field| input.has(field) && kind != Some("tilemap"));
        stray
            .map_or(Ok(()), |field| Err(error!(InvalidInput, "{field}: only kind \"tilemap\" takes it.")))?;
        let content = match (kind, input.flag("copy")?) {
            (None, false) => NewLayer::Blank,
            (None, true) => NewLayer::CopyOf(source.id),
            (Some(_), true) => {
                return Err(error!(InvalidInput, "kind: a copy is of its original's kind. Leave one out."));
            }
            (Some("group"), _) => NewLayer::Group(Vec::new()),
            (Some(_), _) if let Some(other) = target::layer(document, input, "tileset")? => {
                ensure!(
                    !input.has("cell") && !input.has("region"),
                    InvalidInput,
                    "tileset: it takes the place of cell and region."
                );
                NewLayer::SharingTiles(other)
            }
            (Some(_), _) => {
                let size =
                    input.size("cell", 1..=MAX_SIDE)?.unwrap_or(document.grid.unwrap_or(Grid::USUAL).size());
                let art = || {
                    if input.has("layer") {
                        document.picture(Place { layer: source.id, ..self.place }).into()
                    } else {
                        document.stack(self.place.frame)
                    }
                };
                NewLayer::Tilemap { size, art: input.region("region")?.map(|region| (art(), region)) }
            }
        };
        let parent = self.parent()?.flatten();
        let count = document.children(parent).count();
        let to = self.position(count + 1)?.unwrap_or(count);
        let settings = self.layer_settings(Some(&name))?;
        let is_shared = document.layers.iter().any(|layer| layer.name == name);
        fields.always(
            "layer",
            parent
                .filter(|_| is_shared)
                .map_or(name.clone(), |parent| format!("{}/{name}", document.path(parent))),
        );
        Ok((
            StructureEdit::AddLayer { settings, content, parent, to },
            format!("Added the layer {}", quoted(&name)),
        ))
    }

    fn of_layer(&self, op: Op) -> Result<DescribedEdit> {
        let input = self.input;
        let layer = self.layer()?;
        let id = layer.id;
        let name = quoted(&layer.name);
        let parent = self.parent()?;
        let moved = |parent, to| StructureEdit::MoveLayer { layer: id, parent, to };
        Ok(match op {
            Op::SetLayer => {
                let changes = op.fields()[1..].iter().any(|field| input.has(field));
                ensure!(changes, InvalidInput, "set-layer needs one of: {}.", op.fields()[1..].join(", "));
                let set = StructureEdit::SetLayer(id, self.layer_settings(input.text("name")?)?);
                let regrouped = parent
                    .filter(|parent| *parent != layer.parent)
                    .map(|parent| StructureEdit::Batch(vec![set.clone(), moved(parent, usize::MAX)]));
                (
                    self.with_text(regrouped.unwrap_or(set), [TextOwner::Layer(id)])?,
                    format!("Changed the layer {name}"),
                )
            }
            Op::MoveLayer => {
                let group = parent.unwrap_or(layer.parent);
                let others = self.document.children(group).filter(|other| other.id != id).count();
                let to = needed(
                    self.position(others + 1)?.or(parent.map(|_| others)),
                    "to",
                    "a position from 1, the bottom",
                )?;
                (moved(group, to), format!("Moved the layer {name}"))
            }
            Op::MergeLayer => (StructureEdit::MergeLayer(id), format!("Merged the layer {name} down")),
            Op::RemoveTile => {
                let tileset =
                    layer.tileset().ok_or_else(|| error!(InvalidInput, "layer: {name} is no tilemap."))?;
                let tile = needed(input.integer("tile", 1..=u16::MAX.into())?, "tile", "its number")?;
                (StructureEdit::RemoveTile(tileset, tile as u32), format!("Removed tile {tile} of {name}"))
            }
            _ => (StructureEdit::RemoveLayer(id), format!("Removed the layer {name}")),
        })
    }

    fn of_frames(&self, op: Op, fields: &mut Fields) -> Result<DescribedEdit> {
        let input = self.input;
        let frames = self.frames()?;
        let total = self.document.frames.len();
        let duration = input.integer("duration", 1..=u16::MAX.into())?.map(|duration| duration as u16);
        let named = counted(frames.len(), "frame");
        Ok(match op {
            Op::AddFrame => {
                let copy = input.flag("copy")?;
                let count = input.count("count", MAX_FRAMES)?.unwrap_or(1);
                let like = if copy { frames } else { frames[..1].to_vec() };
                let to = self.position(total + 1)?.unwrap_or(total);
                let added = like.len() * count;
                fields.always("frame", target::frame_label(&Vec::from_iter(to..to + added)));
                (
                    StructureEdit::AddFrames { like, copy, count, to, duration, joins_tags: false },
                    format!("Added {}", counted(added, "frame")),
                )
            }
            Op::SetFrame => {
                let duration = needed(duration, "duration", "milliseconds")?;
                (StructureEdit::SetDuration(frames, duration), format!("Set {named} to {duration} ms"))
            }
            Op::MoveFrame => (
                StructureEdit::MoveFrames(frames, needed(self.position(total)?, "to", "a position from 1")?),
                format!("Moved {named}"),
            ),
            _ => (StructureEdit::RemoveFrames(frames), format!("Removed {named}")),
        })
    }

    fn of_cels(&self, op: Op) -> Result<DescribedEdit> {
        let input = self.input;
        let frames = self.frames()?;
        let layers = self.cel_layers()?;
        let cels = counted(layers.len() * frames.len(), "cel");
        let edit = |edit| StructureEdit::Cels(layers.clone(), frames.clone(), edit);
        Ok(match op {
            Op::Link => (edit(CelEdit::Link), format!("Linked {cels}")),
            Op::Unlink => (edit(CelEdit::Unlink), format!("Unlinked {cels}")),
            _ => {
                let z_index = input
                    .integer("z", i16::MIN.into()..=i16::MAX.into())?
                    .map(|z_index| CelEdit::ZIndex(z_index as i16));
                let edits: Vec<_> =
                    self.opacity()?.map(CelEdit::Opacity).into_iter().chain(z_index).map(edit).collect();
                ensure!(
                    !edits.is_empty() || input.has("text"),
                    InvalidInput,
                    "set-cel needs opacity, z or text."
                );
                let owners = target::crossed(&frames, &layers).into_iter().map(TextOwner::Cel);
                (self.with_text(StructureEdit::Batch(edits), owners)?, format!("Changed {cels}"))
            }
        })
    }

    fn tag(&self) -> Result<DescribedEdit> {
        let input = self.input;
        let name = self.name("the tag's name")?;
        let id = self.document.tags.iter().find(|tag| tag.name == name).map(|tag| tag.id);
        let label = quoted(name);
        let mut settings = TagSettings {
            name: Some(name.into()),
            frames: None,
            direction: input.named("direction", &Direction::NAMES, &Direction::ALL)?,
            repeat: input.integer("repeat", 0..=u16::MAX.into())?.map(|repeat| repeat as u16),
            color: input.read("color", color)?,
            text: input.text("text")?.map(String::from),
        };
        let Some(positions) = target::frame_positions(self.document, input, "frame")? else {
            let id = id.ok_or_else(|| {
                error!(NotFound, "There is no tag {label} to remove. Give frames to make it.")
            })?;
            return Ok(match Op::Tag.fields()[1..].iter().any(|field| input.has(field)) {
                true => (StructureEdit::SetTag(Some(id), settings), format!("Changed the tag {label}")),
                false => (StructureEdit::RemoveTag(id), format!("Removed the tag {label}")),
            });
        };
        let first = positions[0];
        let last = positions[positions.len() - 1];
        ensure!(
            last - first + 1 == positions.len(),
            InvalidInput,
            "frame: a tag is one unbroken range, such as \"2-5\"."
        );
        settings.frames = Some((first, last));
        Ok((StructureEdit::SetTag(id, settings), format!("Tagged frames {}–{} {label}", first + 1, last + 1)))
    }

    /// All its fields are in canvas coordinates. With none of them it is removed, from `frame` or altogether.
    fn slice(&self) -> Result<DescribedEdit> {
        let input = self.input;
        let document = self.document;
        let name = self.name("the slice's name")?;
        let known = document.slices.iter().find(|slice| slice.name == name);
        let label = quoted(name);
        let region = input.region("region")?;
        let center = input.region("center")?;
        let pivot = input.point("pivot")?;
        ensure!(
            known.is_some() || region.is_some(),
            NotFound,
            "There is no slice {label}. Give a region to make it."
        );
        let id = known.map(|slice| slice.id);
        let text = input.text("text")?.map(String::from);
        let removes = region.or(center).is_none() && pivot.is_none() && text.is_none();
        let positions = target::frame_positions(document, input, "frame")?;
        if let Some(id) = id.filter(|_| removes && positions.is_none()) {
            return Ok((StructureEdit::RemoveSlice(id), format!("Removed the slice {label}")));
        }
        let old = known.cloned().unwrap_or_default().shapes(&document.frames);
        let mut shapes = Vec::new();
        for index in positions.unwrap_or_else(|| (0..old.len()).collect()) {
            let mut shape = old[index].or(region.map(SliceShape::of)).filter(|_| !removes);
            if let Some(shape) = &mut shape {
                shape.bounds = region.unwrap_or(shape.bounds);
                let bounds = shape.bounds;
                let back = Point::default() - shape.bounds.origin();
                ensure!(
                    center.is_none_or(|center| bounds.encloses(center)),
                    InvalidInput,
                    "center: it must lie within the slice, {bounds}, in canvas coordinates."
                );
                shape.center = center.map(|center| center.shifted(back)).or(shape.center);
                shape.pivot = pivot.map(|pivot| pivot + back).or(shape.pivot);
            }
            shapes.push((document.frames[index].id, shape));
        }
        Ok((
            StructureEdit::SetSlice(id, SliceSettings { name: Some(name.into()), shapes, text }),
            format!("Set the slice {label}"),
        ))
    }
}
