//! `pixel-duet init` sets a game's folder up. It shows each thing that it would write, and asks.

use crate::root::{Root, is_too_wide};
use crate::shell::NativeCodecs;
use crate::{files, git, outputs};
use futures::executor::block_on;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use pixel_duet_core::error;
use pixel_duet_core::error::{Result, plain};
use pixel_duet_core::project::clients::{CLIENTS, ConfigFormat, McpClient, SERVER_NAME};
use pixel_duet_core::project::{CONFIG_FILE, Glob, starter_config};
use pixel_duet_core::workspace::find_sources;
use std::io::{IsTerminal, Write};
use std::path::Path;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(clap::Args)]
pub struct InitOptions {
    /// Writes all of it without asking. With no terminal to ask in, it otherwise only shows what it would write
    #[arg(short, long)]
    yes: bool,
}

impl InitOptions {
    fn agrees(&self, question: &str) -> bool {
        if self.yes || !std::io::stdin().is_terminal() {
            return self.yes;
        }
        print!("{question} [Y/n] ");
        let mut answer = String::new();
        let length = std::io::stdout().flush().and_then(|()| std::io::stdin().read_line(&mut answer));
        length.is_ok_and(|length| length > 0)
            && ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str())
    }

    /// Shows the lines that `new` has and `old` lacks, and writes it if the person agrees.
    fn offer(&self, path: &str, purpose: &str, old: &str, new: String) -> Result<()> {
        println!("\n{path}, {purpose}:");
        let mut kept = old.lines().peekable();
        for line in new.lines() {
            let is_kept = |old: &&str| old.trim_end_matches(',') == line.trim_end_matches(',');
            if kept.next_if(is_kept).is_none() {
                println!("  + {}", plain(line));
            }
        }
        if self.agrees("Write it?") {
            outputs::write(path.as_ref(), new.as_bytes())?;
            println!("Wrote {path}.");
        }
        Ok(())
    }

    fn offer_entry(&self, client: &McpClient) -> Result<()> {
        let path = Path::new(client.config);
        let bytes = if path.exists() { files::read(path)? } else { Vec::new() };
        let old = String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text".to_owned());
        match old.and_then(|old| Ok((with_entry(client, &old)?, old))) {
            Ok((Some(new), old)) => self.offer(
                client.config,
                &format!("which gives {} the editor's tools", client.name),
                &old,
                new,
            )?,
            Ok((None, _)) => println!("\n{} has {SERVER_NAME} already.", client.config),
            Err(cause) => eprintln!("pixel-duet: {} is left as it is: {}.", client.config, plain(&cause)),
        }
        Ok(())
    }
}

/// The words that start this very program. The settings are shared with a team, so its path is the last resort.
fn own_command() -> Vec<String> {
    match std::env::current_exe() {
        _ if std::env::var_os("PIXEL_DUET_LAUNCHER").is_some() => {
            ["npx", "-y", SERVER_NAME].map(String::from).into()
        }
        Ok(path) if !crate::is_on_path() => vec![path.to_string_lossy().into()],
        _ => vec![SERVER_NAME.into()],
    }
}

/// A client's settings with our server added, and their comments and layout kept. `None` if they have it.
fn with_entry(client: &McpClient, old: &str) -> std::result::Result<Option<String>, String> {
    let own = own_command();
    let arguments =
        Vec::from_iter(own[1..].iter().map(String::as_str).chain(client.arguments().iter().copied()));
    let (mark, text) = old.split_at(if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    let ConfigFormat::Json(key) = client.format else {
        return Ok(McpClient::with_toml_entry(text, &own[0], &arguments)?.map(|new| mark.to_owned() + &new));
    };
    let root = CstRootNode::parse(text, &Default::default()).map_err(|cause| cause.to_string())?;
    let servers = root.object_value_or_create().and_then(|settings| settings.object_value_or_create(key));
    let servers = servers.ok_or(format!("{key} is no object"))?;
    if servers.get(SERVER_NAME).is_some() {
        return Ok(None);
    }
    let arguments = CstInputValue::Array(arguments.into_iter().map(CstInputValue::from).collect());
    servers.append(
        SERVER_NAME,
        CstInputValue::Object(vec![("command".into(), own[0].as_str().into()), ("args".into(), arguments)]),
    );
    Ok(Some(format!("{mark}{root}")))
}

pub fn run(options: &InitOptions) -> Result<()> {
    let root = Root::open(Some(".".as_ref())).map_err(|cause| error!(NotFound, "{cause}"))?;
    if is_too_wide(&root.path) {
        return Err(error!(
            InvalidInput,
            "{} is no project. Run this in your game's folder.",
            root.path.display()
        ));
    }
    let exists = |path: &str| Path::new(path).symlink_metadata().is_ok();
    if exists(CONFIG_FILE) {
        println!("{CONFIG_FILE} is there already.");
    } else {
        let art = block_on(find_sources(&root, &NativeCodecs, &Glob::new("**/*")?))?;
        options.offer(
            CONFIG_FILE,
            "which says what to make of the sprites",
            "",
            starter_config(&art, exists),
        )?;
    }
    if let Ok(top) = git::setup::top_folder() {
        println!("\n.gitattributes and this clone's git config, so that git diffs and merges sprites:");
        git::setup::attributes().iter().for_each(|line| println!("  + {line}"));
        if options.agrees("Set git up?") {
            git::setup::set_up(&top)?;
        }
    }
    // A client that keeps its settings in a folder is in use here if that folder is.
    for client in
        CLIENTS.iter().filter(|client| client.config.split_once('/').is_none_or(|(folder, _)| exists(folder)))
    {
        options.offer_entry(client)?;
    }
    let has_only_shown = !options.yes && !std::io::stdin().is_terminal();
    println!(
        "\n{}",
        if has_only_shown {
            "Nothing was written. --yes writes all of this."
        } else {
            "Next: pixel-duet open"
        }
    );
    Ok(())
}
