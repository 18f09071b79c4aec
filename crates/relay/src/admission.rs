//! Who gets a WebSocket. A place is taken before the upgrade, and given back when the connection ends.

use super::Limits;
use crate::http::{Capacity, network_of};
use axum::http::HeaderMap;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// So many connections at a time are upgraded only to be told that there is no room. Any more get a plain 503.
const MAX_REFUSED: usize = 16;

type ConnectionCounts = Arc<Mutex<HashMap<IpAddr, usize>>>;

pub struct Admission {
    admitted: Arc<Semaphore>,
    refused: Arc<Semaphore>,
    by_address: ConnectionCounts,
    most_per_address: usize,
    trusted_proxies: Vec<IpAddr>,
}

pub struct Ticket {
    _permit: OwnedSemaphorePermit,
    /// `None` if the connection is to be refused.
    counted: Option<(IpAddr, ConnectionCounts)>,
}

fn lock(counts: &ConnectionCounts) -> MutexGuard<'_, HashMap<IpAddr, usize>> {
    counts.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Admission {
    pub fn new(limits: &Limits) -> Self {
        let capacity = Capacity::of_process().websockets;
        if capacity < limits.max_connections {
            tracing::warn!(
                capacity,
                "the limit on open files allows fewer connections than --max-connections"
            );
        }
        Self {
            admitted: Arc::new(Semaphore::new(
                limits.max_connections.min(capacity).min(Semaphore::MAX_PERMITS),
            )),
            refused: Arc::new(Semaphore::new(MAX_REFUSED)),
            by_address: ConnectionCounts::default(),
            most_per_address: limits.max_connections_per_address.min(capacity / 2),
            trusted_proxies: limits.trusted_proxy.clone(),
        }
    }

    /// Each proxy adds the address that it heard from to `X-Forwarded-For`. What stands before that may be invented.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let is_proxy = |address: IpAddr| address.is_loopback() || self.trusted_proxies.contains(&address);
        let lists = headers.get_all("x-forwarded-for").iter().filter_map(|value| value.to_str().ok());
        let mut forwarded = lists.flat_map(|list| list.split(','));
        let mut client = peer.to_canonical();
        while is_proxy(client)
            && let Some(Ok(earlier)) = forwarded.next_back().map(|address| address.trim().parse::<IpAddr>())
        {
            client = earlier.to_canonical();
        }
        network_of(client)
    }

    pub fn ticket(&self, peer: IpAddr, headers: &HeaderMap) -> Option<Ticket> {
        let client = self.client(peer, headers);
        let mut counts = lock(&self.by_address);
        if counts.get(&client).copied().unwrap_or(0) < self.most_per_address
            && let Ok(permit) = Arc::clone(&self.admitted).try_acquire_owned()
        {
            *counts.entry(client).or_default() += 1;
            return Some(Ticket { _permit: permit, counted: Some((client, Arc::clone(&self.by_address))) });
        }
        Some(Ticket { _permit: Arc::clone(&self.refused).try_acquire_owned().ok()?, counted: None })
    }
}

impl Ticket {
    pub fn is_admitted(&self) -> bool {
        self.counted.is_some()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Some((client, counts)) = &self.counted else { return };
        let mut counts = lock(counts);
        match counts.get_mut(client) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = counts.remove(client),
        }
    }
}
