//! Parses the `ops` field of `draw_pixel_art`, such as `c #f00;line 0 0 7 7`, into paint ops.

use super::rows::KeyColors;
use crate::agent::input::{coordinate, whole};
use crate::color::{Adjustment, Color};
use crate::edit::{Filter, Ink, PaintOp};
use crate::error::{Error, Result, quoted};
use crate::geometry::{Point, Rect, point};
use crate::raster::{Alignment, Brush, Edge, Font, Gradient, Lettering, Pattern, Shape};
use crate::{ensure, error};

const MAX_OPS: usize = 2000;
const MAX_POINTS: usize = 65_536;
/// In a ramp or a gradient.
const MAX_COLORS: usize = 256;
/// More than any call within the other limits needs.
const MAX_BYTES: usize = 2 << 20;

const USAGE: [(&str, &str); 18] = [
    ("c", "C"),
    ("px", "x y [x y …]"),
    ("line", "x0 y0 x1 y1"),
    ("path", "x y x y […]"),
    ("curve", "x0 y0 cx cy x1 y1"),
    ("rect", "x0 y0 x1 y1 [f]"),
    ("ellipse", "x0 y0 x1 y1 [f]"),
    ("poly", "x y x y x y […] [f]"),
    ("bucket", "x y"),
    ("recolor", "A B [A B …] [x0 y0 x1 y1]"),
    (
        "fill",
        "x0 y0 x1 y1 checker A B [size] | dither A B [percent] | gradient A B [C …] [horizontal] | radial A B [C …] (for one colour use rect … f)",
    ),
    ("outline", "[x0 y0 x1 y1] [inside] [corners] (set its colour first with c)"),
    ("shadow", "dx dy [x0 y0 x1 y1] (set its colour first with c)"),
    ("bevel", "A B [x0 y0 x1 y1]"),
    ("shade", "A B [C …] [x0 y0 x1 y1]"),
    ("text", "x y \"STRING\" [scale] [center|right]"),
    ("font", "NAME [spacing]"),
    ("only", "C | painted | all"),
];

/// A mark, and how to name its op to the agent.
pub struct DrawOp {
    pub mark: PaintOp,
    pub label: String,
}

#[derive(Debug, PartialEq)]
enum Word<'a> {
    Bare(&'a str),
    Quoted(String),
}

/// Splits a line into ops, and each op into words.
fn split(line: &str) -> Result<Vec<Vec<Word<'_>>>> {
    let (mut ops, mut words) = (Vec::new(), Vec::new());
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        if first == '"' {
            let mut text = String::new();
            let mut characters = rest[1..].char_indices();
            taken = loop {
                match characters.next() {
                    Some((end, '"')) => break end + 2,
                    Some((_, '\\')) => text.extend(
                        characters.next().map(|(_, escaped)| if escaped == 'n' { '\n' } else { escaped }),
                    ),
                    Some((_, character)) => text.push(character),
                    None => {
                        return Err(error!(
                            InvalidInput,
                            "the quote at {} is not closed.",
                            quoted(&rest[1..])
                        ));
                    }
                }
            };
            words.push(Word::Quoted(text));
        } else if first == ';' || first == '\n' {
            ops.extend((!words.is_empty()).then(|| std::mem::take(&mut words)));
        } else if !first.is_whitespace() {
            taken = rest
                .find(|character: char| character == ';' || character.is_whitespace())
                .unwrap_or(rest.len());
            // A comma between numbers cannot be misread; alone it may be a palette key.
            let parts = rest[..taken].split(|character| character == ',' && taken > 1);
            words.extend(parts.filter(|part| !part.is_empty()).map(Word::Bare));
        }
        rest = &rest[taken..];
    }
    ops.extend((!words.is_empty()).then_some(words));
    Ok(ops)
}

