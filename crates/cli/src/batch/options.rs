//! The options of Aseprite's command line, and the words of one in the order in which they were given.

use clap::{Arg, ArgAction, Command};
use pixel_duet_core::error::quoted;
use pixel_duet_core::geometry::{COORDINATE_LIMIT, Rect, point};
use std::ffi::OsString;
use std::ops::RangeInclusive;

/// A moment at which options take effect.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// A file is opened.
    Open,
    /// A file is opened, and there is a sheet that it will go on.
    SheetInput,
    /// A file is opened, and its layers are printed.
    LayerList,
    SaveAs,
    ColorMode,
    /// The sheet is made, after the last word.
    Sheet,
}

use Reader::*;

pub struct OptionSpec {
    pub name: &'static str,
    /// What its value is called in the help, if it takes one.
    value: &'static str,
    /// One of these must come after it, or it has no effect. With none, it acts at once.
    pub readers: &'static [Reader],
    help: &'static str,
}

impl OptionSpec {
    /// What must be on the line for it to have an effect.
    pub fn needs(&self) -> String {
        let words = |reader: &Reader| match reader {
            Open => Some("a file after it"),
            SheetInput => Some("a file after it and --sheet"),
            SaveAs => Some("--save-as after it"),
            ColorMode => Some("--color-mode after it"),
            Sheet => Some("--sheet"),
            LayerList => None,
        };
        Vec::from_iter(self.readers.iter().filter_map(words)).join(", or ")
    }
}

const fn option(
    name: &'static str,
    value: &'static str,
    readers: &'static [Reader],
    help: &'static str,
) -> OptionSpec {
    OptionSpec { name, value, readers, help }
}

const OF_LAYERS: &[Reader] = &[SheetInput, SaveAs, LayerList];
const OF_INPUTS: &[Reader] = &[SheetInput, SaveAs];
const OF_OUTPUTS: &[Reader] = &[Sheet, SaveAs];

