//! The pure core, driven as an agent and a person drive it.

#[path = "../../../../tests/support/data.rs"]
mod data;
mod person;
mod seeded;
mod slicer;
mod studio;

mod artist_calls;
mod artist_hands;
mod artist_layers;
mod carrying_through;
mod cells;
mod documents;
mod drawing;
mod every_command;
mod files;
mod generator;
mod generator_properties;
mod gestures;
mod habits;
mod history;
mod input;
mod large_previews;
mod levels;
mod limits;
mod masks;
mod motion;
mod peers;
mod pointing;
mod properties;
mod reading;
mod refusals;
mod results;
mod selection;
mod shapes;
mod sharing;
mod sprite_calls;
mod sprite_hands;
mod terrain;
mod transforms;
mod unasked;
mod variants;
mod vectors;
