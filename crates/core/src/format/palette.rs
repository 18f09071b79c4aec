//! Palette files: GIMP's `.gpl`, JASC's `.pal`, Adobe's `.ase`, a hex colour a line, and a picture of swatches.

use super::swatch_exchange;
use crate::color::Color;
use crate::document::exchange::Imported;
use crate::document::{Document, Image, MAX_SWATCHES};
use crate::error::{Result, plain, quoted};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use std::collections::HashSet;

const GIMP: &str = "GIMP Palette";
const JASC: &str = "JASC-PAL";
const MAX_BYTES: usize = 1 << 20;

fn all_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r')).map(str::trim)
}

/// The lines that say something, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_comment = |line: &str| [";", "//", "# "].iter().any(|start| line.starts_with(start));
    (1..).zip(all_lines(text)).filter(move |(_, line)| !line.is_empty() && !is_comment(line))
}

fn hex(line: &str) -> Option<Color> {
    let digits =
        line.strip_prefix('#').or(line.strip_prefix("0x")).or(line.strip_prefix("0X")).unwrap_or(line);
    Color::parse(&format!("#{digits}")).filter(|_| digits.len() > 3 || line.starts_with('#'))
}

pub(super) fn looks_like_one(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let known = |line: &str| {
        let is_title = line.eq_ignore_ascii_case(GIMP) || line.eq_ignore_ascii_case(JASC);
        is_title || hex(line).is_some() || decimal(line, 3).is_some()
    };
    bytes.starts_with(swatch_exchange::SIGNATURE) || lines(&start).take(8).any(|(_, line)| known(line))
}

fn decimal(line: &str, channels: usize) -> Option<Color> {
    let numbers: Vec<u8> =
        line.split_whitespace().take(channels).map_while(|word| word.parse().ok()).collect();
    match numbers[..] {
        [red, green, blue] => Some(Color::new([red, green, blue, 255])),
        [red, green, blue, alpha] => Some(Color::new([red, green, blue, alpha])),
        _ => None,
    }
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Color>> {
    ensure!(bytes.len() <= MAX_BYTES, LimitExceeded, "A palette file is at most 1 MiB.");
    within_limits(if bytes.starts_with(swatch_exchange::SIGNATURE) {
        swatch_exchange::decode(bytes)?
    } else {
        decode_text(&String::from_utf8_lossy(super::without_bom(bytes)))?
    })
}

/// Another editor's palette, or a picture's colours in reading order, which is how palette sites lay out a strip.
pub fn of_import(Imported { document, report }: &Imported) -> Result<Vec<Color>> {
    if report.layered && !report.is_reduced {
        return within_limits(document.palette.clone());
    }
    let (mut seen, mut frames) = (HashSet::new(), HashSet::new());
    let stacks =
        document.frame_ids().map(|frame| document.stack(frame)).filter(|stack| frames.insert(stack.id()));
    let pixels = stacks.flat_map(|stack| stack.image(document.bounds).pixels);
    let colors = pixels.filter(|color| !color.is_empty() && seen.insert(*color));
    within_limits(colors.take(MAX_SWATCHES + 1).collect())
}

fn within_limits(colors: Vec<Color>) -> Result<Vec<Color>> {
    ensure!(!colors.is_empty(), UnsupportedFile, "The palette has no colours in it.");
    ensure!(
        colors.len() <= MAX_SWATCHES,
        LimitExceeded,
        "The palette has too many colours; the limit is {MAX_SWATCHES}."
    );
    Ok(colors)
}

/// A line of a `.gpl` file that holds no colour.
fn is_gimp_heading(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["gimp palette", "name:", "columns:", "channels:", "#"].iter().any(|start| line.starts_with(start))
}

fn decode_text(text: &str) -> Result<Vec<Color>> {
    let all: Vec<(usize, &str)> = lines(text).collect();
    let (headings, entries): (Vec<_>, Vec<_>) =
        all.iter().copied().partition(|(_, line)| is_gimp_heading(line));
    // People cut the title off, but only a `.gpl` file starts with a row of numbers.
    let is_gimp = headings.iter().any(|(_, line)| line.eq_ignore_ascii_case(GIMP))
        || entries.first().is_some_and(|(_, line)| decimal(line, 3).is_some());
    let read = |lines: &[(usize, &str)], form: &str, color: &dyn Fn(&str) -> Option<Color>| {
        let read = |(number, line): &(usize, &str)| {
            color(line).ok_or_else(|| {
                error!(UnsupportedFile, "Line {number} of the palette is {}, not {form}.", quoted(line))
            })
        };
        lines.iter().map(read).collect::<Result<Vec<Color>>>()
    };
    let three_numbers = "three numbers from 0 to 255";
    match &all[..] {
        _ if is_gimp => {
            let has_alpha =
                headings.iter().any(|(_, line)| line.replace(' ', "").eq_ignore_ascii_case("channels:rgba"));
            read(&entries, three_numbers, &|line| decimal(line, if has_alpha { 4 } else { 3 }))
        }
        [(_, title), _version, (_, declared), entries @ ..] if title.eq_ignore_ascii_case(JASC) => {
            let declared = declared.parse::<usize>().ok();
            let found = entries.len();
            ensure!(
                declared == Some(found),
                UnsupportedFile,
                "The palette has {found} colours, which is not the count on its third line. It may be cut short."
            );
            read(entries, three_numbers, &|line| decimal(line, 4))
        }
        [(_, title), ..] if title.eq_ignore_ascii_case(JASC) => Ok(Vec::new()),
        _ => {
            // Paint.NET's text palettes put alpha first, and say so in their opening comment.
            let alpha_first = all_lines(text)
                .any(|line| line.starts_with(';') && line.to_ascii_lowercase().contains("paint.net"));
            let reorder = |line: &str| {
                line.split_at_checked(2)
                    .filter(|_| alpha_first && line.len() == 8)
                    .map(|(alpha, rest)| format!("{rest}{alpha}"))
            };
            read(&all, "a hex colour such as ff8800", &|line| hex(reorder(line).as_deref().unwrap_or(line)))
        }
    }
}

pub fn to_gpl(name: &str, colors: &[Color]) -> String {
    let has_alpha = colors.iter().any(|color| color.alpha() != 255);
    let name = plain(name);
    let mut text = format!("{GIMP}\nName: {name}\n{}#\n", if has_alpha { "Channels: RGBA\n" } else { "" });
    for color in colors {
        let channels = color.channels().map(|channel| format!("{channel:3}"));
        text += &format!("{}\t{color}\n", channels[..if has_alpha { 4 } else { 3 }].join(" "));
    }
    text
}

pub fn to_hex(colors: &[Color]) -> String {
    colors.iter().map(|color| color.to_string().replace('#', "") + "\n").collect()
}

/// Alpha is a fourth number, on the lines that need it.
pub fn to_pal(colors: &[Color]) -> String {
    let mut text = format!("{JASC}\r\n0100\r\n{}\r\n", colors.len());
    for color in colors {
        let channels = color.channels().map(|channel| channel.to_string());
        text += &format!("{}\r\n", channels[..if color.alpha() == 255 { 3 } else { 4 }].join(" "));
    }
    text
}

/// A picture with a pixel for each colour.
pub fn to_strip(name: &str, colors: &[Color]) -> Document {
    let bounds = Rect::sized(point(0, 0), colors.len().max(1) as i32, 1);
    let image = Image::from_fn(bounds, |at| colors.get(at.x as usize).copied().unwrap_or_default());
    let mut document = Document::new(name, bounds);
    document.set_cel(document.first_place(), (&image).into());
    document.structure_mut().palette = colors.to_vec();
    document
}
