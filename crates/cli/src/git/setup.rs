//! `pixel-duet git-setup` makes a repository's git use our diff and merge for its sprites.

use super::{git, text_from_git};
use crate::{files, outputs};
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use std::path::{Path, PathBuf};

const DRIVER: &str = "pixel-duet";
/// Git's patterns mind letter case.
const PATTERNS: [&str; 6] = ["*.aseprite", "*.ASEPRITE", "*.ase", "*.ASE", "*.png", "*.PNG"];

pub fn top_folder() -> Result<PathBuf> {
    let top = text_from_git(".".as_ref(), &["rev-parse", "--show-toplevel"])
        .map_err(|error| error!(NotFound, "this folder is not in a git repository. {}", error.message))?;
    Ok(top.trim_end_matches(['\r', '\n']).into())
}

pub fn attributes() -> [String; PATTERNS.len()] {
    PATTERNS.map(|pattern| format!("{pattern} diff={DRIVER} merge={DRIVER} -text"))
}

pub fn set_up(top: &Path) -> Result<()> {
    let (has_new_attributes, has_new_config) = (write_attributes(top)?, write_config(top)?);
    if has_new_attributes {
        println!(
            "Wrote .gitattributes. Commit it, and have everyone run pixel-duet git-setup in their own clone."
        );
    }
    println!(
        "{}",
        if has_new_config {
            "This clone's git now diffs and merges sprites."
        } else {
            "This clone's git was set up already."
        }
    );
    warn_of_overrides(top)
}

fn write_attributes(top: &Path) -> Result<bool> {
    let path = top.join(".gitattributes");
    let old = if path.exists() { files::read(&path)? } else { Vec::new() };
    let new = with_our_lines(&old);
    if new != old {
        outputs::write(&path, &new)?;
    }
    Ok(new != old)
}

/// The last line that matches a file wins, so ours go after any other that names a driver, as those of Git LFS do.
fn with_our_lines(old: &[u8]) -> Vec<u8> {
    let ours = attributes();
    let lines = Vec::from_iter(old.split_inclusive(|byte| *byte == b'\n'));
    let is_line = |line: &[u8], own: &String| {
        line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii() == own.as_bytes()
    };
    let is_ours = |line: &[u8]| ours.iter().any(|own| is_line(line, own));
    let names_a_driver = |line: &[u8]| {
        let is_driver = |word: &[u8]| {
            word == b"binary"
                || [&b"diff"[..], b"-diff", b"merge", b"-merge"].iter().any(|name| word.starts_with(name))
        };
        !line.starts_with(b"#") && line.split(u8::is_ascii_whitespace).skip(1).any(is_driver)
    };
    // A line for one file or folder is the team's own exception, and stays after ours.
    let is_general = |line: &[u8]| {
        PATTERNS
            .iter()
            .chain(&["*"])
            .any(|pattern| line.split(u8::is_ascii_whitespace).next() == Some(pattern.as_bytes()))
    };
    let rest = lines
        .iter()
        .rposition(|line| !is_ours(line) && is_general(line) && names_a_driver(line))
        .map_or(0, |last| last + 1);
    if ours.iter().all(|own| lines[rest..].iter().any(|line| is_line(line, own))) {
        return old.to_vec();
    }
    let ending = if old.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let mut new = Vec::from_iter(lines.into_iter().filter(|line| !is_ours(line)).flatten().copied());
    if new.last().is_some_and(|last| *last != b'\n') {
        new.extend(ending.bytes());
    }
    new.extend(ours.iter().flat_map(|line| line.bytes().chain(ending.bytes())));
    new
}

/// As git's shell must spell it: by its name if that finds this very program, so that the config outlasts an update.
fn own_command() -> Result<String> {
    let own = std::env::current_exe()
        .map_err(|cause| error!(NotFound, "the program cannot find itself: {cause}."))?;
    if crate::is_on_path() {
        return Ok(DRIVER.into());
    }
    Ok(format!("'{}'", own.to_string_lossy().replace('\'', r"'\''")))
}

fn write_config(top: &Path) -> Result<bool> {
    let program = own_command()?;
    let settings = [
        ("diff", "command", format!("{program} git-diff --")),
        ("diff", "textconv", format!("{program} git-text --")),
        ("diff", "binary", "true".into()),
        ("merge", "name", "Pixel Duet's merge of sprites".into()),
        // In a merge driver's command, git takes % for its own.
        ("merge", "driver", format!("{} merge --name=%P %O %A %B", program.replace('%', "%%"))),
        // Where a merge has several bases, the one that git makes of them must not have conflict layers in it.
        ("merge", "recursive", "binary".into()),
    ];
    let mut has_changed = false;
    for (section, name, value) in settings {
        let key = format!("{section}.{DRIVER}.{name}");
        if text_from_git(top, &["config", "--local", "--get", &key]).ok().as_deref().map(str::trim_end)
            != Some(&value)
        {
            git(top, &["config", "--local", "--replace-all", &key, &value], &[])?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// A `.gitattributes` in a folder further down wins over ours.
fn warn_of_overrides(top: &Path) -> Result<()> {
    let sprites = git(top, &[&["ls-files", "-z", "--"][..], &PATTERNS].concat(), &[])?;
    let answers = git(top, &["check-attr", "-z", "--stdin", "merge"], &sprites)?;
    let words = Vec::from_iter(answers.split(|byte| *byte == 0));
    let others =
        Vec::from_iter(words.as_chunks::<3>().0.iter().filter(|[_, _, driver]| *driver != DRIVER.as_bytes()));
    if let Some([path, ..]) = others.first() {
        let (count, path) =
            (error::counted(others.len(), "sprite"), error::plain(&String::from_utf8_lossy(path)));
        eprintln!(
            "pixel-duet: another line of git's attributes gives {count} a different driver, such as {path}."
        );
    }
    Ok(())
}
