//! `pixel-duet serve`

use super::relay::{Limits, Relay};
use super::site::Site;
use axum::serve::ListenerExt;
use include_dir::Dir;
use std::net::IpAddr;
use std::path::PathBuf;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub struct Options {
    /// 0 takes a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// Where the SQLite database is kept [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A PostgreSQL database, which several relays can share
    #[arg(long, value_name = "URL", env = "PIXEL_DUET_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// A built site to serve in place of the one inside the program
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(options: Options, inside: &'static Dir) -> Result<(), String> {
    // Other crates' logs could hold a statement's values.
    let own = Targets::new().with_target("pixel_duet", LevelFilter::INFO);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(own)
        .init();
    let site = match &options.site {
        Some(folder) => Site::in_folder(folder)
            .map_err(|error| format!("cannot read the site in {}: {error}", folder.display()))?,
        None => Site::inside(inside),
    };
    tokio::runtime::Runtime::new()
        .map_err(|error| format!("cannot start: {error}"))?
        .block_on(serve(options, site))
}

async fn serve(
    Options { port, host, data, database, limits, .. }: Options,
    site: Site,
) -> Result<(), String> {
    let listener = tokio::net::TcpListener::bind((host, port)).await;
    let listener = listener.map_err(|error| {
        format!("cannot listen on port {port} of {host}: {error}. Choose another with --port.")
    })?;
    let address = listener.local_addr().map_err(|error| error.to_string())?;
    let relay = match database {
        Some(url) => Relay::on_postgres(&url, limits)
            .await
            .map_err(|error| format!("cannot open the database: {error}"))?,
        None => {
            let file = super::data_folder(data)?.join("relay.sqlite");
            Relay::on_sqlite(&file, limits)
                .await
                .map_err(|error| format!("cannot open {}: {error}", file.display()))?
        }
    };
    let stop = stop_signal().map_err(|error| format!("cannot listen for signals: {error}"))?;
    let shown = if host.is_loopback() && host.is_ipv4() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    println!("Pixel Duet is at http://{shown}/");
    if site.is_empty() {
        tracing::warn!("this program was built without the site, and serves only the relay");
    }
    // A stroke is many small messages, and none should wait for the next.
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap_or(()));
    tokio::select! {
        served = axum::serve(listener, relay.routes().merge(site.routes())) => served.map_err(|error| error.to_string())?,
        () = stop => {}
    }
    relay.stop().await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or(()) })
}
