//! What `pixel-duet.toml` holds a folder's art to.

use super::build::colors_of;
use super::{Build, BuildMode, find_matches, read, read_config, resolve};
use crate::check::CheckRules;
use crate::color::Color;
use crate::error::Result;
use crate::format::paths::at;
use crate::project::{CONFIG_FILE, CheckTable, Config, Glob};
use crate::workspace::{Codecs, Files};

/// The colours of the palette that it names, if it names one.
pub(super) async fn palette_of(
    config: &Config,
    files: &dyn Files,
    codecs: &dyn Codecs,
) -> Result<Option<Vec<Color>>> {
    let Some(given) = &config.palette else { return Ok(None) };
    let colors = async {
        let path = resolve(files, given)?;
        colors_of(codecs, &read(files, &path).await?).await.map_err(at(&path))
    };
    colors.await.map(Some).map_err(|error| error.within(&format!("{CONFIG_FILE}: palette")))
}

pub struct ProjectChecks {
    palette: Vec<Color>,
    tables: Vec<CheckTable>,
}

impl ProjectChecks {
    pub async fn load(files: &dyn Files, codecs: &dyn Codecs) -> Result<Self> {
        let config = read_config(files).await?;
        Ok(Self {
            palette: palette_of(&config, files, codecs).await?.unwrap_or_default(),
            tables: config.checks,
        })
    }

    pub fn rules_for(&self, path: &str) -> CheckRules {
        let mut rules = CheckRules { palette: self.palette.clone(), ..CheckRules::default() };
        self.tables
            .iter()
            .filter(|table| table.files.matches(path))
            .for_each(|table| table.apply(&mut rules));
        rules
    }
}

/// The art that a glob matches, less what export rules make.
pub async fn find_sources(files: &dyn Files, codecs: &dyn Codecs, glob: &Glob) -> Result<Vec<String>> {
    let is_output = Build::plan(files, codecs, None, BuildMode::Check, None).await.output_test();
    Ok(find_matches(files, glob).await?.into_iter().filter(|path| !is_output(path)).collect())
}
