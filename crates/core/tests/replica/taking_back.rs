//! Taking a step back gives the picture that there would be had that step never written. A naive model
//! replays the steps that stand, while two tabs take turns and reload.

use crate::dice::{COLORS, Dice, filling, for_seeds};
use crate::host::World;
use crate::tab::{Tab, adding_frame};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::edit::change::ChangeId;
use pixel_duet_core::edit::{Actor, Command, HistoryBudget, LayerSettings, Request, StructureEdit};
use pixel_duet_core::geometry::{Point, Rect};
use std::collections::BTreeMap;

const CANVAS: Rect = Rect { left: -4, top: -4, right: 4, bottom: 4 };

/// Layers and frames are alike here: something with an id and one number, its opacity or duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Thing {
    Layer(u64),
    Frame(u64),
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Fill(Place, Rect, Color),
    Add(Thing, u16),
    Remove(Thing),
    Set(Thing, u16),
    /// Made the step at this index stand, or not.
    Flip(usize, bool),
}

#[derive(Debug)]
struct Step {
    id: ChangeId,
    operation: Operation,
    stands: bool,
    /// Its layer or frame is there whatever `stands` says, for the sake of later painting.
    is_pinned: bool,
}

#[derive(Debug, Default, PartialEq)]
struct Picture {
    things: BTreeMap<Thing, u16>,
    pixels: BTreeMap<(Place, Point), Color>,
}

fn homes(place: Place) -> [Thing; 2] {
    [Thing::Layer(place.layer.0), Thing::Frame(place.frame.0)]
}

impl Picture {
    fn of(document: &Document) -> Self {
        let layers = document.layers.iter().map(|layer| (Thing::Layer(layer.id.0), layer.opacity.into()));
        let frames = document.frames.iter().map(|frame| (Thing::Frame(frame.id.0), frame.duration));
        let pixels = document
            .cels()
            .flat_map(|(place, cel)| CANVAS.points().map(move |at| ((place, at), cel.pixel(at))));
        Self {
            things: layers.chain(frames).collect(),
            pixels: pixels.filter(|(_, color)| !color.is_empty()).collect(),
        }
    }
}

#[derive(Default)]
struct Model {
    steps: Vec<Step>,
    undo: [Vec<usize>; 2],
    redo: [Vec<usize>; 2],
}

impl Model {
    fn picture(&self) -> Picture {
        let (mut picture, mut gone) = (Picture::of(&Document::new("Art", CANVAS)), Vec::new());
        for Step { operation, stands, is_pinned, .. } in &self.steps {
            match *operation {
                Operation::Fill(place, region, color) if *stands => {
                    picture.pixels.extend(region.points().map(|at| ((place, at), color)))
                }
                Operation::Add(thing, number) if *stands || *is_pinned => {
                    picture.things.extend([(thing, number)])
                }
                Operation::Remove(thing) if *stands && !is_pinned => gone.push(thing),
                Operation::Set(thing, number) if *stands => {
                    picture.things.extend(picture.things.contains_key(&thing).then_some((thing, number)))
                }
                _ => {}
            }
        }
        picture.things.retain(|thing, _| !gone.contains(thing));
        picture.pixels.retain(|(place, _), color| {
            !color.is_empty() && homes(*place).iter().all(|home| picture.things.contains_key(home))
        });
        picture
    }

    /// A step that the tab has forgotten stays as it is.
    fn flip(&mut self, index: usize, stands: bool, tab: &Tab) {
        let before = self.picture();
        let is_drawn_on = |thing: Thing| {
            self.steps[index..].iter().filter(|step| step.stands).any(|step| {
                matches!(step.operation, Operation::Fill(place, _, color)
                    if !color.is_empty() && homes(place).contains(&thing) && before.pixels.keys().any(|(held, _)| *held == place))
            })
        };
        let is_pinned = match self.steps[index].operation {
            Operation::Add(thing, _) => !stands && is_drawn_on(thing),
            Operation::Remove(thing) => stands && is_drawn_on(thing),
            _ => false,
        };
        if tab.editor.history().step(self.steps[index].id).is_some() {
            (self.steps[index].stands, self.steps[index].is_pinned) = (stands, is_pinned);
        }
        if let Operation::Flip(target, to) = self.steps[index].operation {
            self.flip(target, to == stands, tab);
        }
    }

    fn history_move(&mut self, tab: &mut Tab, client_id: usize, redoes: bool, count: usize) {
        for stack in [&mut self.undo[client_id], &mut self.redo[client_id]] {
            stack.retain(|index| tab.editor.history().step(self.steps[*index].id).is_some());
        }
        for _ in 0..count.min(if redoes { self.redo[client_id].len() } else { self.undo[client_id].len() }) {
            let (from, to) =
                if redoes { (&mut self.redo, &mut self.undo) } else { (&mut self.undo, &mut self.redo) };
            let index = from[client_id].pop().unwrap();
            to[client_id].push(index);
            self.flip(index, redoes, tab);
        }
        tab.does(if redoes { Command::Redo(count) } else { Command::Undo(count) });
    }

