//! The rule `frames`.

use super::{Checker, Finding, Level, Rule};
use crate::document::{Cel, Direction, Tag};
use crate::error::quoted;
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// How many empty or repeated frames can be slips.
const FEW: usize = 2;
/// A loop jumps if its seam changes this many times more pixels than any other step.
const JUMP: f64 = 2.0;
const SHORTEST_LOOP: usize = 4;
/// Artists seldom set a tag's repeats, so its name is what says that it plays once.
const PLAYED_ONCE: [&str; 24] = [
    "attack", "atk", "hit", "hurt", "damage", "die", "dea", "dying", "jump", "land", "fall", "shoot", "cast",
    "open", "close", "explo", "spawn", "appear", "start", "end", "turn", "dash", "intro", "break",
];

fn is_loop(tag: &Tag) -> bool {
    let name = tag.name.to_lowercase();
    let goes_back = !matches!(tag.direction, Direction::Forward | Direction::Reverse);
    tag.repeat == 0 && !goes_back && !PLAYED_ONCE.iter().any(|word| name.contains(word))
}

impl Checker<'_> {
    pub(super) fn frames(&self) -> Vec<Finding> {
        let document = self.document;
        let mut flattened = HashMap::new();
        let flat = |(_, frame)| {
            let stack = document.stack(frame);
            flattened.entry(stack.id()).or_insert_with(|| stack.flatten(document.bounds)).clone()
        };
        let frames: Vec<Cel> = self.frames_looked_at().map(flat).collect();
        if frames.iter().all(Cel::is_empty) {
            return Vec::new();
        }
        let hint =
            |index: usize, text: String| Finding::new(Rule::Frames, Level::Hint, text).at(index, None, None);
        let is_repeat = |index: &usize| {
            let starts_run = document.tags.iter().any(|tag| tag.first == *index || tag.last + 1 == *index);
            !starts_run && !frames[*index].is_empty() && frames[*index] == frames[index - 1]
        };
        let empty = (0..frames.len()).filter(|index| frames[*index].is_empty());
        let empty = Vec::from_iter(empty.map(|index| hint(index, "the frame is empty".into())));
        let repeated = (1..frames.len()).filter(is_repeat);
        let repeated =
            Vec::from_iter(repeated.map(|index| hint(index, format!("it is the same as frame {index}"))));
        let rare =
            [empty, repeated].into_iter().filter(|found| found.len() <= FEW || self.is_strict(Rule::Frames));

        let tagged = document
            .tags
            .iter()
            .filter(|tag| is_loop(tag))
            .map(|tag| (format!("tag {}", quoted(&tag.name)), tag.frames()));
        let whole = document.tags.is_empty().then(|| ("the animation".to_owned(), 0..=frames.len() - 1));
        let jump = |(name, run): (String, RangeInclusive<usize>)| {
            let cels = frames.get(run.clone()).filter(|cels| cels.len() >= SHORTEST_LOOP)?;
            let most = cels
                .windows(2)
                .map(|pair| pair[0].difference(&pair[1]).count())
                .max()
                .filter(|most| *most > 0)?;
            let seam = cels[cels.len() - 1].difference(&cels[0]).count();
            let text = format!(
                "{name} jumps as it loops: {seam} pixels change there, and at most {most} in any other step"
            );
            (seam as f64 > most as f64 * JUMP).then(|| hint(*run.end(), text))
        };
        rare.flatten().chain(tagged.chain(whole).filter_map(jump)).collect()
    }
}
