//! Palette files: GIMP's `.gpl`, JASC's `.pal`, and a hex colour a line.

use crate::color::Color;
use crate::document::MAX_SWATCHES;
use crate::error::{Result, quoted};
use crate::{ensure, error};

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
        line.eq_ignore_ascii_case(GIMP) || line.eq_ignore_ascii_case(JASC) || hex(line).is_some()
    };
    lines(&start).take(8).any(|(_, line)| known(line))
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
    let text = String::from_utf8_lossy(super::without_bom(bytes));
    let all: Vec<(usize, &str)> = lines(&text).collect();
    let read = |lines: &[(usize, &str)], form: &str, color: &dyn Fn(&str) -> Option<Color>| {
        let read = |(number, line): &(usize, &str)| {
            color(line).ok_or_else(|| {
                error!(UnsupportedFile, "Line {number} of the palette is {}, not {form}.", quoted(line))
            })
        };
        lines.iter().map(read).collect::<Result<Vec<Color>>>()
    };
    let three_numbers = "three numbers from 0 to 255";
    let colors = match &all[..] {
        [(_, title), rest @ ..] if title.eq_ignore_ascii_case(GIMP) => {
            let is_setting = |line: &str| {
                ["name:", "columns:", "channels:", "#"]
                    .iter()
                    .any(|start| line.to_ascii_lowercase().starts_with(start))
            };
            let (settings, entries): (Vec<_>, Vec<_>) =
                rest.iter().copied().partition(|(_, line)| is_setting(line));
            let has_alpha =
                settings.iter().any(|(_, line)| line.replace(' ', "").eq_ignore_ascii_case("channels:rgba"));
            read(&entries, three_numbers, &|line| decimal(line, if has_alpha { 4 } else { 3 }))?
        }
        [(_, title), _version, (_, declared), entries @ ..] if title.eq_ignore_ascii_case(JASC) => {
            let (declared, found) = (declared.parse::<usize>().ok(), entries.len());
            ensure!(
                declared == Some(found),
                UnsupportedFile,
                "The palette has {found} colours, which is not the count on its third line. It may be cut short."
            );
            read(entries, three_numbers, &|line| decimal(line, 4))?
        }
        [(_, title), ..] if title.eq_ignore_ascii_case(JASC) => Vec::new(),
        _ => {
            // Paint.NET's text palettes put alpha first, and say so in their opening comment.
            let alpha_first = all_lines(&text)
                .any(|line| line.starts_with(';') && line.to_ascii_lowercase().contains("paint.net"));
            let reorder = |line: &str| {
                line.split_at_checked(2)
                    .filter(|_| alpha_first && line.len() == 8)
                    .map(|(alpha, rest)| format!("{rest}{alpha}"))
            };
            read(&all, "a hex colour such as ff8800", &|line| hex(reorder(line).as_deref().unwrap_or(line)))?
        }
    };
    ensure!(!colors.is_empty(), UnsupportedFile, "The palette has no colours in it.");
    ensure!(
        colors.len() <= MAX_SWATCHES,
        LimitExceeded,
        "The palette has {} colours; the limit is {MAX_SWATCHES}.",
        colors.len()
    );
    Ok(colors)
}

pub fn to_gpl(name: &str, colors: &[Color]) -> String {
    let has_alpha = colors.iter().any(|color| color.alpha() != 255);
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
