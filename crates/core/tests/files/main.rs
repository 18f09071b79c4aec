//! The file formats and stored forms, against public files and independent decoders.

#[path = "../../../../tests/support/data.rs"]
mod data;
#[path = "../../../../tests/support/facts.rs"]
mod facts;

mod archive;
mod aseprite;
mod checking;
mod conversion;
mod damage;
mod export;
mod frame_reader;
mod generated;
mod gif;
mod in_place;
mod memory;
mod other_formats;
mod packing;
mod palette;
mod path_styles;
mod piskel;
mod png;
mod project;
mod recovery;
mod round_trip;
mod same_sprite;
mod sheets;
mod sprite_faults;
mod stored;
mod support;
mod tiled;
