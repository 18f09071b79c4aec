//! `pixel-duet open`: serves the editor on a folder of files, to the person at this machine.

mod socket;

use crate::PackedSite;
use crate::build::project_of;
use crate::root::{Root, is_too_wide};
use crate::shell::{self, NativeCodecs};
use crate::site::{ONLY_LOCALHOST, Site};
use crate::sqlite_host::SqliteHost;
use axum::response::Redirect;
use axum::routing::get;
use futures::StreamExt;
use pixel_duet_core::project::is_art;
use pixel_duet_core::replica::Host;
use pixel_duet_core::workspace::{LazyFeatures, Ports, Workspace, text_of};
use pixel_duet_relay::http;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::task::spawn_local;

/// How soon the person sees an agent's step.
const POLL_EVERY: Duration = Duration::from_millis(60);
/// The page is not at `/`, where the offline cache of an earlier `serve` on the same port would answer in its place.
const PAGE: &str = "/editor/";
const FOLDER_TAG: &str = r#"<meta name="folder" content="../socket">"#;

#[derive(clap::Args)]
pub struct OpenOptions {
    /// A folder, or files to open in tabs [default: the working directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// [default: the one that this folder had last, if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Where the files' history is kept. Agents are seen live if they use the same [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Gives the folder a new address, so that an earlier one no longer works
    #[arg(long)]
    new_secret: bool,
    /// Only prints the address
    #[arg(long)]
    no_browser: bool,
}

/// The folder to serve, and the files in it to open.
fn locate(given: &[PathBuf]) -> Result<(PathBuf, Vec<PathBuf>), String> {
    let real = |path: &Path| {
        dunce::canonicalize(path).map_err(|error| format!("cannot open {}: {error}", path.display()))
    };
    let here = real(".".as_ref())?;
    let paths = given.iter().map(|path| real(path)).collect::<Result<Vec<_>, _>>()?;
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    if let Some(other) = files.iter().find(|file| !is_art(file)) {
        return Err(format!(
            "{} is no sprite or picture. Import in the editor takes more kinds.",
            other.display()
        ));
    }
    let has_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let folder = match (&folders[..], files.first()) {
        ([], None) => &here,
        ([], Some(first)) => {
            let common = first.ancestors().skip(1).find(has_all).unwrap_or(&here);
            let wider = project_of(common).or(Some(&*here).filter(has_all));
            wider.filter(|folder| !is_too_wide(folder)).unwrap_or(common)
        }
        ([folder], _) if has_all(&&**folder) => folder,
        _ => return Err("give one folder, and only files that are in it.".into()),
    };
    if folders.is_empty() && is_too_wide(folder) {
        return Err(format!(
            "that would serve all of {}, which is no project. Name the folder to open.",
            folder.display()
        ));
    }
    let within = files.iter().filter_map(|file| file.strip_prefix(folder).ok()).map(PathBuf::from).collect();
    Ok((folder.into(), within))
}

async fn listen(given: Option<u16>, last: Option<u16>) -> std::io::Result<TcpListener> {
    match (TcpListener::bind((Ipv4Addr::LOCALHOST, given.or(last).unwrap_or(0))).await, given) {
        (Err(_), None) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await,
        (bound, _) => bound,
    }
}

fn address_of(port: u16, secret: &str, files: &[PathBuf]) -> String {
    let mut fragment = url::form_urlencoded::Serializer::new(String::new());
    fragment.append_pair("folder", secret);
    for file in files {
        fragment.append_pair("file", &text_of(file));
    }
    format!("http://localhost:{port}{PAGE}#{}", fragment.finish())
}

pub fn run(options: OpenOptions, site: PackedSite) -> Result<(), String> {
    if site.is_empty() {
        return Err("this program was built without its site, so it has no editor to open. Install it with --features build-site, or with scripts/install.".into());
    }
    let (folder, files) = locate(&options.paths)?;
    shell::run(async {
        let stop = crate::stop_signal()?;
        let mut root = Root::open(Some(&folder))?;
        let watcher = root.watch();
        let data = crate::data_folder(options.data)?;
        let host = Rc::new(SqliteHost::open(&data, &root)?);
        // A page that is still open from the last run finds this one, and sends the steps that it has made meanwhile.
        let key = format!("address {}", folder.display());
        let (last_port, secret) = host.fact::<(u16, String)>(&key).unzip();
        let secret = secret.filter(|_| !options.new_secret).unwrap_or_else(|| <dyn Host>::token(&*host));
        let no_port = |error| format!("cannot listen: {error}. Choose another port with --port.");
        let listener = listen(options.port, last_port).await.map_err(no_port)?;
        let port = listener.local_addr().map_err(no_port)?.port();
        host.note(&key, &(port, &secret));

        let (routes, mut sockets) = socket::routes(&secret);
        let routes = routes
            .route("/", get(Redirect::temporary(PAGE)))
            .nest_service(PAGE, Site::inside(site, FOLDER_TAG).routes());
        let routes = http::refusing_foreign_hosts(routes, Vec::new(), ONLY_LOCALHOST);
        tokio::spawn(http::serve(listener, routes));
        let address = address_of(port, &secret, &files);
        println!("{address}");
        eprintln!(
            "pixel-duet: serving {}. Whoever has that address can change its art. Ctrl+C stops.",
            folder.display()
        );
        if !options.no_browser {
            tokio::task::spawn_blocking(move || {
                if webbrowser::open(&address).is_err() {
                    eprintln!("pixel-duet: no browser would open. Open the address yourself.");
                }
            });
        }

        let ports = Ports {
            capabilities: &[],
            spawn: Box::new(|task| drop(spawn_local(task))),
            host: host.clone(),
            settings: host.clone(),
            codecs: Box::new(NativeCodecs),
            lazy_features: Box::new(LazyFeatures::at_once),
            relay: None,
            files: Some(Box::new(root)),
            sites: None,
            folder: None,
        };
        let workspace =
            Workspace::start(ports, async { Workspace::SERVER_CLIENT_ID }, Default::default()).await;
        workspace.refresh_folder().await;
        shell::keep_polling(workspace.clone(), host, POLL_EVERY);
        let following = async {
            loop {
                watcher.next_change().await;
                workspace.refresh_folder().await;
            }
        };
        let serving = async {
            while let Some(socket) = sockets.next().await {
                workspace.serve(socket);
            }
        };
        tokio::select! {
            () = following => {}
            () = workspace.follow_repository() => {}
            () = serving => {}
            () = stop => {}
        }
        shell::close(&workspace).await
    })
}
