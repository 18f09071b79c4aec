//! Making a terrain from its template, keeping its tiles in step with that, and painting with it.

mod brush;
mod template;

pub use brush::{TerrainStroke, as_ground, lay_ground};
pub use template::{NewTerrain, follow_templates, make_terrain, sample_island, starter_template};