    fn step(&mut self, tab: &mut Tab, client_id: usize, dice: &Dice) {
        let before = tab.document().clone();
        let (place, region, color, number) =
            (dice.place(&before), dice.region(), *dice.pick(&COLORS), 1 + dice.below(200) as u16);
        let ([layer, frame], target) = (homes(place), dice.below(self.steps.len() + 1));
        let known = self.steps.get(target).filter(|step| tab.editor.history().step(step.id).is_some());
        let opacity = LayerSettings { opacity: Some(number as u8), ..LayerSettings::default() };
        let arranging = |structure_edit, operation| (Command::Arrange(structure_edit), operation);
        let (command, mut operation) = match (dice.below(16), known) {
            (0, _) => arranging(
                StructureEdit::AddLayer {
                    settings: opacity,
                    content: Default::default(),
                    parent: None,
                    to: dice.below(3),
                },
                Operation::Add(layer, 0),
            ),
            (1, _) => arranging(adding_frame(&before), Operation::Add(frame, 0)),
            // The first of each stays, so that no removal is ever skipped.
            (2, _) if place.layer.0 != 1 => {
                arranging(StructureEdit::RemoveLayer(place.layer), Operation::Remove(layer))
            }
            (3, _) if place.frame.0 != 1 => {
                arranging(StructureEdit::RemoveFrames(vec![place.frame]), Operation::Remove(frame))
            }
            (4, _) => arranging(StructureEdit::SetLayer(place.layer, opacity), Operation::Set(layer, number)),
            (5, _) => arranging(
                StructureEdit::SetDuration(vec![place.frame], number),
                Operation::Set(frame, number),
            ),
            (6..10, Some(step)) => {
                let (id, stands) = (step.id, step.stands);
                self.flip(target, !stands, tab);
                (
                    if stands { Command::Revert(id) } else { Command::BringBack(id) },
                    Operation::Flip(target, !stands),
                )
            }
            _ => (filling(place, region, color), Operation::Fill(place, region, color)),
        };
        if tab
            .request(&Request::new(command, *dice.pick(&[Actor::Person, Actor::Agent]), "step"))
            .unwrap()
            .is_change
        {
            if let Operation::Add(..) = operation {
                let old = Picture::of(&before).things;
                let (thing, number) = Picture::of(tab.document())
                    .things
                    .into_iter()
                    .find(|(thing, _)| !old.contains_key(thing))
                    .unwrap();
                operation = Operation::Add(thing, number);
            }
            self.redo[client_id].clear();
            self.undo[client_id].push(self.steps.len());
            self.steps.push(Step {
                id: tab.editor.unsaved().next_back().unwrap().id,
                operation,
                stands: true,
                is_pinned: false,
            });
        }
    }
}

#[test]
fn the_picture_is_always_that_of_the_steps_that_stand() {
    for_seeds(200, |dice| {
        let budget = HistoryBudget { steps: *dice.pick(&[8, 1000]), ..HistoryBudget::default() };
        let (world, blank, mut model) = (World::new(dice), Document::new("Art", CANVAS), Model::default());
        let (dice, open) =
            (&world.dice, |client_id: usize| Tab::opening(&world, client_id as u64, &blank, budget));
        let mut tabs = [0, 1].map(open);
        for turn in 0..60 {
            let client_id = usize::from(dice.one_in(3));
            if dice.one_in(15) {
                tabs[client_id] = open(client_id);
            }
            let tab = tabs[client_id].sync();
            match dice.below(6) {
                0 => model.history_move(tab, client_id, dice.one_in(2), 1 + dice.below(3)),
                _ => model.step(tab, client_id, dice),
            }
            assert_eq!(
                Picture::of(tab.settle().document()),
                model.picture(),
                "turn {turn} after {:?}",
                model.steps
            );
        }
    });
}

#[test]
fn later_work_in_the_same_colour_stays_even_where_it_changed_nothing() {
    for (line, left) in [([1, 3], ".rrr"), ([1, 1], ".r..")] {
        let (_, mut tab) = Tab::first();
        assert_eq!(tab.agent_fills([0, 2], 'r').fills(line, 'r').reverts(0).shows(), left);
    }
    let (_, mut tab) = Tab::first();
    assert_eq!(
        tab.fills([0, 2], 'r').fills([1, 1], 'r').editor.revision(),
        1,
        "over the person's own it is no step"
    );
}

#[test]
fn a_step_that_was_reverted_under_another_does_not_come_back_with_that_ones_revert() {
    let (_, mut tab) = Tab::first();
    assert_eq!(tab.agent_fills([0, 2], 'r').agent_fills([0, 3], 'b').reverts(0).shows(), "bbbb");
    assert_eq!(tab.reverts(1).shows(), "....");
}

#[test]
fn a_removed_layer_returns_with_its_art_in_its_place_whatever_followed() {
    let (_, mut tab) = Tab::first();
    tab.fills([0, 1], 'r').arranges(crate::tab::adding_layer("Top")).fills([1, 1], 'b');
    let bottom = tab.place(0, 0).layer;
    tab.arranges(StructureEdit::RemoveLayer(bottom))
        .fills([3, 3], 'k')
        .arranges(StructureEdit::Rename("Later".into()));
    assert_eq!((tab.reverts(3).shows().as_str(), tab.place(0, 0).layer), ("rb.k", bottom));
}