pub fn parse(lines: &[&str], palette: &KeyColors) -> Result<Vec<DrawOp>> {
    ensure!(
        lines.iter().map(|line| line.len()).sum::<usize>() <= MAX_BYTES,
        LimitExceeded,
        "ops: over 2 MiB. Split the call."
    );
    let mut parser = Parser { palette, pen: Color::BLACK, lettering: Lettering::default(), points: 0 };
    let mut parsed = Vec::new();
    let mut number = 0;
    for line in lines {
        for words in split(line).map_err(|error| error.within("ops"))? {
            number += 1;
            ensure!(number <= MAX_OPS, LimitExceeded, "ops: at most {MAX_OPS} in a call. Split it up.");
            let name = match &words[0] {
                Word::Bare(name) => name.to_ascii_lowercase(),
                Word::Quoted(text) => quoted(text),
            };
            let Some((name, usage)) = USAGE.into_iter().find(|(known, _)| *known == name) else {
                let names = USAGE.map(|(name, _)| name).join(", ");
                return Err(error!(
                    InvalidInput,
                    "op {number}: there is no op {}. The ops are {names}; read_canvas help:true has the grammar.",
                    quoted(&name)
                ));
            };
            let label = format!("op {number} ({name})");
            let marks = parser.marks(name, &words[1..]).map_err(|error| {
                Error::new(error.code, format!("{label}: {} Write: {name} {usage}", error.message))
            })?;
            parsed.extend(marks.into_iter().map(|mark| DrawOp { mark, label: label.clone() }));
        }
    }
    Ok(parsed)
}

struct Parser<'a> {
    palette: &'a KeyColors,
    pen: Color,
    lettering: Lettering,
    points: usize,
}

fn bare<'a>(word: &Word<'a>) -> Result<&'a str> {
    match word {
        Word::Bare(word) => Ok(word),
        Word::Quoted(text) => Err(error!(InvalidInput, "{} should not be in quotes.", quoted(text))),
    }
}

fn number(word: &Word) -> Result<i64> {
    let word = bare(word)?;
    // "3.0" and "1e2" count as they do in a field.
    let number = word.parse().ok().or_else(|| whole(&serde_json::from_str(word).ok()?));
    number.ok_or_else(|| error!(InvalidInput, "{} is not a whole number.", quoted(word)))
}

/// Takes a trailing keyword off, if it is there.
fn keyword<'a, 'b>(words: &'a [Word<'b>], names: &[&str]) -> (&'a [Word<'b>], bool) {
    match words {
        [rest @ .., Word::Bare(last)] if names.iter().any(|name| last.eq_ignore_ascii_case(name)) => {
            (rest, true)
        }
        _ => (words, false),
    }
}

fn optional_number(words: &[Word], default: i64) -> Result<i64> {
    match words {
        [] => Ok(default),
        [word] => number(word),
        _ => Err(error!(InvalidInput, "too many words.")),
    }
}

