//! Named and automatic versions.

use crate::host::World;
use crate::tab::{ID, Tab, adding_frame, adding_layer, shown};
use pixel_duet_core::edit::{Command, StructureEdit};
use pixel_duet_core::error::Code;
use pixel_duet_core::replica::{HeadUpdate, load_version, update_head, versions};
use std::rc::Rc;

const MINUTE: u64 = 60_000;

/// Each one's name and picture, latest first.
fn kept(world: &Rc<World>) -> Vec<String> {
    world.run(async |host| {
        let mut kept = Vec::new();
        for version in versions(host, ID).await.unwrap() {
            kept.push(format!(
                "{}: {}",
                version.name,
                shown(&load_version(host, ID, version.id).await.unwrap())
            ));
        }
        kept
    })
}

fn save(world: &Rc<World>, tab: &Tab, name: &str) -> pixel_duet_core::error::Result<()> {
    let version =
        HeadUpdate::AddVersion { name: name.into(), document: tab.document().clone(), is_automatic: false };
    world.run(async |host| update_head(host, ID, &version).await)
}

#[test]
fn restoring_a_version_is_one_step_that_gives_exactly_that_document() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 1], 'r').arranges(adding_layer("Top")).fills([3, 3], 'b').settle();
    save(&world, &tab, "Sketch").unwrap();
    let (saved, top) = (tab.document().clone(), tab.place(1, 0).layer);
    tab.fills([2, 2], 'k').arranges(StructureEdit::RemoveLayer(top)).arranges(adding_frame(&saved));
    let before = tab.arranges(StructureEdit::Resize([0, 0, 0, 0].into())).document().clone();
    let version =
        world.run(async |host| load_version(host, ID, versions(host, ID).await?[0].id).await).unwrap();
    assert!(*tab.does(Command::Restore(version)).document() == saved);
    assert!(*tab.does(Command::Undo(1)).document() == before);
}

#[test]
fn a_version_is_made_before_an_agents_first_change_in_ten_minutes() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k');
    for (minutes, column) in [(0, 1), (9, 2), (11, 3)] {
        world.now.update(|now| now + minutes * MINUTE);
        tab.agent_fills([column; 2], 'r').settle();
    }
    assert_eq!(kept(&world), ["Before the agent's changes: krr.", "Before the agent's changes: k..."]);
}

#[test]
fn a_version_is_made_before_unsaved_work_is_merged_with_anothers() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k').settle();
    world.disk.borrow_mut().is_full = true;
    tab.fills([1, 1], 'r').settle();
    world.disk.borrow_mut().is_full = false;
    Tab::open(&world, 1).fills([3, 3], 'b').settle();
    assert_eq!(
        (tab.sync().shows().as_str(), kept(&world)),
        ("kr.b", vec!["Before merging unsaved work: kr..".into()])
    );
}

#[test]
fn automatic_versions_are_thinned_and_named_ones_never() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k').agent_fills([1, 1], 'k').settle();
    world
        .run(async |host| {
            update_head(host, ID, &HeadUpdate::NameVersion(versions(host, ID).await?[0].id, "Mine".into()))
                .await
        })
        .unwrap();
    for key in "rb".repeat(100).chars() {
        world.now.update(|now| now + 6 * 60 * MINUTE);
        tab.agent_fills([1, 1], key).settle();
    }
    let kept = kept(&world);
    assert_eq!((kept.len(), kept[30].as_str()), (31, "Mine: k..."));
}

#[test]
fn a_blank_name_and_a_version_too_many_are_refused_and_a_deleted_one_frees_its_records() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k').settle();
    let records = world.stored(ID).records;
    assert_eq!(save(&world, &tab, " ").unwrap_err().code, Code::InvalidInput);
    let results: Vec<_> =
        (0..101).map(|number| save(&world, &tab, &number.to_string()).map_err(|error| error.code)).collect();
    assert_eq!(results[99..], [Ok(()), Err(Code::LimitExceeded)]);
    world.run(async |host| {
        for version in versions(host, ID).await.unwrap() {
            update_head(host, ID, &HeadUpdate::DeleteVersion(version.id)).await.unwrap();
        }
    });
    assert_eq!(world.stored(ID).records, records);
}
