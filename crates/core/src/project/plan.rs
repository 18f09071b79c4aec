//! What `pixel-duet export`, or a rule, makes of its inputs. The options go through the agent's export tool, so they mean
//! the same everywhere.

use super::atlas::{self, AtlasPart};
use super::{Template, name_of};
use crate::agent::studio::{Agent, ToolEffect};
use crate::color::Color;
use crate::document::exchange::{Export, FileFormat, file_stem};
use crate::document::{Document, FrameId, Tag};
use crate::edit::Session;
use crate::error::Result;
use crate::format::palette;
use crate::format::paths::{self, Output};
use crate::{ensure, error};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct ExportPlan {
    pub output: Template,
    /// The input of `export_pixel_art`.
    options: Value,
}

impl ExportPlan {
    pub fn new(output: Template, mut options: Value) -> Self {
        if options["scale"].is_null() {
            options["scale"] = 1.into();
        }
        Self { output, options }
    }

    pub fn options(&self) -> &Value {
        &self.options
    }

    /// Whether several inputs go into one atlas. Otherwise each has outputs of its own.
    pub fn joins_inputs(&self) -> Result<bool> {
        if self.output.has("name") {
            return Ok(false);
        }
        let output = self.output.to_string();
        ensure!(
            self.options["format"] == "sheet"
                && self.output.splits_by().is_none()
                && !self.output.has("dir")
                && paths::extension(output.as_ref()) == "png",
            InvalidInput,
            "{output}: several inputs need {{name}} in the path, or --format sheet and one .png for an atlas."
        );
        Ok(true)
    }

    /// The files of the atlas.
    pub fn join(&self, parts: Vec<AtlasPart>) -> Result<Vec<Output>> {
        let padding =
            self.options["padding"].as_i64().and_then(|padding| padding.try_into().ok()).unwrap_or(0);
        let path = PathBuf::from(self.output.to_string());
        atlas::join(parts, padding, self.options["json"] == "array", &path).map_err(paths::at(&path))
    }

    /// The sheet of one of an atlas's inputs. `earlier` are those before it.
    pub fn sheet_for_atlas(&self, document: &Document, input: &Path, earlier: &[PathBuf]) -> Result<Export> {
        let name = name_of(input);
        ensure!(
            earlier.iter().all(|other| name_of(other) != name),
            InvalidInput,
            "an earlier input has the same name."
        );
        let mut export = self.whole(document, FileFormat::Sheet)?;
        if export.sheet.frame_name.is_empty() {
            export.sheet.prefix += &format!("{name}/");
        }
        export.sheet.is_array = false;
        Ok(Export { name, ..export })
    }

    /// Whether the output is a palette file, which is made from colours and not from a document.
    pub fn is_of_palette(&self) -> bool {
        Self::is_palette_path(self.output.to_string().as_ref())
    }

    pub fn is_palette_path(path: &Path) -> bool {
        ["gpl", "hex", "pal"].contains(&paths::extension(path).as_str())
    }

    /// `output` has the input's name in it, as in the next.
    pub fn palette(output: &Template, input: &Path, colors: &[Color]) -> Result<Output> {
        if let Some(part) = output.splits_by() {
            return Err(error!(InvalidInput, "{output}: a palette is not split by {{{part}}}."));
        }
        Ok(Self::palette_file(output.to_string().as_ref(), input, colors))
    }

    /// In the format that the path's ending says.
    pub fn palette_file(path: &Path, input: &Path, colors: &[Color]) -> Output {
        let text = match paths::extension(path).as_str() {
            "gpl" => palette::to_gpl(&name_of(input), colors),
            "hex" => palette::to_hex(colors),
            _ => palette::to_pal(colors),
        };
        Output::named(path, text.into_bytes())
    }

    /// An error starts with the output's path.
    pub fn format(&self, output: &Template) -> Result<FileFormat> {
        paths::format_for(output.to_string().as_ref(), self.options["format"].as_str())
    }

    /// Each path that one input is exported to, and what goes there.
    pub fn exports(
        &self,
        document: &Document,
        output: Template,
        format: FileFormat,
    ) -> Result<Vec<(PathBuf, Export)>> {
        self.split(document, output, self.whole(document, format)?)
    }

    /// What the tool makes of the options, for all the frames that they name.
    fn whole(&self, document: &Document, format: FileFormat) -> Result<Export> {
        let mut input = self.options.clone();
        let is_split = format.is_of_one_frame() && (self.output.has("frame") || self.output.has("tag"));
        input["format"] = if is_split { FileFormat::Frames } else { format }.name().into();
        // An open canvas is cut around its art in a picture, but not in a sprite's own file.
        if input["region"].is_null() && format == FileFormat::Aseprite {
            input["region"] = json!(document.bounds);
        }
        // The tool looks at pixels only to find the art on an open canvas, and a session would hash them all.
        let outline = if document.open { document.clone() } else { document.outline() };
        let answer = Agent::default().call(&mut Session::alone(outline), &[], "export_pixel_art", &input)?;
        let Some(ToolEffect::Export { export, .. }) = answer.effect else {
            return Err(error!(NotFound, "There is nothing to export."));
        };
        Ok(Export { format, ..export })
    }

    fn split(&self, document: &Document, path: Template, whole: Export) -> Result<Vec<(PathBuf, Export)>> {
        let mut outputs = vec![(path, whole)];
        let mut split = |part: &'static str, into: &dyn Fn(&Export) -> Vec<(String, Export)>| {
            if self.output.has(part) {
                let named = |(path, export): &(Template, Export)| {
                    Vec::from_iter(
                        into(export).into_iter().map(|(name, export)| (path.with(part, &name), export)),
                    )
                };
                outputs = outputs.iter().flat_map(named).collect();
            }
            ensure!(!outputs.is_empty(), NotFound, "it has no {part} to split by.");
            Ok(())
        };
        split("variant", &|export| export.by_variant(document))?;
        split("tag", &|export| {
            let of_tag = |tag: &Tag| {
                let frames: Vec<FrameId> = document.frames[tag.frames()]
                    .iter()
                    .map(|frame| frame.id)
                    .filter(|frame| export.frames.contains(frame))
                    .collect();
                (!frames.is_empty())
                    .then(|| (file_stem(&tag.name), Export { frames, tag: Some(tag.id), ..export.clone() }))
            };
            document
                .tags
                .iter()
                .filter(|tag| export.tag.is_none_or(|only| only == tag.id))
                .filter_map(of_tag)
                .collect()
        })?;
        split("layer", &|export| {
            export
                .separate_layers(document)
                .into_iter()
                .map(|layer| {
                    (file_stem(&document.path(layer)), Export { layers: vec![layer], ..export.clone() })
                })
                .collect()
        })?;
        split("frame", &|export| {
            // Within a tag they count from its first.
            let number = |index: usize, frame| {
                1 + if self.output.has("tag") { index } else { document.frame_index(frame).unwrap_or(index) }
            };
            let bare = Export { frames: Vec::new(), tag: None, ..export.clone() };
            export
                .frames
                .iter()
                .enumerate()
                .map(|(index, frame)| {
                    (number(index, *frame).to_string(), Export { frames: vec![*frame], ..bare.clone() })
                })
                .collect()
        })?;
        let is_cut_short =
            outputs.iter().any(|(_, export)| export.format.is_of_one_frame() && export.frames.len() > 1);
        ensure!(
            !is_cut_short,
            InvalidInput,
            "that format holds one frame. Put {{frame}} in the path, or give --format sheet."
        );
        Ok(outputs.into_iter().map(|(path, export)| (path.to_string().into(), export)).collect())
    }
}