#[rustfmt::skip]
const OPTIONS: &[OptionSpec] = &[
    option("batch", "", &[], "Accepted: no window is ever opened"),
    option("noinapp", "", &[], "Accepted: Steam is never told"),
    option("preview", "", &[], "Prints what would be written, and writes nothing"),
    option("verbose", "", &[], "Says each file that is read or written"),
    option("debug", "", &[], "The same as --verbose"),
    option("save-as", "FILE", &[], "Saves the last sprite; the ending picks the format"),
    option("scale", "FACTOR", &[], "Resizes all the sprites before it"),
    option("palette", "FILE", &[], "Gives the last sprite this palette"),
    option("color-mode", "MODE", &[], "Converts all the sprites before it to rgb, grayscale or indexed"),
    option("dithering-algorithm", "NAME", &[ColorMode], "For indexed: none, ordered or old"),
    option("dithering-matrix", "NAME", &[ColorMode], "bayer8x8, bayer4x4 or bayer2x2"),
    option("oneframe", "", &[Open], "Reads only the first frame of the files after it"),
    option("layer", "NAME", OF_LAYERS, "Only this layer or group, hidden or not; a path is group/layer"),
    option("import-layer", "NAME", OF_LAYERS, "The same as --layer"),
    option("ignore-layer", "NAME", OF_LAYERS, "Leaves this layer or group out"),
    option("all-layers", "", &[Open], "Shows the hidden layers of the files after it"),
    option("tag", "NAME", OF_INPUTS, "Only this tag's frames"),
    option("frame-tag", "NAME", OF_INPUTS, "The same as --tag"),
    option("frame-range", "FROM,TO", OF_INPUTS, "Only these frames, counted from 0 in the sprite or the tag"),
    option("play-subtags", "", &[SaveAs], "An animation follows the directions and repeats of its tags"),
    option("slice", "NAME", &[SaveAs], "Only this slice's area"),
    option("crop", "X,Y,WIDTH,HEIGHT", OF_OUTPUTS, "Only this area"),
    option("split-layers", "", OF_INPUTS, "Each layer has pictures of its own"),
    option("split-tags", "", OF_INPUTS, "Each tag has files, or a row, of its own"),
    option("split-slices", "", &[SaveAs], "Each slice has files of its own"),
    option("split-grid", "", &[SheetInput], "Each cell of the sprite's grid is a frame of the sheet"),
    option("export-tileset", "", &[SheetInput], "The sheet has the tiles of the tilemap layers"),
    option("ignore-empty", "", OF_OUTPUTS, "Leaves blank frames out"),
    option("trim", "", OF_OUTPUTS, "Cuts each frame of a sheet to its art, and saved files to the sprite's"),
    option("trim-sprite", "", OF_OUTPUTS, "Cuts all frames to the art of the whole sprite"),
    option("trim-by-grid", "", OF_OUTPUTS, "Trims to whole cells of the sprite's grid"),
    option("filename-format", "FORMAT", OF_OUTPUTS, "Names frames or saved files, as in {title}-{tag}-{frame001}"),
    option("sheet", "FILE", &[], "Writes all the sprites to one picture"),
    option("data", "FILE", &[], "Writes the sheet's JSON; without a name, it is printed"),
    option("format", "FORM", &[Sheet], "json-hash or json-array"),
    option("sheet-type", "TYPE", &[Sheet], "horizontal, vertical, rows, columns or packed"),
    option("sheet-pack", "", &[Sheet], "The same as --sheet-type packed"),
    option("sheet-width", "PIXELS", &[Sheet], "Fixes the sheet's width"),
    option("sheet-height", "PIXELS", &[Sheet], "Fixes the sheet's height"),
    option("sheet-columns", "COUNT", &[Sheet], "Rows of this many frames"),
    option("sheet-rows", "COUNT", &[Sheet], "Columns of this many frames"),
    option("merge-duplicates", "", &[Sheet], "Equal frames have one rectangle, as they do when packed"),
    option("border-padding", "PIXELS", &[Sheet], "Room around the whole sheet"),
    option("shape-padding", "PIXELS", &[Sheet], "Room between frames"),
    option("inner-padding", "PIXELS", &[Sheet], "Room inside each frame's rectangle"),
    option("extrude", "", &[Sheet], "Repeats each frame's edge once around it"),
    option("tagname-format", "FORMAT", &[Sheet], "Names the tags in the JSON, as in {title}_{tag}"),
    option("list-layers", "", &[Open, Sheet], "Prints the layers, or puts them in the JSON"),
    option("list-layer-hierarchy", "", &[Open, Sheet], "Likewise, with each group's layers under it"),
    option("list-tags", "", &[Open, Sheet], "Prints the tags, or puts them in the JSON"),
    option("list-slices", "", &[Open, Sheet], "Prints the slices, or puts them in the JSON"),
];

const SCRIPTING: [&str; 3] = ["script", "script-param", "shell"];

