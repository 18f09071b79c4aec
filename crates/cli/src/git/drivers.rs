//! The commands that git runs to show a change. Git gives up on the whole diff if one fails, so a file that does not open is
//! only said to.

use crate::diff::{lines, open};
use crate::{files, print};
use pixel_duet_core::compare::{Diff, listing};
use pixel_duet_core::error::{Error, plain};
use std::path::{Path, PathBuf};

/// What git gives for the side of a file that was added or removed, on every system.
const NO_FILE: &str = "/dev/null";

#[derive(clap::Args)]
pub struct DriverArguments {
    #[arg(required = true, allow_hyphen_values = true)]
    arguments: Vec<PathBuf>,
}

/// Without the temporary file's path, which differs in every run.
fn cause(error: &Error, path: &Path) -> String {
    error.message.trim_start_matches(&format!("{}: ", path.display())).into()
}

fn text_of(path: &Path) -> String {
    open(path).map(|document| listing(&document)).unwrap_or_else(|error| {
        // The hash makes two such files differ, where they do.
        let hash = xxhash_rust::xxh3::xxh3_64(&files::read(path).unwrap_or_default());
        format!("{} (content {hash:016x})\n", cause(&error, path))
    })
}

/// For `diff.*.textconv`.
pub fn text(DriverArguments { arguments }: &DriverArguments) {
    arguments.iter().for_each(|path| print(&text_of(path)));
}

/// For `diff.*.command`. The arguments are the path, then the file, hash and mode of each side, and for a rename the new path.
/// A file with a conflict has only its path.
pub fn diff(DriverArguments { arguments }: &DriverArguments) {
    let [path, old, _, _, new, _, _, renamed @ ..] = &arguments[..] else {
        return print(&plain(&format!("* Unmerged path {}\n", arguments[0].display())));
    };
    let body = match [old, new]
        .map(|side| (side != NO_FILE).then(|| open(side).map_err(|error| cause(&error, side))))
    {
        [None, _] => format!("added\n{}", text_of(new)),
        [_, None] => "removed\n".into(),
        [Some(Err(cause)), _] => format!("The old version does not open. {cause}\n"),
        [_, Some(Err(cause))] => format!("The new version does not open. {cause}\n"),
        [Some(Ok(old)), Some(Ok(new))] => Some(lines(&Diff::of(&old, &new)))
            .filter(|lines| !lines.is_empty())
            .unwrap_or("the sprite is the same\n".into()),
    };
    let heading =
        format!("diff --git a/{} b/{}\n", path.display(), renamed.first().unwrap_or(path).display());
    print(&plain(&(heading + &String::from_iter(body.lines().map(|line| format!("  {line}\n"))))));
}