impl Parser<'_> {
    fn color(&self, word: &Word) -> Result<Color> {
        let word = bare(word)?;
        let keyed = word.parse().ok().and_then(|key: char| self.palette.get(&key).copied());
        let color = keyed.or(Color::parse(word)).or((word == "-").then_some(Color::EMPTY));
        color.ok_or_else(|| {
            error!(InvalidInput, "{} is not a key of this call's palette, a #colour or -.", quoted(word))
        })
    }

    fn points(&mut self, words: &[Word], least: usize, most: usize) -> Result<Vec<Point>> {
        self.points += words.len() / 2;
        ensure!(self.points <= MAX_POINTS, LimitExceeded, "at most {MAX_POINTS} points in a call.");
        let numbers = words.iter().map(|word| coordinate(number(word)?)).collect::<Result<Vec<i32>>>()?;
        let (pairs, odd) = numbers.as_chunks::<2>();
        ensure!(
            odd.is_empty() && (least..=most).contains(&pairs.len()),
            InvalidInput,
            "wrong count of numbers ({}).",
            numbers.len()
        );
        Ok(pairs.iter().map(|[x, y]| point(*x, *y)).collect())
    }

    fn rect(&mut self, words: &[Word]) -> Result<Rect> {
        let corners = self.points(words, 2, 2)?;
        Ok(Rect::between(corners[0], corners[1]))
    }

    fn region(&mut self, words: &[Word]) -> Result<Option<Rect>> {
        (!words.is_empty()).then(|| self.rect(words)).transpose()
    }

    fn colors(&self, words: &[Word]) -> Result<Vec<Color>> {
        words.iter().map(|word| self.color(word)).collect()
    }

    fn ramp(colors: Vec<Color>) -> Result<Vec<Color>> {
        ensure!(colors.len() >= 2, InvalidInput, "it takes two colours or more.");
        ensure!(colors.len() <= MAX_COLORS, LimitExceeded, "it takes at most {MAX_COLORS} colours.");
        Ok(colors)
    }

    fn marks(&mut self, name: &str, words: &[Word]) -> Result<Vec<PaintOp>> {
        let ink = Ink::Solid(self.pen);
        Ok(match (name, words) {
            ("outline", _) => vec![self.outline(words)?],
            ("shadow", [_, _, corners @ ..]) => {
                let edge = Edge::Shadow(self.points(&words[..2], 1, 1)?[0]);
                vec![PaintOp::Trace { edge, region: self.region(corners)?, ink }]
            }
            ("bevel", [light, dark, corners @ ..]) => {
                PaintOp::bevel([self.color(light)?, self.color(dark)?], self.region(corners)?).into()
            }
            ("shade", _) => {
                let (colors, region) = self.colors_and_region(words)?;
                vec![PaintOp::Adjust { adjustment: Adjustment::along(&Self::ramp(colors)?).into(), region }]
            }
            ("font", [font, spacing @ ..]) => {
                self.font(bare(font)?, optional_number(spacing, 0)?).map(|()| Vec::new())?
            }
            _ => Vec::from_iter(self.op(name, words)?),
        })
    }

    /// Its options may come before or after the region.
    fn outline(&mut self, words: &[Word]) -> Result<PaintOp> {
        let is =
            |word: &Word, name: &str| matches!(word, Word::Bare(word) if word.eq_ignore_ascii_case(name));
        let is_option = |word: &&Word| ["inside", "outside", "corners"].iter().any(|name| is(word, name));
        let numbers = &words[words.iter().take_while(is_option).count()..];
        let region =
            self.region(&numbers[..numbers.len() - numbers.iter().rev().take_while(is_option).count()])?;
        let [inside, corners] = ["inside", "corners"].map(|name| words.iter().any(|word| is(word, name)));
        let edge = if inside { Edge::Inside { corners } } else { Edge::Outside { corners } };
        Ok(PaintOp::Trace { edge, region, ink: Ink::Solid(self.pen) })
    }

    fn font(&mut self, name: &str, spacing: i64) -> Result<()> {
        let known = Font::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        let index = known.ok_or_else(|| {
            error!(
                InvalidInput,
                "there is no font {}. The fonts are {}.",
                quoted(name),
                Font::NAMES.join(", ")
            )
        })?;
        let spacing = coordinate(spacing)?;
        let (least, most) = Lettering::SPACINGS.into_inner();
        ensure!(Lettering::SPACINGS.contains(&spacing), InvalidInput, "spacing is {least} to {most}.");
        self.lettering = Lettering { font: Font::ALL[index], spacing, ..self.lettering };
        Ok(())
    }

    fn op(&mut self, name: &str, words: &[Word]) -> Result<Option<PaintOp>> {
        let ink = Ink::Solid(self.pen);
        let (corners, filled) = keyword(words, &["f"]);
        let path = |points| Shape::Path { points, brush: Brush::PIXEL, pixel_perfect: false };
        let shape = match (name, words) {
            ("c", [color]) => {
                self.pen = self.color(color)?;
                return Ok(None);
            }
            ("px", _) => crate::geometry::Mask::of_points(self.points(words, 1, MAX_POINTS)?).into(),
            ("line", _) => path(self.points(words, 2, 2)?),
            ("path", _) => path(self.points(words, 2, MAX_POINTS)?),
            ("curve", _) => {
                self.points(words, 3, 3).map(|points| Shape::Curve([points[0], points[1], points[2]]))?
            }
            ("rect", _) => Shape::Rectangle { rect: self.rect(corners)?, filled },
            ("ellipse", _) => Shape::Ellipse { rect: self.rect(corners)?, filled },
            ("poly", _) => Shape::Polygon { points: self.points(corners, 3, MAX_POINTS)?, filled },
            ("text", [_, _, Word::Quoted(text), options @ ..]) => self.text(&words[..2], text, options)?,
            ("bucket", _) => {
                return Ok(Some(PaintOp::Fill {
                    seed: self.points(words, 1, 1)?[0],
                    contiguous: true,
                    each_side: false,
                    ink,
                }));
            }
            ("recolor", _) => return self.recolor(words).map(Some),
            ("fill", [_, _, _, _, _, _, _, ..]) => return self.fill(words).map(Some),
            ("only", [_]) if keyword(words, &["all"]).1 => return Ok(Some(PaintOp::Only(Filter::All))),
            ("only", [_]) if keyword(words, &["painted"]).1 => {
                return Ok(Some(PaintOp::Only(Filter::Painted)));
            }
            ("only", [color]) => return Ok(Some(PaintOp::Only(Filter::Color(self.color(color)?)))),
            _ => return Err(error!(InvalidInput, "the words do not fit its form.")),
        };
        Ok(Some(PaintOp::Draw(shape, ink)))
    }

    fn text(&mut self, place: &[Word], text: &str, options: &[Word]) -> Result<Shape> {
        let (options, alignment) =
            match (keyword(options, &["center", "centre"]), keyword(options, &["right"])) {
                ((rest, true), _) => (rest, Alignment::Centre),
                (_, (rest, true)) => (rest, Alignment::Right),
                _ => (keyword(options, &["left"]).0, Alignment::Left),
            };
        let scale = optional_number(options, 1)?;
        ensure!(scale >= 1, InvalidInput, "scale is at least 1.");
        ensure!(
            scale <= Lettering::MAX_SCALE.into(),
            LimitExceeded,
            "scale is at most {}.",
            Lettering::MAX_SCALE
        );
        Lettering::check(text)?;
        let lettering = Lettering { scale: scale as i32, alignment, ..self.lettering };
        Ok(Shape::Text { at: self.points(place, 1, 1)?[0], text: text.into(), lettering })
    }

    fn colors_and_region(&mut self, words: &[Word]) -> Result<(Vec<Color>, Option<Rect>)> {
        let (colors, corners) = words.split_at(words.len().saturating_sub(4));
        let has_region = colors.len() >= 2 && corners.iter().all(|word| number(word).is_ok());
        let ambiguous = has_region && corners.iter().all(|word| self.color(word).is_ok());
        ensure!(
            !ambiguous,
            InvalidInput,
            "the last four words could be digit keys or a region. Use #colours or letter keys."
        );
        let (colors, region) = if has_region { (colors, Some(self.rect(corners)?)) } else { (words, None) };
        Ok((self.colors(colors)?, region))
    }

    fn recolor(&mut self, words: &[Word]) -> Result<PaintOp> {
        let (colors, region) = self.colors_and_region(words)?;
        let (pairs, odd) = colors.as_chunks::<2>();
        ensure!(!pairs.is_empty() && odd.is_empty(), InvalidInput, "colours come in pairs.");
        Ok(PaintOp::Recolor { pairs: pairs.iter().map(|[from, to]| (*from, *to)).collect(), region })
    }

    fn fill(&mut self, words: &[Word]) -> Result<PaintOp> {
        let rect = self.rect(&words[..4])?;
        let options = &words[7..];
        let filled = |ink| Ok(PaintOp::Draw(Shape::Rectangle { rect, filled: true }, ink));
        let pattern = match bare(&words[4])?.to_ascii_lowercase().as_str() {
            "checker" => {
                let size = coordinate(optional_number(options, 1)?)?;
                ensure!(size >= 1, InvalidInput, "size is at least 1.");
                Pattern::Checker { size }
            }
            "dither" => {
                let percent = optional_number(options, 50)?;
                ensure!((0..=100).contains(&percent), InvalidInput, "percent is 0 to 100.");
                Pattern::Dither { percent: percent as i32 }
            }
            "gradient" => {
                let (rest, horizontal) = self.direction(options);
                let stops = Self::ramp(self.colors(&words[5..7 + rest.len()])?)?;
                let end =
                    if horizontal { point(rect.right, rect.top) } else { point(rect.left, rect.bottom) };
                return filled(Ink::Gradient(Gradient::between(rect.origin(), end, stops, false)));
            }
            "radial" => {
                return filled(Ink::Gradient(Gradient::within(rect, Self::ramp(self.colors(&words[5..])?)?)));
            }
            other => return Err(error!(InvalidInput, "there is no pattern {}.", quoted(other))),
        };
        filled(Ink::Pattern(pattern, self.color(&words[5])?, self.color(&words[6])?))
    }

    /// The words before a gradient's direction, and whether that is horizontal. The short forms `h` and `v` are colours
    /// where they are keys of the palette.
    fn direction<'a, 'b>(&self, words: &'a [Word<'b>]) -> (&'a [Word<'b>], bool) {
        if matches!(words.last(), Some(last) if self.color(last).is_ok()) {
            return (words, false);
        }
        match keyword(words, &["horizontal", "h"]) {
            (rest, true) => (rest, true),
            _ => (keyword(words, &["vertical", "v"]).0, false),
        }
    }
}