pub enum Word {
    File(String),
    /// The value of a flag is empty.
    Option(&'static OptionSpec, String),
}

fn command() -> Command {
    let argument = |spec: &OptionSpec| {
        let argument = Arg::new(spec.name).long(spec.name).help(spec.help).action(ArgAction::Append);
        let argument = argument.short(
            ["batch", "preview", "verbose"].contains(&spec.name).then(|| spec.name.as_bytes()[0].into()),
        );
        match spec.value {
            "" => argument.num_args(0).default_missing_value(""),
            value => argument.value_name(value).allow_hyphen_values(true),
        }
    };
    Command::new("pixel-duet")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Reads Aseprite's command line, so that a game's importer or build script can run this program in its place")
        .after_help("Order matters: most options apply to the files after them. pixel-duet --help lists the program's own commands.")
        .override_usage("pixel-duet -b [OPTIONS] [FILES]...")
        .disable_help_flag(true)
        .arg(Arg::new("files").action(ArgAction::Append).hide(true))
        .args(OPTIONS.iter().map(argument))
        .arg(Arg::new("help").long("help").short('?').short_alias('h').action(ArgAction::Help).help("Prints this"))
}

/// Prints the cause, and exits with the code for wrong arguments.
pub fn refuse(cause: impl std::fmt::Display) -> ! {
    command().error(clap::error::ErrorKind::InvalidValue, cause).exit()
}

/// Exits if an option is unknown, or cannot be honoured.
pub fn parse(mut arguments: Vec<OsString>) -> Vec<Word> {
    let mut is_value = false;
    for argument in arguments.iter_mut().skip(1) {
        let text = argument.to_string_lossy().into_owned();
        if std::mem::take(&mut is_value) || !text.starts_with('-') {
            continue;
        }
        let name = text.trim_start_matches('-').split('=').next().unwrap_or_default();
        if SCRIPTING.contains(&name) {
            refuse(format!("--{name} is not supported: Pixel Duet does not run Aseprite's Lua scripts"));
        }
        if let Some(spec) = OPTIONS.iter().find(|spec| spec.name == name) {
            is_value = !spec.value.is_empty() && !text.contains('=');
            // Aseprite takes a long option after one dash too.
            *argument = format!("--{}", text.trim_start_matches('-')).into();
        }
    }
    let matches = command().get_matches_from(arguments);
    let given = |name: &str| {
        let values = matches.get_many::<String>(name).into_iter().flatten().cloned();
        matches.indices_of(name).into_iter().flatten().zip(values)
    };
    let files = given("files").map(|(index, path)| (index, Word::File(path)));
    let options = OPTIONS
        .iter()
        .flat_map(|spec| given(spec.name).map(move |(index, value)| (index, Word::Option(spec, value))));
    let mut words = Vec::from_iter(files.chain(options));
    words.sort_by_key(|(index, _)| *index);
    words.into_iter().map(|(_, word)| word).collect()
}

/// An option's value. Each way of reading it exits if it is wrong, which is before anything is written.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub option: &'a str,
    pub text: &'a str,
}

impl Value<'_> {
    fn refuse(self, wanted: &str) -> ! {
        refuse(format!("--{} takes {wanted}, not {}", self.option, quoted(self.text)))
    }

    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> T {
        let found = choices.iter().find(|(name, _)| *name == self.text).map(|(_, choice)| *choice);
        found.unwrap_or_else(|| {
            self.refuse(&Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(" or "))
        })
    }

    pub fn number(self, range: RangeInclusive<i32>) -> i32 {
        let number = self.text.trim().parse().ok().filter(|number| range.contains(number));
        number.unwrap_or_else(|| {
            self.refuse(&format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn factor(self) -> f64 {
        let factor = self.text.trim().parse().ok().filter(|factor: &f64| factor.is_finite() && *factor > 0.0);
        factor.unwrap_or_else(|| self.refuse("a number above 0"))
    }

    /// Godot's Aseprite Wizard writes them as `'[0, 0]'`, with the quotes.
    fn numbers(self) -> Option<Vec<i32>> {
        self.text
            .split(',')
            .map(|number| number.trim_matches([' ', '\'', '"', '[', ']']).parse().ok())
            .collect()
    }

    pub fn range(self) -> RangeInclusive<usize> {
        match self.numbers().as_deref() {
            Some(&[from, to]) if (0..=to).contains(&from) => from as usize..=to as usize,
            _ => self.refuse("a first and a last frame, such as 0,3"),
        }
    }

    pub fn rectangle(self, max_side: i32) -> Rect {
        let is_side = |length: i32| (1..=max_side).contains(&length);
        let is_near = |at: i32| (-COORDINATE_LIMIT..=COORDINATE_LIMIT).contains(&at);
        match self.numbers().as_deref() {
            Some(&[x, y, width, height]) if is_near(x) && is_near(y) && is_side(width) && is_side(height) => {
                Rect::sized(point(x, y), width, height)
            }
            _ => self.refuse(&format!("x,y,width,height, with sides from 1 to {max_side}")),
        }
    }
}
